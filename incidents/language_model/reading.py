"""Having the language model read a batch of one deployment's reports, and storing its answers."""

import re
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Q

from core.actors import SYSTEM
from core.log import events
from incidents.assessment import assessing, judging, listing, names, vocabulary
from incidents.engine.language_model import reading
from incidents.engine.language_model.reading import Answer
from incidents.language_model import backlog, state
from incidents.language_model.events import REPORT_SUMMARISED
from incidents.models import LanguageModel, Report, ReportAssessment
from incidents.reports.backlog import owe_embedding
from incidents.themes import THEMES
from supplychain.locking import lock

Use = LanguageModel.Use
CHARACTERS_FOR_EACH = 800  # a batch of long reports has fewer
URGENCY_IF_SURE, URGENCY_IF_POSSIBLE = 0.8, 0.3


def next_batch(model: LanguageModel, deployment_id: int) -> list[Report]:
    """The newest unread reports, but one from the public form alone.

    Anyone can send such a report and then see its summary, so it is never shown another's words.
    """
    own, is_public = Q(deployment=deployment_id), Q(channel=Report.Channel.FIRST_HAND)
    reports = Report.objects.select_related("deployment__deployer").prefetch_related("messages")
    if alone := list(reports.filter(is_public, pk__in=list(backlog.unread(model, own)[:1]))):
        return alone
    ids = list(backlog.unread(model, own & ~is_public)[: model.batch])
    batch: list[Report] = []
    room = model.batch * CHARACTERS_FOR_EACH
    for report in reports.filter(pk__in=ids).order_by("-pk"):
        room -= sum(min(len(text), reading.MAX_PART) for text in _parts(report).values())
        if batch and room < 0:
            break
        batch.append(report)
    return batch


def _parts(report: Report) -> dict[str, str]:
    texts = assessing.texts(report)
    parts = {
        "text": texts.pop("text"),
        "summary": texts.pop("summary", ""),
        "conversation": texts.pop("transcript", ""),
    }
    return {
        name: text for name, text in (parts | {"added": "\n".join(texts.values())}).items() if text
    }


def read(model: LanguageModel, reports: list[Report]) -> None:
    deployment_id = reports[0].deployment_id or 0
    parts = [_parts(report) for report in reports]
    # Not the deployer's own themes: their words are unmasked, and would be instructions.
    found = reading.read(state.chat(), parts, THEMES)
    answers = {reports[at]: answer for at, answer in found.items()}
    summaries = {
        report: names.mask_about(report, answer.summary)
        for report, answer in answers.items()
        if Use.SUMMARIES in model.uses and answer.summary and not report.summary
    }
    with transaction.atomic():
        lock(deployment_id)
        kept = backlog.unchanged(reports)
        backlog.note_attempt([r.pk for r in reports if r not in answers])
        answers = {report: answer for report, answer in answers.items() if report.pk in kept}
        _store_summaries({report: text for report, text in summaries.items() if report in answers})
        _store_judgements(model, deployment_id, answers)
        # One to which its reporter has added meanwhile is read again.
        now = Report.objects.filter(pk__in=[r.pk for r in answers]).prefetch_related("messages")
        said = {report.pk: assessing.texts(report) for report in answers}
        done = [report.pk for report in now if assessing.texts(report) == said[report.pk]]
        ReportAssessment.objects.filter(pk__in=done).update(is_read_by_model=True)
        state.count(read=len(done))


def _store_summaries(summaries: Mapping[Report, str]) -> None:
    for report, summary in summaries.items():
        report.summary = report.masked_summary = summary
        report.summary_source = Report.SummarySource.MODEL
        report.store("summary")
    if summaries:
        changed = [(report, "summary") for report in summaries]
        events.record(SYSTEM, REPORT_SUMMARISED, changed=changed)
        owe_embedding(report.pk for report in summaries)


def _store_judgements(
    model: LanguageModel, deployment_id: int, answers: Mapping[Report, Answer]
) -> None:
    if Use.THEMES in model.uses:
        about = {r.pk: vocabulary.About(a.kind, a.themes) for r, a in answers.items() if a.kind}
        judging.set_by_language_model(deployment_id, about)
    for report, answer in answers.items():
        if Use.DANGERS in model.uses and (danger := answer.danger):
            listing.add_by_language_model(
                report.pk,
                urgency=URGENCY_IF_SURE if danger.is_sure else URGENCY_IF_POSSIBLE,
                flags=[danger.flag],
                at=_place(report, danger.quote),
            )


def _place(report: Report, quote: str) -> list[Any]:
    """Find the sentence that holds the quote. One that the report does not hold is dropped."""
    words = re.findall(r"\w+", quote[:200])
    texts = assessing.texts(report)
    texts.pop("transcript", "")
    texts |= {f"transcript.{at}": turn["text"] for at, turn in enumerate(report.masked.transcript)}
    for key, text in texts.items() if words else ():
        if found := re.search(r"\W*".join(words), text, re.IGNORECASE):
            before = re.split(r"[.!?\n]\s*", text[: found.start()][-200:])[-1]
            after = re.split(r"(?<=[.!?])|\n", text[found.end() :][:200])[0]
            return [key, found.start() - len(before), found.end() + len(after)]
    return []
