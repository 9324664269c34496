"""The schedule of the four tests. Each run does what is owed, so a second run adds nothing."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef

from core import clock, erasure
from core.actors import Actor
from core.imports import importers
from core.jobs.queue import job
from core.organisations import notices
from core.rights import Right
from incidents.models import Corroboration, Report
from incidents.triage import timeline
from monitoring.models.signals import Signal
from monitoring.signals import fixes, subgroups, surges, upstreams, usage
from supplychain.models import Deployment
from supplychain.registry.selectors import deployment_named


@job("watch_surges", every=timedelta(minutes=10))
def watch_surges(key: str) -> None:
    recent = Report.objects.filter(received_at__gte=clock.now() - timedelta(days=surges.NEWS))
    for deployment in Deployment.objects.filter(Exists(recent.filter(deployment=OuterRef("pk")))):
        surges.look(deployment)


@job("watch_subgroups", every=timedelta(hours=1))
def watch_subgroups(key: str) -> None:
    for deployment in Deployment.objects.filter(base_rates__isnull=False).distinct():
        subgroups.look(deployment)


@job("watch_upstream", every=timedelta(hours=1))
def watch_upstream(key: str) -> None:
    upstreams.look()


@job("watch_fixes", every=timedelta(hours=1))
def watch_fixes(key: str) -> None:
    fixes.look_at_all()


WATCHES = (watch_surges, watch_subgroups, watch_upstream, watch_fixes)


def _import_usage(work: importers.Work) -> str:
    deployment = deployment_named(work.target)
    return usage.import_usage(
        actor=work.actor, deployment=deployment, rows=work.rows(), on_rejected=work.reject
    )


def _may_send_for(actor: Actor) -> dict[str, str]:
    own = {} if actor.is_operator else {"deployer__in": actor.organisations(Right.RELEASE)}
    return dict(Deployment.objects.filter(**own).values_list("slug", "name"))


importers.register(
    importers.Importer(
        name="usage",
        title="Daily usage",
        explanation="A table with the columns day and count: conversations, decisions, or any "
        "other steady unit. Surges and fixes are then judged against it, and a verdict that uses "
        "it says “self-reported”.",
        columns=usage.COLUMNS,
        run=_import_usage,
        may_use=lambda actor: actor.is_operator or bool(actor.organisations(Right.RELEASE)),
        target_label="Deployment",
        targets=_may_send_for,
        onward=("monitoring", "See the monitoring"),
    )
)


def _kind(data: dict[str, Any]) -> str:
    return Corroboration.Kind(data["kind"]).label


def _verified(data: dict[str, Any]) -> str:
    evidence = {
        "confirmed": "{confirmed} of {asked} reporters confirmed the fix".format(**data),
        "reports_fell": Corroboration.Kind.REPORTS_FELL.label,
        "retest_passed": Corroboration.Kind.RETEST.label,
    }
    return f"Verified: {'; '.join(words for name, words in evidence.items() if data.get(name))}."


def _raised(data: dict[str, Any]) -> str:
    if data["kind"] == Signal.Kind.SURGE:
        return "Signalled a surge in its reports."
    mark = " (self-reported)" if data["rests_on"] else ""
    return f"Gave the verdict on the fix: {fixes.Outcome(data['outcome']).label.lower()}{mark}."


timeline.sentences |= {
    "incident.verified": _verified,
    "fix.corroborated": lambda data: f"Evidence for the fix: {_kind(data)}.",
    "corroboration.withdrawn": lambda data: f"Withdrew the evidence that {_kind(data)}.",
    "signal.raised": _raised,
    "signal.acknowledged": "Acknowledged signal {signal}.",
    "signal.dismissed": "Dismissed signal {signal}.",
}
notices.kinds["signals"] = "A signal, or the verdict on a fix"
erasure.may_quote(Signal, "reason")  # an upstream signal has no deployment
erasure.may_quote(Signal, "reason", deployment="deployment")
