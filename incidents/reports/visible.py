"""A report's words in the form that each viewer gets them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from core.actors import Actor
from incidents import transcripts
from incidents.fields import CLEARED, DETAILS, FIELDS, Audience, Masking
from incidents.models import Attachment, Contest, Remedy, Report
from incidents.reports import access, handovers
from incidents.transcripts import Turn

BEING_MASKED = "[Names in this are still being masked.]"


@dataclass(frozen=True)
class Said:
    from_reporter: bool
    text: str
    sent_at: datetime


@dataclass(frozen=True)
class VisibleReport:
    """A report as one viewer may see it. Pages and the API take its words only from here."""

    report: Report
    is_inside: bool  # sees who sent it how, and the talk with its reporter
    is_masked: bool
    is_operator: bool = False
    is_reporter: bool = False

    @property
    def is_withheld(self) -> bool:
        """Whether the viewer gets none of its words yet, since they are still being masked."""
        return self.is_masked and not (self.report.masked.is_ready or self.report.erased_at)

    def may_read(self, name: str) -> bool:
        """Whether the viewer is in the declared audience of a field."""
        field = FIELDS[name]
        if self.is_masked and field.masking is Masking.WITHHELD:
            return False
        admitted = {
            Audience.READERS: True,
            Audience.INSIDE: self.is_inside,
            Audience.OPERATOR: self.is_operator,
        }
        return self.is_reporter or admitted.get(field.audience, False)

    def _get(self, name: str) -> Any:
        is_masked = self.is_masked and FIELDS[name].masking is Masking.TOGETHER
        value = getattr(self.report.masked if is_masked else self.report, name)
        return value if self.may_read(name) else type(value)()

    def __getattr__(self, name: str) -> Any:
        """A declared column of the report, such as `text`: masked or empty if it must be."""
        if name not in FIELDS or name not in CLEARED:
            raise AttributeError(name)
        return self._get(name)

    @property
    def details(self) -> list[tuple[Any, str]]:
        """The label and value of each detail that was given."""
        return [(FIELDS[name].label, value) for name in DETAILS if (value := self._get(name))]

    @property
    def transcript(self) -> list[Turn]:
        return self.report.spoken(self._get("transcript"))

    @property
    def gist(self) -> str:
        """Its text, for a list. If it has none, the end of its conversation."""
        if self.is_withheld:
            return BEING_MASKED
        return self.text or transcripts.last_exchange(self.transcript)

    def _passed_on(self, rows: QuerySet[handovers.Row]) -> QuerySet[handovers.Row]:
        """Leave out what was said to, or by, a company that had the report before."""
        return rows if self.is_reporter else handovers.passed_on(self.report, rows)

    @property
    def withheld_files(self) -> int:
        are_withheld = self.is_inside and self.is_masked
        return self._passed_on(self.report.attachments.all()).count() if are_withheld else 0

    @property
    def attachments(self) -> QuerySet[Attachment]:
        files = self.report.attachments.all()
        return self._passed_on(files) if self.may_read("files") else files.none()

    @property
    def messages(self) -> list[Said]:
        messages, masked = self.report.messages.all(), self.report.masked
        return [
            Said(m.from_reporter, self._form_of(m.text, masked.message(m)), m.sent_at)
            for m in (self._passed_on(messages) if self.may_read("message") else [])
        ]

    @property
    def remedies(self) -> QuerySet[Remedy]:
        remedies = self.report.remedies.all()
        return self._passed_on(remedies) if self.is_inside else remedies.none()

    def reason_for(self, contest: Contest) -> str:
        if not self.may_read("contest"):
            return ""
        return self._form_of(contest.reason, self.report.masked.contest(contest))

    def _form_of(self, written: str, masked: str) -> str:
        return (masked or BEING_MASKED) if self.is_masked and written else written


def read(viewer: Actor, report: Report) -> VisibleReport:
    """What the viewer may see of a report, which must have come from `access`."""
    if viewer.report_id == report.pk:
        return VisibleReport(report, is_inside=True, is_masked=False, is_reporter=True)
    is_inside = access.is_insider(viewer, report.deployment)
    return VisibleReport(report, is_inside, report.masked_only or not is_inside, viewer.is_operator)


def read_all(viewer: Actor, reports: Iterable[Report]) -> list[VisibleReport]:
    found = list(reports)
    _load_conversations([report for report in found if not report.text])
    return [read(viewer, report) for report in found]


def _load_conversations(reports: list[Report]) -> None:
    """Load in one query what `for_lists` left out."""
    by_id = {report.pk: report for report in reports if report.get_deferred_fields()}
    rows = Report.objects.filter(pk__in=by_id).values_list("pk", "transcript", "masked_transcript")
    for pk, turns, masked in rows:
        by_id[pk].transcript, by_id[pk].masked_transcript = turns, masked


def for_lists(reports: QuerySet[Report]) -> QuerySet[Report]:
    related = reports.select_related("deployment__deployer", "release", "assessment")
    return related.defer("transcript", "masked_transcript")


def read_ids(viewer: Actor, ids: list[int]) -> list[VisibleReport]:
    """In the given order, leaving out any that the viewer may not see."""
    found = for_lists(access.reports(viewer)).in_bulk(ids)
    return read_all(viewer, (found[pk] for pk in ids if pk in found))
