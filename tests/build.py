"""Short ways to set a scene, through the real services."""

from datetime import timedelta
from itertools import count

from django.db.models import Q

from core import clock
from core.accounts import services as accounts
from core.accounts.selectors import actor_for
from core.actors import COMMAND, PUBLIC
from core.jobs import queue, runner, waiting
from incidents.fixes import services as fixes
from incidents.intake import drafts
from incidents.intake import services as intake
from incidents.intake.drafts import Draft
from incidents.models import Incident, Report
from incidents.models.masked import BEING_MASKED, MASKING_VERSION
from incidents.reports import masking, remasking
from incidents.triage import regrouping
from supplychain.lineage import ai_models
from supplychain.registry import deployments, releases

PASSWORD = "correct horse battery"
_numbers = count(1)


def organisation(name="Acme"):
    return accounts.ensure_organisation(actor=COMMAND, name=name)


def deployment(slug="helper", deployer="Acme", model="acme/tuned", base="basis/one"):
    made = deployments.add_deployment(actor=COMMAND, slug=slug, deployer=organisation(deployer))
    ai_models.add_model(actor=COMMAND, name=model, parents=[(base, "finetune")])
    releases.record_release(actor=COMMAND, deployment=made, models=[model])
    return made


def person(name, **roles):
    email = f"{name}@example.org"
    return actor_for(accounts.add_user(actor=COMMAND, email=email, password=PASSWORD, **roles))


def member(organisation, role="owner"):
    user = person(f"{role}-{organisation.slug}").user
    accounts.set_member(actor=COMMAND, organisation=organisation, user=user, role=role)
    return actor_for(user)


def key(organisation, *scopes):
    return accounts.create_key(actor=COMMAND, organisation=organisation, name="k", scopes=scopes)[1]


class _NamelessDraft(Draft):
    """One that is stored as if the reader had already found no name in it."""


def _compose(draft, channel):
    made = drafts.compose(draft, channel)
    if isinstance(draft, _NamelessDraft):
        made.masking_version = MASKING_VERSION
    return made


intake.compose = _compose  # once, since a patch for each report would not be safe among threads


def report(deployment, text=None, *, actor=PUBLIC, is_masked=True, **fields):
    """A stored report, with its receipt as `.receipt`.

    Its masking is done, by the rules alone. Without `is_masked` it waits for the job.
    """
    draft = (_NamelessDraft if is_masked else Draft)(
        deployment=deployment, text=text or f"It went wrong, case {next(_numbers)}", **fields
    )
    made, receipt = intake.submit_report(actor=actor, draft=draft)
    made.receipt = receipt
    return made


def finish_masking():
    """Mask all that waits as the job does, if the reader finds no name. This needs no encoder."""
    remasking.mend(Report.objects.all())
    waiting = masking.with_words(Report.objects.filter(BEING_MASKED))
    remasking.finish({item: remasking.by_rules(item) for item in waiting})


def incident(*reports):
    """An incident that a person made of these reports, for tests that are not of grouping."""
    ids = [item.pk for item in reports]
    made = regrouping.split(actor=COMMAND, deployment=reports[0].deployment, report_ids=ids)
    return Incident.objects.get(pk=made.target_id)


def join(incident, *reports):
    regrouping.pull_in(actor=COMMAND, target=incident, report_ids=[item.pk for item in reports])


def fix(*incidents, actor=COMMAND, landed=True, release=None):
    made = fixes.record_fix(actor=actor, incidents=incidents, kind="prompt", description="Mended.")
    return fixes.land_fix(actor=actor, fix=made, release=release) if landed else made


def fresh(record):
    return type(record).objects.get(pk=record.pk)


def days_ago(days):
    return clock.at(clock.now() - timedelta(days=days))


def group():
    """Embed and place what has arrived, with the real encoder."""
    runner.drain(["grouping"])
    assert not runner.troubled().exists(), list(runner.troubled().values_list("error"))


def settle(deployment):
    group()
    queue.enqueue("settle", deployment.pk)
    for kind in ("settle", "group", "patterns"):
        waiting.finish(Q(kind=kind))


def run_jobs():
    """Run the due jobs that need no encoder."""
    runner.drain(["default", "outbound"])
