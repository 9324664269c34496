"""A report's words in the form that each viewer gets them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from core.actors import Actor
from incidents.drafts import mask_like
from incidents.models import Attachment, Report
from incidents.selectors import access
from incidents.transcripts import Turn


@dataclass(frozen=True)
class Said:
    from_reporter: bool
    text: str
    sent_at: datetime


@dataclass(frozen=True)
class Reading:
    """Pages and the API take a report's words from here, never from `report` itself."""

    report: Report
    is_inside: bool  # sees who sent it how, and the talk with its reporter
    is_masked: bool

    @property
    def text(self) -> str:
        return self.report.masked_text if self.is_masked else self.report.text

    @property
    def summary(self) -> str:
        return self.report.masked_summary if self.is_masked else self.report.summary

    @property
    def transcript(self) -> list[Turn]:
        return self.report.masked_transcript if self.is_masked else self.report.transcript

    @property
    def wish(self) -> str:
        if not self.is_inside:
            return ""
        return self.report.masked_wish if self.is_masked else self.report.wish

    @property
    def version(self) -> str:
        return (
            mask_like(self.report, self.report.version) if self.is_masked else self.report.version
        )

    @property
    def gen_ai(self) -> dict[str, str]:
        return self.report.gen_ai if self.is_inside else {}

    @property
    def withheld_files(self) -> int:
        return self.report.attachments.count() if self.is_inside and self.is_masked else 0

    @property
    def external_id(self) -> str:
        return self.report.external_id if self.is_inside else ""

    @property
    def attachments(self) -> QuerySet[Attachment]:
        """A file cannot be masked, so it goes only where the unmasked text goes."""
        return Attachment.objects.none() if self.is_masked else self.report.attachments.all()

    @property
    def messages(self) -> list[Said]:
        return [
            Said(m.from_reporter, m.masked_text if self.is_masked else m.text, m.sent_at)
            for m in (self.report.messages.all() if self.is_inside else [])
        ]


def read(viewer: Actor, report: Report) -> Reading:
    """The report must have come from `access`."""
    if viewer.report_id == report.pk:
        return Reading(report, is_inside=True, is_masked=False)
    is_inside = access.is_insider(viewer, report.deployment)
    return Reading(report, is_inside, is_masked=report.masked_only or not is_inside)


def read_all(viewer: Actor, reports: Iterable[Report]) -> list[Reading]:
    return [read(viewer, report) for report in reports]


def for_lists(reports: QuerySet[Report]) -> QuerySet[Report]:
    related = reports.select_related("deployment__deployer", "release")
    return related.defer("transcript", "masked_transcript")


def read_ids(viewer: Actor, ids: list[int]) -> list[Reading]:
    """In the given order, leaving out any that the viewer may not see."""
    found = for_lists(access.reports(viewer)).in_bulk(ids)
    return [read(viewer, found[pk]) for pk in ids if pk in found]
