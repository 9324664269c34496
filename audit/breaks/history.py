"""What the rules for breaks read, in a fixed number of queries however many incidents there are."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from core.actors import Actor
from core.log.kinds import EventKind
from core.models import Entry
from incidents.models import Incident
from incidents.triage.events import CORRECTION_MERGE, CORRECTION_MOVE
from supplychain.duties import tiers
from supplychain.duties.selectors import tier_sql
from supplychain.models import Deployment
from supplychain.models.duties import Assessment

_FIELDS = ("deployment", "merged_into", "state", "fix", "owed_since", "answered_at")


@dataclass(frozen=True)
class Step:
    """One event, as it concerns one record."""

    record_id: int
    kind: str
    data: dict[str, Any]
    claimed_at: datetime
    at: datetime


def steps(records: QuerySet[Any], *kinds: EventKind) -> list[Step]:
    entries = Entry.objects.filter(
        model=records.model._meta.label_lower,
        record_id__in=records.values("pk"),
        event__kind__in=kinds,
    )
    fields = (f"event__{name}" for name in ("kind", "data", "claimed_at", "recorded_at"))
    return [Step(*row) for row in entries.order_by("event_id").values_list("record_id", *fields)]


class History:
    def __init__(
        self, viewer: Actor, deployments: QuerySet[Deployment], *, with_unrouted: bool = False
    ) -> None:
        self.viewer, self.deployments, self.with_unrouted = viewer, deployments, with_unrouted
        self.query = Incident.objects.filter(deployment__in=deployments)
        self.incidents = {item.pk: item for item in self.query.only(*_FIELDS, "report_count")}
        self.merges = [
            step
            for step in steps(self.query, CORRECTION_MERGE, CORRECTION_MOVE)
            if str(step.record_id) in step.data["merged"]
        ]
        self._tiers = dict(deployments.annotate(tier=tier_sql()).values_list("pk", "tier"))
        self._changes: dict[int, list[Assessment]] = defaultdict(list)
        for change in Assessment.objects.filter(deployment__in=deployments):
            self._changes[change.deployment_id].append(change)

    def heir(self, incident_id: int) -> Incident:
        incident = self.incidents[incident_id]
        return self.heir(incident.merged_into_id) if incident.merged_into_id else incident

    def answer_due(self, deployment_id: int, filed: datetime) -> datetime:
        """When the first answer to an incident was due.

        By the tier in force at the time, so that lowering it later excuses nothing.
        """
        later = (c.tier_before for c in self._changes[deployment_id] if c.recorded_at > filed)
        return filed + timedelta(days=tiers.days(next(later, self._tiers[deployment_id])))
