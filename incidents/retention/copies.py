"""Finding what people and jobs copied from erased reports, and blanking or flagging it.

This reads all that the teams have written, so it runs after the erasure has committed, and takes a
lock only for a record that it changes.
"""

import csv
import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet

from core import erasure, keys
from core.actors import SYSTEM
from core.extensions import members
from core.jobs import queue
from core.models import Job
from core.models.imports import Upload
from incidents import fields
from incidents.engine.text.masking import details
from incidents.models import Contest, Incident, Message, Report
from incidents.models.retention import ErasedWords
from incidents.reports import blanking, masking
from incidents.retention import flags, quotes, shredding
from incidents.retention.quotes import Quotes
from supplychain.locking import lock
from supplychain.models import Deployment

PURPOSE = "erased words"


def owe_search(reports: Sequence[Report], deployments: Collection[int]) -> None:
    """Queue the search for copies of these reports' words. Call it before they are erased."""
    said = [
        {
            "texts": [(text, at.isoformat()) for text, at in _said(report)],
            "hidden": masking.hidden_phrases(report),
            "names": masking.public_names(report),
            "people": masking.masked_names(report),
        }
        for report in reports
    ]
    content = json.dumps({"reports": said, "deployments": list(deployments)})
    owed = ErasedWords.objects.create(sealed=keys.encrypt(PURPOSE, content))
    transaction.on_commit(lambda: search(owed.pk), robust=True)
    queue.enqueue("find_copies", owed.pk)  # in case the process dies before that


def _said(report: Report) -> list[tuple[str, datetime]]:
    """List each text that a report's author wrote, with when it arrived."""
    later = {f"message.{pk}": at for pk, at in report.messages.values_list("pk", "sent_at")} | {
        f"contest.{pk}": at for pk, at in report.contests.values_list("pk", "made_at")
    }
    texts = masking.originals(report).items()
    return [(text, later.get(key, report.received_at)) for key, text in texts if text]


def search(owed_id: int) -> None:
    owed = ErasedWords.objects.filter(pk=owed_id).first()
    if owed is None:
        return
    content = json.loads(keys.decrypt(PURPOSE, owed.sealed) or "")
    deployments, found = content["deployments"], _quotes(content["reports"])
    suspects = [
        (kind, pk)
        for kind in members(erasure.Quoting)
        for pk in _suspects(kind, deployments, found)
    ]
    if suspects:
        for text, at in _still_said(deployments):
            found.keep(text, at)
    for kind, pk in suspects:
        _settle(kind, pk, found)
    said = [text for report in content["reports"] for text, _ in report["texts"]]
    _forget_descriptions(set(quotes.words("\n".join(said))), deployments)
    blank = partial(_blank, found.passages)
    _blank_imports(blank, deployments)
    for pk, error in list(Job.objects.exclude(error="").values_list("pk", "error")):
        if blank(error) != error:
            Job.objects.filter(pk=pk, error=error).update(error=blank(error)[:300])
    with transaction.atomic():
        owed.delete()
        shredding.owe_compaction()


def _quotes(reports: list[dict[str, Any]]) -> Quotes:
    texts: list[tuple[str, datetime]] = []
    since: dict[str, datetime] = {}
    for report in reports:
        own = [(text, datetime.fromisoformat(at)) for text, at in report["texts"]]
        texts += own
        by_rules = details([text for text, _ in own], report["hidden"], report["names"])
        for detail in {*by_rules, *report.get("people", ())}:
            first = min((at for text, at in own if detail in text), default=own[0][1])
            since[detail] = min(first, since.get(detail, first))
    return Quotes(texts, since)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _each_string(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_each_string(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _suspects(kind: erasure.Quoting, deployments: list[int], found: Quotes) -> set[int]:
    rows: QuerySet[Any] = kind.model._default_manager.all()
    if kind.model is Message:  # a reporter's own words are never edited
        rows = rows.filter(from_reporter=False)
    if kind.deployment:
        rows = rows.filter(**{f"{kind.deployment}__in": deployments})
    return {
        pk
        for pk, *own in rows.values_list("pk", *kind.fields).iterator()
        if any(found.copies("\n".join(_strings(own)), lone_words=bool(kind.deployment)))
    }


def _still_said(deployments: list[int]) -> Iterator[tuple[str, datetime]]:
    """What the other reporters of these deployments wrote, and when."""
    reports = Report.objects.filter(deployment__in=deployments, erased_at=None)
    for rows in (
        reports.values_list("received_at", *fields.MASKED),
        Message.objects.filter(report__in=reports, from_reporter=True).values_list(
            "sent_at", "text"
        ),
        Contest.objects.filter(report__in=reports).values_list("made_at", "reason"),
    ):
        for at, *own in rows.iterator():
            yield from ((text, at) for text in _strings(own) if text)


@transaction.atomic
def _settle(kind: erasure.Quoting, pk: int, found: Quotes) -> None:
    item = blanking.locked(kind.model, pk)
    if item is None:
        return
    written, changes, page = blanking.written(item), {}, kind.page(item)
    for name in kind.fields:
        at, value = written.get(name, quotes.LATEST), getattr(item, name)
        passages = partial(found.passages, lone_words=bool(kind.deployment), written=at)
        if page:
            flags.raise_flag(item, name, passages(value), page)
        elif (new := _each_string(value, partial(_blank, passages))) != value:
            changes[name] = new
    if changes:
        blanking.rewrite(SYSTEM, item, changes)


def _blank(passages: Callable[[str], list[quotes.Span]], text: str) -> str:
    return quotes.blanked(text, passages(text))


def _forget_descriptions(said: set[str], deployments: list[int]) -> None:
    """Clear the generated titles and terms that are made of erased words.

    An incident keeps those until a job describes it again, even after the report has left it.
    And a language model that wrote its title saw other incidents' reports too.
    """
    stale = Incident.objects.filter(deployment__in=deployments).filter(
        Q(described__lt=F("revision")) | Q(report_count=0) | Q(is_titled_by_model=True)
    )
    for incident in list(stale.only("deployment", "working_title", "terms")):
        quoted = incident.working_title.split(": “", 1)[-1]  # a theme's title may lead it
        phrases = (set(quotes.words(text)) for text in [quoted, *incident.terms])
        if any(phrase and phrase <= said for phrase in phrases):
            with transaction.atomic():
                lock(incident.deployment_id)
                blanking.undescribe(incident)


def _blank_imports(blank: Callable[[str], str], deployments: list[int]) -> None:
    """Blank erased words in the errors and rejected rows of finished imports.

    A file that still waits to be imported belongs to its sender, and is left alone.
    """
    slugs = Deployment.objects.filter(pk__in=deployments).values("slug")
    ended = Upload.objects.filter(target__in=slugs, ended_at__isnull=False).exclude(name="")
    csv.field_size_limit(2**31 - 1)  # a row may have been rejected for its length
    for upload in list(ended):
        kept = {"fault": upload.fault, "first_causes": upload.first_causes}
        if (new := {name: _each_string(value, blank) for name, value in kept.items()}) != kept:
            ended.filter(pk=upload.pk).update(**new)
        with (
            suppress(FileNotFoundError),
            upload.rejects_path.open("r+", encoding="utf-8", newline="") as file,
        ):
            rows = list(csv.reader(file))
            if (blanked := _each_string(rows, blank)) != rows:
                file.seek(0)
                csv.writer(file).writerows(blanked)
                file.truncate()
