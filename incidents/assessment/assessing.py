"""Reading reports with the built-in model, and storing their assessments."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from incidents.assessment import listing, rereading
from incidents.choices import Judge, Kind, Severity
from incidents.engine.encoding import reader
from incidents.engine.encoding.reading import MIN_URGENCY_OF_CONVERSATION, Reading, Span
from incidents.models import Incident, Message, Report, ReportAssessment
from incidents.models.masked import READY
from incidents.reports import counts
from supplychain.locking import lock

_CONVERSATION = "transcript"
_ABOUT = ("kind", "theme", "themes")
_READ = ("reader", "encoder_kind", "encoder_themes", "problem_at", "says_nothing")


@dataclass(frozen=True)
class Part:
    """One of a report's masked texts, as it was read."""

    key: str
    reading: Reading

    @property
    def is_urgent(self) -> bool:
        if self.key == _CONVERSATION:
            return self.reading.urgency >= MIN_URGENCY_OF_CONVERSATION
        return self.reading.is_urgent


def texts(report: Report) -> dict[str, str]:
    """All that is read of a report, masked. A language model's summary is no part of it."""
    masked = report.masked
    is_own = report.summary_source != Report.SummarySource.MODEL
    more = {
        "summary": masked.summary if is_own else "",
        _CONVERSATION: reader.script(masked.transcript)[0],
        "wish": masked.wish,
        **{f"message.{m.pk}": masked.message(m) for m in report.messages.all() if m.from_reporter},
    }
    return {"text": masked.text} | {key: text for key, text in more.items() if text}


def subject(report: Report) -> str:
    """The text by which an assessed report is grouped: its own words, or else its conversation."""
    is_talk = report.assessment.problem_at[0].startswith(_CONVERSATION)
    return reader.script(report.masked.transcript)[0] if is_talk else str(report.masked.text)


def assess(reports: QuerySet[Report]) -> None:
    """Assess those whose masking is done."""
    if found := list(reports.filter(READY, erased_at=None).prefetch_related("messages")):
        reader.load()  # if it cannot load, there is no point in trying each report
        each_alone_on_failure(_assess, found)


def each_alone_on_failure(work: Callable[[Sequence[Report]], None], reports: list[Report]) -> None:
    """Work on all the reports at once. One that the encoder fails on holds up no other."""
    try:
        work(reports)
    except Exception:
        failures = []
        for report in reports:
            try:
                work([report])
            except Exception as error:
                failures.append((report.pk, type(error).__name__))
        if failures:
            # The error's own message may quote the report, and must reach no log.
            raise RuntimeError(f"The encoder failed on (report, error): {failures[:5]}") from None


def rate_messages(report: Report, messages: Iterable[Message]) -> dict[int, int]:
    """Give each message's gravity, by its id."""
    said = {message.pk: report.masked.message(message) for message in messages}
    try:
        readings = reader.load().read(list(said.values()))
    except Exception as error:
        raise RuntimeError(f"The encoder failed: {type(error).__name__}") from None
    return {pk: reading.gravity for pk, reading in zip(said, readings, strict=True)}


def _assess(reports: Sequence[Report]) -> None:
    own = [texts(report) for report in reports]
    readings = iter(reader.load().read([text for each in own for text in each.values()]))
    found, reasons = {}, {}
    for report, keys in zip(reports, own, strict=True):
        parts = [Part(key, next(readings)) for key in keys]
        # Masking it again must not make it less grave than it was found to be.
        is_remasked = report.remasked.keys() & {"text", "summary"}
        levels = [report.severity or Severity.LOW, report.gravity if is_remasked else Severity.LOW]
        report.gravity = max(*levels, *(part.reading.gravity for part in parts))
        found[report.pk] = _assessment(report, parts)
        reasons[report.pk] = [_reason(report, part) for part in parts if part.is_urgent]
    for deployment_id in {report.deployment_id for report in reports}:
        own_reports = [r for r in reports if r.deployment_id == deployment_id]
        _store(deployment_id, own_reports, found, reasons)


def _assessment(report: Report, parts: list[Part]) -> ReportAssessment:
    telling = [part for part in parts if part.key in ("text", "summary", _CONVERSATION)]
    stating = [part for part in telling if part.reading.text and part.reading.kind != Kind.NONE]
    main = next(iter(stating or [p for p in telling if p.key == _CONVERSATION] or telling))
    has_more = report.transcript or report.me_too_id or report.gravity >= Severity.SERIOUS
    return ReportAssessment(
        report=report,
        reader=reader.Reader.name,
        kind=main.reading.kind,
        theme=next(iter(main.reading.themes), ""),
        themes=main.reading.themes,
        encoder_kind=main.reading.kind,
        encoder_themes=main.reading.themes,
        problem_at=_place(report, main.key, main.reading.problem_sentence),
        says_nothing=not has_more and all(part.reading.says_nothing for part in telling),
    )


def _reason(report: Report, part: Part) -> listing.Reason:
    at = _place(report, part.key, part.reading.danger_sentence)
    return listing.Reason(Judge.ENCODER, part.reading.urgency, part.reading.flags, at)


def _place(report: Report, key: str, sentence: Span) -> list[Any]:
    if key != _CONVERSATION:
        return [key, *sentence]
    starts = reader.script(report.masked.transcript)[1]
    turn = max(bisect_right(starts, sentence.end) - 1, 0)
    return [f"{key}.{turn}", *(max(at - starts[turn], 0) for at in sentence)]


@transaction.atomic
def _store(
    deployment_id: int | None,
    reports: list[Report],
    found: dict[int, ReportAssessment],
    reasons: dict[int, list[listing.Reason]],
) -> None:
    if deployment_id:
        lock(deployment_id)
    living = Report.objects.filter(pk__in=found, deployment=deployment_id, erased_at=None)
    now = {
        row[0]: row
        for row in living.select_for_update(no_key=True).values_list("pk", "remasked", "incident")
    }
    # One that was erased, routed or masked again meanwhile is left to its next job.
    reports = [r for r in reports if r.pk in now and now[r.pk][1] == r.remasked]
    old = rereading.old_among([report.pk for report in reports])
    judged = ReportAssessment.objects.filter(report__in=reports).exclude(judge=Judge.ENCODER)
    kept = set(judged.values_list("pk", flat=True))
    for fields, is_kept in (_READ, True), ((*_READ, *_ABOUT), False):
        ReportAssessment.objects.bulk_create(
            [found[report.pk] for report in reports if (report.pk in kept) == is_kept],
            update_conflicts=True,
            update_fields=fields,
            unique_fields=["report"],
        )
    with rereading.quietly(old):
        for level in {report.gravity for report in reports}:
            rated = living.filter(pk__in=[r.pk for r in reports if r.gravity == level])
            rated.exclude(gravity=level).update(gravity=level)
    listing.take_readings({report.pk: reasons[report.pk] for report in reports}, old)
    counts.recount(Incident.objects.filter(pk__in={now[report.pk][2] for report in reports}))
