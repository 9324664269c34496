"""Moving reports between incidents. The machine and people both come through here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from core.actors import SYSTEM, Actor
from core.db.batches import batches
from core.log import events
from core.log.kinds import EventKind
from core.models import Audited, Event
from incidents.fixes import verdicts
from incidents.grouping.events import REPORT_QUARANTINED
from incidents.models import Incident, Report, ReportAssessment
from incidents.reports import counts as reports_counts
from incidents.reports import holding, owing
from incidents.reports.events import REPORT_ROUTED

Status = Report.Status


@dataclass
class Moves:
    """One batch of moves within a deployment, whose lock the caller holds."""

    deployment_id: int
    incidents: dict[int, Incident] = field(default_factory=dict)  # one object for each
    origins: dict[int, int | None] = field(default_factory=dict)  # by report id
    emptied: list[Incident] = field(default_factory=list)
    created: list[Audited] = field(default_factory=list)
    changed: list[tuple[Audited, str]] = field(default_factory=list)
    joined: Counter[int] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        holding.before_moves(self.deployment_id)  # so that no move takes a report from under one

    def load(self, ids: Iterable[int | None]) -> None:
        for batch in batches({pk for pk in ids if pk} - set(self.incidents)):
            self.incidents |= Incident.objects.in_bulk(batch)

    def chain(self, incident_id: int) -> list[int]:
        """The id, and those that it leads to in turn."""
        self.load([incident_id])
        onward = self.incidents[incident_id].merged_into_id
        return [incident_id, *(self.chain(onward) if onward else ())]

    def current(self, incident_id: int) -> Incident:
        last = self.chain(incident_id)[-1]
        return self.incidents[last]

    def open(self, count: int = 1) -> list[Incident]:
        new = [Incident(deployment_id=self.deployment_id) for _ in range(count)]
        self.incidents |= {incident.pk: incident for incident in Incident.objects.bulk_create(new)}
        self.created += new
        return new

    def redirect(self, incident: Incident, to: int | None) -> None:
        incident.merged_into_id = to
        incident.store("redirect")
        self.changed.append((incident, "redirect"))

    def put(self, report_ids: Iterable[int], incident_id: int | None, status: str) -> None:
        """Put reports in an incident, or with no incident, give them another status."""
        for batch in batches(report_ids):
            reports = Report.objects.filter(pk__in=batch).only("salt", "status", "incident")
            moving = [r for r in reports if (r.incident_id, r.status) != (incident_id, status)]
            for report in moving:
                self.origins.setdefault(report.pk, report.incident_id)
                report.incident_id, report.status = incident_id, status
                self.changed.append((report, "placement"))
            moved = Report.objects.filter(pk__in=[report.pk for report in moving])
            moved.update(incident=incident_id, status=status)
            if status in (Status.WAITING, Status.QUARANTINED):  # it is to be grouped anew
                assessments = ReportAssessment.objects.filter(report__in=moving)
                assessments.update(match=ReportAssessment.Match.OWED)
            if incident_id and moving:
                self.joined[incident_id] += len(moving)

    def send(self, targets: Mapping[int, int]) -> None:
        """Send each report to a live incident. An emptied one leads to where most of it went."""
        by_target = defaultdict(list)
        for report_id, target in targets.items():
            by_target[target].append(report_id)
        for target, report_ids in by_target.items():
            self.put(report_ids, target, Status.GROUPED)
        went: dict[int, Counter[int]] = defaultdict(Counter)
        for report_id, target in targets.items():
            if origin := self.origins.get(report_id):
                went[origin][target] += 1
        self.load(went)
        for origin, counts in went.items():
            left = Report.objects.filter(incident=origin)
            if not left.filter(erased_at=None).exists():
                heir = max(counts, key=lambda pk: (counts[pk], -pk))
                self.put(list(left.values_list("pk", flat=True)), heir, Status.GROUPED)
                self.redirect(self.incidents[origin], heir)
                self.load([heir])
                owing.carry(self.incidents[origin], self.incidents[heir])
                self.emptied.append(self.incidents[origin])

    def commit(self, actor: Actor, kind: EventKind, **data: Any) -> None:
        """Log the batch as one event, and bring counts and verdicts up to date."""
        if not (self.changed or self.created):
            return
        left = Counter(origin for origin in self.origins.values() if origin)
        ids = {*left, *self.joined}
        self.load(ids)
        concerned = [self.incidents[pk] for pk in sorted(ids)]
        data |= {
            "joined": {str(pk): count for pk, count in self.joined.items()},
            "left": {str(pk): count for pk, count in left.items()},
            "merged": {str(item.pk): item.merged_into_id for item in self.emptied},
        }
        events.record(
            actor, kind, created=self.created, changed=self.changed, about=concerned, data=data
        )
        for incident in concerned:
            if incident.fix_id and not incident.merged_into_id:
                verdicts.review(incident)
        # A language model's title may hold words of a report that has left, and is later erased.
        stale = [item.pk for item in self.emptied] if actor == SYSTEM else list(left)
        for batch in batches(stale):
            titled = Incident.objects.filter(pk__in=batch, is_titled_by_model=True)
            titled.update(is_titled_by_model=False)
        reports_counts.recount(concerned)
        reports_counts.outdate(self.deployment_id, ids)


def readmit(moves: Moves, report: Report) -> None:
    """Take a report out of quarantine, back to its incident if a person had worked on that.

    Grouping it anew would leave behind what was decided of it, such as a fix that failed.
    """
    left = Event.objects.filter(
        entries__model="incidents.report",
        entries__record_id=report.pk,
        kind__in=(REPORT_QUARANTINED, REPORT_ROUTED),
    ).last()
    for pk in left.data.get("left", ()) if left else ():
        if (home := moves.current(int(pk))).touched:
            moves.put([report.pk], home.pk, Status.GROUPED)
            return
    moves.put([report.pk], None, Status.WAITING)
