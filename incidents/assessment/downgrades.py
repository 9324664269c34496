"""A deployer's making less of a report hides nothing: it is logged, and can be contested.

A topic that lets a deployer do so calls `record` and `end` under the deployment's lock, and
declares a `Reversal` in its `extensions.py`.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import F, QuerySet

from core import clock
from core.actors import Actor
from core.db.batches import batches
from core.errors import Conflict
from core.extensions import members
from core.log import events
from incidents.assessment.events import DOWNGRADE_ENDED, DOWNGRADE_MADE
from incidents.models import Contest, Downgrade, Incident, OwnTheme, Report


@dataclass(frozen=True)
class Reversal:
    """How a downgrade is undone once the operator rules for the reporter."""

    covers: Collection[str]  # values of `Downgrade.To`; a ruling on one binds for them all
    reverse: Callable[[Actor, Downgrade], None]  # called under the lock, after it has been ended


def reversal(to: str) -> Reversal:
    return next(found for found in members(Reversal) if to in found.covers)


def standing(report_ids: Iterable[int], covers: Collection[str]) -> list[Downgrade]:
    found = Downgrade.objects.filter(ended_at=None, to__in=covers).select_related("report")
    return [row for ids in batches(report_ids) for row in found.filter(report__in=ids)]


def ruled_out(to: str) -> QuerySet[Report]:
    """The reports that the operator has ruled their deployer must not downgrade in this way."""
    upheld = Contest.objects.filter(
        upheld=True,
        downgrade__to__in=reversal(to).covers,
        downgrade__deployment=F("report__deployment"),
    )
    return Report.objects.filter(pk__in=upheld.values("report"))


def is_deployer(actor: Actor, item: Report | OwnTheme) -> bool:
    """Whether the actor speaks for the item's deployer, and not only as the operator."""
    return item.deployment is not None and item.deployment.deployer_id in actor.rights


def record(
    actor: Actor, to: str, before: Mapping[Report, dict[str, Any]], *, is_learnt: bool = False
) -> None:
    """Log that these reports were downgraded, each from what `before` holds: ids and choices.

    The operator's own judgement is no downgrade, and one that stands is not recorded twice.
    """
    reports = {r.pk: r for r in before if r.deployment_id and (is_learnt or is_deployer(actor, r))}
    if not reports:
        return
    if ruled := sorted(reports.keys() & set(ruled_out(to).values_list("pk", flat=True))):
        raise Conflict(f"The operator has ruled for the reporter of report {ruled[0]} on this.")
    known = {row.report_id for row in standing(reports, [to])}
    made = [
        Downgrade(
            report=report,
            deployment_id=report.deployment_id or 0,
            to=to,
            before=before[report],
            is_learnt=is_learnt,
        )
        for report in reports.values()
        if report.pk not in known
    ]
    Downgrade.objects.bulk_create(made, batch_size=1000)
    for incident, rows in _by_incident(made):
        data = {"to": to, "count": len(rows), "is_learnt": is_learnt}
        about = [*incident, *(row.report for row in rows)]
        events.record(actor, DOWNGRADE_MADE, created=rows, about=about, data=data)


def end(actor: Actor, ending: Iterable[Downgrade]) -> None:
    """Log that these downgrades, which `standing` gave, no longer hold."""
    now = clock.now()
    for incident, rows in _by_incident(ending):
        for row in rows:
            row.ended_at = now
        for ids in batches(row.pk for row in rows):
            Downgrade.objects.filter(pk__in=ids).update(ended_at=now)
        changed = [(row, "end") for row in rows]
        data = {"count": len(rows)}
        events.record(actor, DOWNGRADE_ENDED, changed=changed, about=incident, data=data)


def overturn(actor: Actor, contested: Downgrade) -> None:
    """Undo a downgrade, or the one that the deployer has put in its place since."""
    way = reversal(contested.to)
    for row in standing([contested.report_id], way.covers):
        if row.deployment_id == contested.deployment_id:
            end(actor, [row])
            way.reverse(actor, row)


def _by_incident(rows: Iterable[Downgrade]) -> list[tuple[list[Incident], list[Downgrade]]]:
    """An event for each incident, so that its timeline counts its own reports."""
    grouped: dict[int | None, list[Downgrade]] = defaultdict(list)
    for row in rows:
        grouped[row.report.incident_id].append(row)
    return [([Incident(pk=pk)] if pk else [], own) for pk, own in grouped.items()]
