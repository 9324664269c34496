"""Public text that repeats an erased report. It stays as it is until a person decides.

A flag holds keyed hashes of the passages, to find them in the text. It goes once they have gone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db import transaction

from core import erasure, keys
from core.actors import SYSTEM, Actor
from core.errors import Conflict, Forbidden
from core.extensions import members
from core.log import events
from core.models import Audited, User
from core.organisations import notices
from incidents.models.retention import QuoteFlag
from incidents.reports import blanking
from incidents.retention import quotes, shredding
from incidents.retention.events import QUOTE_FLAGGED, QUOTE_KEPT, QUOTE_UNFLAGGED
from incidents.retention.quotes import Span


@dataclass(frozen=True)
class Flagged:
    """A flag, with its text as that is now."""

    flag: QuoteFlag
    item: Audited
    page: erasure.Page | None  # None once it is no longer public
    spans: list[Span]

    @property
    def text(self) -> str:
        return str(getattr(self.item, self.flag.field))

    @property
    def title(self) -> str:
        field = self.flag.field.replace("_", " ")
        return f"The {field} of {self.item._meta.verbose_name} {self.item.pk}"

    def is_for(self, viewer: Actor) -> bool:
        return viewer.is_operator or bool(
            self.page and viewer.user and viewer.user in self.page.authors
        )


def _mark(flag: QuoteFlag, passage: str) -> str:
    return keys.fingerprint("flagged passage", f"{flag.salt} {passage}")


def _kind(flag: QuoteFlag) -> erasure.Quoting:
    own = (kind for kind in members(erasure.Quoting) if kind.model._meta.label_lower == flag.model)
    return next(kind for kind in own if flag.field in kind.fields)


def _read(flag: QuoteFlag, item: Audited) -> Flagged:
    text = getattr(item, flag.field)
    places = quotes.places(text)
    ends = {end for _, end in places}
    spans = quotes.merged(
        (start, start + length)
        for length, mark in flag.passages
        for start, _ in places
        if start + length in ends and _mark(flag, text[start : start + length]) == mark
    )
    return Flagged(flag, item, _kind(flag).page(item), spans)


def waiting(viewer: Actor) -> Iterator[Flagged]:
    """List the flagged texts on which the viewer has yet to decide."""
    for flag in QuoteFlag.objects.order_by("pk"):
        is_told = viewer.user and viewer.user.pk in flag.authors and not flag.is_kept_by_author
        if viewer.is_operator or is_told:
            item = _kind(flag).model._default_manager.filter(pk=flag.record_id).first()
            if item and (found := _read(flag, item)).page and found.spans and found.is_for(viewer):
                yield found


def raise_flag(item: Audited, field: str, spans: Sequence[Span], page: erasure.Page) -> None:
    """Flag passages of a locked record's field, and tell its authors and the operators."""
    where = {"model": item._meta.label_lower, "record_id": item.pk, "field": field}
    flag = QuoteFlag.objects.filter(**where).first() or QuoteFlag(**where)
    text = getattr(item, field)
    marks = [[end - start, _mark(flag, text[start:end])] for start, end in spans]
    if not (new := [mark for mark in marks if mark not in flag.passages]):
        return
    flag.passages, flag.is_kept_by_author = flag.passages + new, False
    flag.authors = [user.pk for user in page.authors]
    events.save(SYSTEM, QUOTE_FLAGGED, flag, about=blanking.incidents_of(item))
    operators = User.objects.filter(is_operator=True, is_active=True)
    notices.send({*page.authors, *operators}, "quote_flagged", {"path": page.url})


def _locked(flag: QuoteFlag) -> Flagged | None:
    item = blanking.locked(_kind(flag).model, flag.record_id)
    current = QuoteFlag.objects.filter(pk=flag.pk).first()
    return _read(current, item) if current and item else None


def _for_deciding(actor: Actor, flag: QuoteFlag) -> Flagged:
    found = _locked(flag)
    if not (found and found.spans):
        raise Conflict("This text has been dealt with already.")
    if not found.is_for(actor):
        raise Forbidden("Only its author or the operator can decide on this text.")
    return found


def _unflag(actor: Actor, flag: QuoteFlag) -> None:
    events.record(actor, QUOTE_UNFLAGGED, deleted=[flag])
    flag.delete()
    shredding.owe_compaction()


def _blank(actor: Actor, found: Flagged) -> None:
    text = quotes.blanked(found.text, found.spans)
    blanking.rewrite(actor, found.item, {found.flag.field: text})
    _unflag(actor, found.flag)


@transaction.atomic
def blank(*, actor: Actor, flag: QuoteFlag) -> None:
    _blank(actor, _for_deciding(actor, flag))


@transaction.atomic
def keep(*, actor: Actor, flag: QuoteFlag) -> None:
    """Keep a flagged text as it is. If its author asks, the operator must still decide."""
    found = _for_deciding(actor, flag)
    about = blanking.incidents_of(found.item)
    if actor.is_operator:
        events.record(actor, QUOTE_KEPT, deleted=[found.flag], about=about)
        found.flag.delete()
    elif not found.flag.is_kept_by_author:
        found.flag.is_kept_by_author = True
        events.save(actor, QUOTE_KEPT, found.flag, "answer", about=about)


def review() -> None:
    """Close the flags of text that was rewritten, and blank text that is no longer public."""
    for flag in list(QuoteFlag.objects.all()):
        with transaction.atomic():
            if not (found := _locked(flag)):
                continue
            if not found.spans:
                _unflag(SYSTEM, found.flag)
            elif not found.page:
                _blank(SYSTEM, found)
            elif (authors := [user.pk for user in found.page.authors]) != flag.authors:
                QuoteFlag.objects.filter(pk=flag.pk).update(authors=authors)
