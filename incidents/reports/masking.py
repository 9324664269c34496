"""Masking all of a report's words as one, so that a detail found in one field goes from all."""

import json
import re
import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet

from core import keys
from incidents import fields
from incidents.engine.text import masking
from incidents.engine.text.copies import copy_key
from incidents.models import Report
from incidents.models.masked import MASKED_BY_RULES, first_column, rewrite
from supplychain.models import AIModel, Deployment

NAMES_CACHE_SECONDS = 5
_LABEL = re.compile(f"({masking.LABEL.pattern})")

Texts = dict[str, str]  # by key, as in `Report.remasked`
Masks = dict[str, str]  # the masked form of each text


def _flat(value_of: Callable[[str], Any]) -> Texts:
    texts: Texts = {}
    for name in fields.MASKED:
        rewrite(name, value_of(name), texts.setdefault)
    return texts


def _later(report: Report, message_column: str) -> Texts:
    if report.pk is None:
        return {}
    own = (message for message in report.messages.all() if message.from_reporter)
    messages = {f"message.{message.pk}": getattr(message, message_column) for message in own}
    return messages | {f"contest.{contest.pk}": contest.reason for contest in report.contests.all()}


def is_later(key: str) -> bool:
    return key.startswith(("message.", "contest."))


def originals(report: Report) -> Texts:
    """Each text that its reporter wrote, messages and contests too, by its key in `remasked`."""
    return _flat(lambda name: getattr(report, name)) | _later(report, "text")


def _first_masked(report: Report) -> Texts:
    return _flat(lambda name: getattr(report, first_column(name))) | _later(report, "masked_text")


def so_far(report: Report) -> Texts:
    """Each of `originals`, as far as it is masked now."""
    return _first_masked(report) | report.remasked


def with_words(reports: QuerySet[Report]) -> QuerySet[Report]:
    """Load all that masking reads, with no query for each report."""
    return reports.prefetch_related("deployment__deployer", "organisation", "messages", "contests")


def masked_names(report: Report) -> list[str]:
    """The names that have been masked in it, as its reporter wrote them. This needs no model."""
    masked = so_far(report)
    return [
        text[start:end]
        for key, text in originals(report).items()
        for start, end, label in _spans(text, masked[key]) or ()
        if label == "[name]"
    ]


def mentions(report: Report, phrase: str) -> bool:
    return bool(phrase) and phrase.casefold() in "\n".join(originals(report).values()).casefold()


def hidden_phrases(report: Report) -> list[str]:
    return list(json.loads((report.hidden and keys.decrypt("hidden", report.hidden)) or "[]"))


@lru_cache(256)
def _names(deployment: Deployment, salt: str, period: int) -> tuple[str, ...]:
    """Cached, so that intake makes no query. The salt tells a reused id from its first holder."""
    used = AIModel.objects.filter(releases__deployment=deployment).values_list("name", flat=True)
    models = sorted({part for name in used.distinct() for part in name.split("/", 1)})
    return deployment.name, deployment.deployer.name, *models


def public_names(report: Report) -> Sequence[str]:
    """The names of a report's product, deployer and models, which masking must keep."""
    if deployment := report.deployment:
        return _names(deployment, deployment.salt, int(time.monotonic() / NAMES_CACHE_SECONDS))
    return [report.organisation.name] if report.organisation else []


def mask_all(report: Report, added: str = "") -> Masks:
    """Mask its texts, and one that is being added. This is slow: do it before taking a lock."""
    texts = [text for text in dict.fromkeys([*originals(report).values(), added]) if text]
    masked = masking.mask_together(texts, hidden_phrases(report), public_names(report))
    return {"": "", **dict(zip(texts, masked, strict=True))}


def up_to_date(masks: Masks | None, report: Report, added: str = "") -> Masks:
    """What `mask_all` gave earlier, unless the reporter has said more since."""
    if masks and masks.keys() >= {*originals(report).values(), added}:
        return masks
    return mask_all(report, added)


def without_address(text: str, email: str) -> str:
    """Mask the reporter's own email address in a text, however oddly it is spelt."""
    return re.sub(re.escape(email), "[email]", text, flags=re.IGNORECASE) if email else text


def mask_added(report: Report, text: str, email: str = "") -> str:
    """Mask one more text, by all that is known of the report."""
    masked = without_address(mask_all(report, text)[text], email)
    return masking.mask_names([masked], [[]], public_names(report), masked_names(report))[0]


def _differing(masked: Texts, first: Texts) -> Texts:
    return {key: text for key, text in masked.items() if text != first[key]}


def mask_new(report: Report, email: str) -> None:
    """Give an unsaved report its masked forms, as far as the rules go."""
    masks = mask_all(report)
    masked = {key: without_address(masks[text], email) for key, text in originals(report).items()}
    for name in fields.MASKED:
        if (column := first_column(name)) != name:
            setattr(report, column, rewrite(name, getattr(report, name), masked.get))
    report.remasked = _differing(masked, _first_masked(report))
    report.masking_version = MASKED_BY_RULES


def masked_again(report: Report, masks: Masks, email: str) -> Texts:
    """Each text with these masks too. All that was masked before stays masked."""
    before = so_far(report)
    return {
        key: without_address(union(text, before[key], masks.get(text, text)), email)
        for key, text in originals(report).items()
    }


def remasked(report: Report, texts: Texts, *, is_finished: bool) -> Texts:
    """What `Report.remasked` holds for these texts. Later words enter it only when finished."""
    first = _first_masked(report)
    return {
        key: text
        for key, text in texts.items()
        if ((is_finished or key in report.remasked) if is_later(key) else text != first[key])
    }


def voice(report: Report) -> str:
    """A key that is equal for copies of one text. A language model's summary is no part of it.

    A report with no text is told by its conversation. The key is made once the rules have masked
    it, so that a copy is known on arrival, whatever names are found later.
    """
    is_own, masked = report.summary_source != Report.SummarySource.MODEL, report.masked.so_far
    said = [copy_key(masked("text")), copy_key(masked("summary") if is_own else "")]
    if not report.text:
        said += [f"{turn['role']} {copy_key(turn['text'])}" for turn in masked("transcript")]
    return keys.fingerprint("voice", "\n".join(said))[:32]


def union(original: str, earlier: str, fresh: str) -> str:
    """The original without whatever either masking took out."""
    if earlier in (original, fresh):
        return fresh
    if fresh == original:
        return earlier
    spans = _spans(original, earlier), _spans(original, fresh)
    if spans[0] is None or spans[1] is None:  # as where 0.1.0 blanked a quote in both forms
        return masking.mask(earlier)
    pieces, at = [], 0
    for start, end, label in sorted([*spans[1], *spans[0]], key=lambda span: span[0]):
        if start >= at:
            pieces += [original[at:start], label]
        at = max(at, end)
    return "".join([*pieces, original[at:]])


def _spans(original: str, masked: str) -> list[tuple[int, int, str]] | None:
    """The stretch of the original that each label stands for, or None if they do not fit."""
    head, *rest = _LABEL.split(masked)
    if not original.startswith(head):
        return None
    spans, at = [], len(head)
    labelled = list(zip(rest[::2], rest[1::2], strict=True))
    for count, (label, kept) in enumerate(labelled, 1):
        end = (original.rfind if count == len(labelled) else original.find)(kept, at + 1)
        if end < 0:
            return None
        spans.append((at, end, label))
        at = end + len(kept)
    return spans if at == len(original) else None
