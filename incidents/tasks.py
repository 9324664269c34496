"""The jobs of this app. Those that need scikit-learn import it late, after a worker has forked."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings

import incidents.attachments.tasks
import incidents.catalogue.tasks
import incidents.referrals.tasks
import incidents.reporters.tasks
import incidents.retention.tasks
import incidents.routing.tasks
import incidents.triage.departures  # noqa: F401
from core.db.batches import batches
from core.jobs.queue import job, subscribe
from core.models import Event
from incidents.alerts import digest
from incidents.alerts import services as alerts
from incidents.fixes import verdicts
from incidents.reports import backlog, remasking, updates
from incidents.routing import attribution


@job("embed", queue="grouping")
def embed(block: str) -> None:
    from incidents.grouping import encoding

    first = int(block) * backlog.BLOCK
    attribution.attribute_arrivals(first, first + backlog.BLOCK - 1)
    encoding.embed_block(int(block))


@job("warm_up", queue="grouping", attempts=1)
def warm_up(key: str) -> None:
    """Load the encoder before the first report needs it. Its own job names any fault."""
    from incidents.grouping import encoding

    with suppress(OSError, ValueError):
        encoding.reference()
        encoding.encoder()


@job("group", queue="grouping")
def group(deployment: str) -> None:
    from incidents.grouping import assigning, describing

    assigning.place_arrivals(int(deployment))
    describing.describe_outdated(int(deployment))


@job("settle", queue="settling")
def settle(deployment: str) -> None:
    from incidents.grouping import assigning

    assigning.settle(int(deployment))


@job("patterns", queue="settling")
def patterns(key: str) -> None:
    from incidents.grouping import patterns

    patterns.find_patterns()


@job("suggest_domains", queue="settling")
def suggest_domains(key: str) -> None:
    from incidents.grouping import describing

    for ids in batches(list(describing.with_centres().values_list("pk", flat=True)), 20_000):
        describing.suggest_domains(describing.with_centres().filter(pk__range=(ids[0], ids[-1])))


@job(
    "summarise",
    queue="summaries",
    when=lambda: bool(settings.LLM_URL) and backlog.unsummarised().exists(),
)
def summarise(key: str) -> None:
    from incidents.grouping import summaries

    if settings.LLM_URL:
        summaries.summarise_next()


@job("mend_masking", queue="settling")
def mend_masking(key: str) -> None:
    remasking.mend_next(after=int(key or 0))


@job("attribute")
def attribute(deployment: str) -> None:
    """With no deployment, the registry's models have changed."""
    for pk in [int(deployment)] if deployment else attribution.with_unlisted_models():
        attribution.attribute_again(pk)


@job("mend_attribution")
def mend_attribution(key: str) -> None:
    attribution.mend()


@job("update_reporters")
def update_reporters(event: str) -> None:
    updates.tell_reporters(Event.objects.get(pk=event))


@job("announce_new", every=timedelta(minutes=5))  # an encoder can raise gravity with no event
def announce_new(key: str) -> None:
    alerts.announce_new()


@job("announce_state")
def announce_state(event: str) -> None:
    alerts.announce_state(Event.objects.get(pk=event))


@job("digest", every=timedelta(minutes=15))
def send_digest(key: str) -> None:
    digest.send_if_due()


@job("hourly", every=timedelta(hours=1))
def hourly(key: str) -> None:
    verdicts.lapse_unverified()
    # An encoder can be down for longer than a job's attempts last.
    backlog.owe_embedding(backlog.unembedded().values_list("pk", flat=True))
    for deployment_id in backlog.unsettled():
        settle.enqueue(deployment_id)


for kind in attribution.CAUSES:
    subscribe(kind, attribute, lambda event: event.data.get("deployment", ""))
for kind in updates.KINDS:
    subscribe(kind, update_reporters)
for kind in alerts.STIRRING:
    subscribe(kind, announce_new, lambda event: "")
for kind in alerts.STATE_AFTER:
    subscribe(kind, announce_state)
