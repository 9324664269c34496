"""Who sees which signals."""

from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from core.actors import Actor
from incidents.choices import Domain
from incidents.grouping.selectors import leads_to
from incidents.models import Incident
from incidents.reports import access
from monitoring.models.signals import Signal
from supplychain.models import Deployment

Kind = Signal.Kind


def signals(viewer: Actor) -> QuerySet[Signal]:
    """The signals on the viewer's deployments, upstream ones too, and a provider's own."""
    found = Signal.objects.select_related("deployment__deployer", "ai_model__provider", "incident")
    if viewer.is_operator:
        return found
    inside = access.deployments(viewer)
    touching = Signal.objects.filter(affected__in=inside)
    return found.filter(
        Q(deployment__in=inside)
        | Q(pk__in=touching.values("pk"))
        | Q(ai_model__provider__in=viewer.organisations())
    )


def kind_of_harm(signal: Signal) -> str:
    """What anyone may know of an upstream signal's problem, by its largest incident."""
    found = Incident.objects.filter(
        pattern=leads_to(signal.pattern_id or 0), deployment__in=signal.affected.all()
    )
    kinds = found.annotate(harm=Coalesce("domain", "suggested_domain")).exclude(harm=None)
    kind = kinds.order_by("-voice_count", "pk").values_list("harm", flat=True).first()
    return str(Domain(kind).label) if kind else ""


def of_deployment(viewer: Actor, deployment: Deployment) -> QuerySet[Signal]:
    """A deployment's own signals, and the upstream ones that touch it."""
    if not access.is_insider(viewer, deployment):
        return Signal.objects.none()
    return signals(viewer).filter(
        Q(deployment=deployment) | Q(pk__in=deployment.upstream_signals.values("pk"))
    )


def sees_subgroup_evidence(viewer: Actor, deployment: Deployment) -> bool:
    """Whether the viewer may see a subgroup signal's figures.

    The operator and auditors may, unless they work for the deployer, who knows its reporters.
    """
    is_outside = viewer.is_operator or deployment.pk in viewer.granted
    return is_outside and deployment.deployer_id not in viewer.rights


def facts(viewer: Actor, signal: Signal) -> dict[str, Any]:
    """A signal's facts, as far as the viewer may see them.

    A provider counts what runs on its own model. Only the operator counts the peers.
    """
    hidden = set()
    if signal.kind == Kind.UPSTREAM and not viewer.is_operator:
        is_provider = signal.owner.pk in viewer.organisations()
        hidden = {"peer_counts"} if is_provider else {"peer_counts", "model_counts"}
    return {name: value for name, value in signal.facts.items() if name not in hidden}


def series(viewer: Actor, signal: Signal) -> list[dict[str, Any]]:
    """A signal's evidence over time, as far as the viewer may see it.

    Of a subgroup signal, a deployer learns only when a batch closed, and which alarmed.
    """
    if signal.kind != Kind.SUBGROUP:
        return signal.series
    is_shown = bool(signal.deployment and sees_subgroup_evidence(viewer, signal.deployment))
    return [
        {"day": row["day"], "alarm": at == len(signal.series)} | (row if is_shown else {})
        for at, row in enumerate(signal.series, 1)
    ]
