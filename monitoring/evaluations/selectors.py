"""Who sees which evaluations and protocols."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from core.actors import Actor
from core.rights import Right
from monitoring.evaluations.authors import Scope, granted_models
from monitoring.models.evaluations import Evaluation, Protocol, Statement
from supplychain.models import AIModel

_RELATED = ("ai_model__provider", "deployment__deployer")


def _inside(viewer: Actor) -> Q:
    if viewer.is_operator:
        return Q(pk__isnull=False)
    own = [*viewer.organisations(), *viewer.organisations(Right.RELEASE)]
    inside = Q(ai_model__provider__in=own) | Q(deployment__deployer__in=own)
    if viewer.granted:
        audited = Q(ai_model__provider__in=viewer.granted_organisations)
        inside |= Q(deployment__in=viewer.granted) | audited & Q(
            ai_model__in=granted_models(viewer)
        )
    if viewer.user:
        # An auditor's work on a deployment closes with the grant.
        inside |= Q(author=viewer.user) & (Q() if viewer.is_researcher else Q(deployment=None))
    return inside


def is_inside(viewer: Actor, item: Statement) -> bool:
    return bool(type(item)._default_manager.filter(_inside(viewer), pk=item.pk).exists())


def evaluations(viewer: Actor) -> QuerySet[Evaluation]:
    """List the evaluations that the viewer may read. `grid` counts the others too."""
    found = Evaluation.objects.filter(_inside(viewer) | Q(is_public=True))
    return found.select_related(*_RELATED, "release__deployment", "protocol").order_by("-pk")


def protocols(viewer: Actor) -> QuerySet[Protocol]:
    found = Protocol.objects.filter(_inside(viewer) | Q(is_public=True))
    return found.select_related(*_RELATED).order_by("-pk")


def of(scope: Scope) -> dict[str, Any]:
    """Give the field values that tie a protocol or an evaluation to a model or a deployment."""
    return {"ai_model" if isinstance(scope, AIModel) else "deployment": scope}


@dataclass(frozen=True)
class Runs:
    recorded: int
    findings_differ: bool
    beside: int  # later results on the same subject, by the same side, under no protocol


def runs(protocol: Protocol) -> Runs:
    pairs = set(protocol.runs.exclude(finding="").values_list("release", "finding"))
    later = Evaluation.objects.filter(
        **of(protocol.scope),
        standing=protocol.standing,
        protocol=None,
        recorded_at__gte=protocol.recorded_at,
    )
    return Runs(
        recorded=protocol.runs.count(),
        findings_differ=len(pairs) > len({release for release, _ in pairs}),
        beside=later.exclude(method=Evaluation.Method.RETEST).count(),
    )


def comparable(viewer: Actor, evaluation: Evaluation) -> list[Evaluation]:
    """List recent evaluations of the same kind, those of the same subject first."""
    alike = evaluations(viewer).filter(method=evaluation.method, measure=evaluation.measure)
    alike, own = alike.exclude(pk=evaluation.pk).defer("content"), of(evaluation.scope)
    return [*alike.filter(**own)[:30], *alike.exclude(**own)[:30]]
