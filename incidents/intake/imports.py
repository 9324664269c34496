"""Taking in a table of reports, in short transactions, and never the same row twice."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Count

from core.actors import Actor
from core.db.batches import batches
from core.db.inserts import insert
from core.errors import Refused
from core.files.tables import Column, Row
from core.log import events
from core.rights import Right
from incidents.intake.drafts import Draft, compose
from incidents.intake.events import REPORTS_IMPORTED
from incidents.intake.services import fingerprint_of
from incidents.models import Report
from incidents.reports.backlog import owe_embedding
from supplychain.locking import lock
from supplychain.models import Deployment
from supplychain.registry.attribution import History

BATCH = 250
COLUMNS = (
    Column(
        "text",
        (
            "report",
            "report text",
            "description",
            "complaint",
            "review",
            "review text",
            "content",
            "comment",
            "message",
            "body",
        ),
        required=True,
    ),
    Column("id", ("external id", "report id", "review id", "ticket id", "reference")),
    Column("date", ("occurred on", "occurred", "incident date", "created at"), is_date=True),
    Column("version", ("app version", "release"), is_label=True),
    Column("summary"),
)
_COLUMN_OF = {"external_id": "id", "occurred_on": "date"}


@dataclass
class Tally:
    added: int = 0
    present: int = 0
    rejected: int = 0
    # Two people can write the same few words, so equal rows without ids are told apart by count.
    seen: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        return f"{self.added} added, {self.present} already there, {self.rejected} rejected"


def import_reports(
    *,
    actor: Actor,
    deployment: Deployment,
    rows: Iterable[Row],
    on_rejected: Callable[[int, str], None],
) -> Tally:
    if not actor.may(Right.TRIAGE, deployment.deployer_id):
        actor.require(Right.INTAKE, deployment.deployer_id)
    tally = Tally()
    for batch in batches(rows, BATCH):
        reports, problems = {}, {}
        for row in batch:
            try:
                reports[row.line] = _compose(row, deployment)
            except Refused as error:
                column = _COLUMN_OF.get(error.field or "", error.field)
                problems[row.line] = f"{column}: {error}" if column else str(error)
        problems |= _store(actor, deployment, reports, tally)
        tally.rejected += len(problems)
        for line, cause in sorted(problems.items()):
            on_rejected(line, cause)
    return tally


def _compose(row: Row, deployment: Deployment) -> Report:
    if row.problem:
        raise Refused(row.problem)
    report = compose(
        Draft(
            deployment=deployment,
            text=row.values["text"],
            external_id=row.values["id"],
            occurred_on=row.dates.get("date"),
            version=row.values["version"],
            summary=row.values["summary"],
        ),
        Report.Channel.IMPORTED,
    )
    report.fingerprint = fingerprint_of(Draft(text=report.text, occurred_on=report.occurred_on))
    return report


@transaction.atomic
def _store(
    actor: Actor, deployment: Deployment, reports: dict[int, Report], tally: Tally
) -> dict[int, str]:
    """Store the reports that are new. Gives the cause for each line that is refused."""
    lock(deployment.pk)
    ids = [report.external_id for report in reports.values() if report.external_id]
    with_ids = deployment.reports.filter(external_id__in=ids)
    taken = dict(with_ids.values_list("external_id", "fingerprint"))
    alike = deployment.reports.filter(fingerprint__in=[r.fingerprint for r in reports.values()])
    stored = Counter(dict(alike.values_list("fingerprint").annotate(Count("pk"))))
    erased = set(alike.exclude(erased_at=None).values_list("fingerprint", flat=True))
    history = History(deployment.pk)
    new, problems = [], {}
    for line, report in reports.items():
        if taken.get(report.external_id, report.fingerprint) != report.fingerprint:
            problems[line] = f"id: “{report.external_id}” is taken by another text or date."
            continue
        tally.seen[report.fingerprint] += 1
        if report.external_id:
            is_present = report.external_id in taken
            taken[report.external_id] = report.fingerprint
        else:
            is_present = tally.seen[report.fingerprint] <= stored[report.fingerprint]
        if is_present or report.fingerprint in erased:
            tally.present += 1
            continue
        stored[report.fingerprint] += 1
        report.attribute(history)
        new.append(report)
    if new:
        insert(new)
        data = {"deployment": deployment.pk, "count": len(new)}
        events.record(actor, REPORTS_IMPORTED, created=new, data=data)
        owe_embedding(report.pk for report in new)
        tally.added += len(new)
    return problems
