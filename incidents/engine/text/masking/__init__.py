"""Replaces personal details by short labels such as [email].

Masking runs inside the intake request. Every repeat in its patterns is therefore bounded, or can
only start at the edge of a word, which keeps the time linear on hostile input.
"""

from collections.abc import Iterable, Sequence

from incidents.engine.text.masking import public, report, uncued
from incidents.engine.text.masking.plain import LABEL, Span

__all__ = ["LABEL", "details", "mask", "mask_names", "mask_public", "mask_together"]

MAX_PASSES = 4


def mask(text: str, hide: Sequence[str] = (), keep: Sequence[str] = ()) -> str:
    """Mask the personal details in one text. See `mask_together`."""
    return mask_together([text], hide, keep)[0]


def mask_together(
    texts: Sequence[str], hide: Sequence[str] = (), keep: Sequence[str] = ()
) -> list[str]:
    """Mask the texts of one report: a name found in one goes from all.

    The phrases in `hide` go too. The names in `keep`, of products and organisations, are not taken
    for people's.
    """
    return _masked(texts, hide, keep)[0]


def mask_names(
    texts: Sequence[str],
    found: Sequence[Sequence[uncued.Place]],
    keep: Sequence[str] = (),
    known: Sequence[str] = (),
) -> list[str]:
    """Mask the names that a model `found` in each of a report's texts, and those that are `known`.

    A name found in one text goes from all. The names in `keep` stay, even misspelt or shortened.
    """
    if not (known or any(found)):
        return list(texts)
    return list(map(_labelled, texts, uncued.find(texts, found, keep, known)))


def details(texts: Sequence[str], hide: Sequence[str] = (), keep: Sequence[str] = ()) -> set[str]:
    """The strings that masking takes out of the texts, as they are written there."""
    return _masked(texts, hide, keep)[1]


def mask_public(text: str, keep: Sequence[str] = ()) -> str:
    """Mask a text meant for the public, in which helplines' and organisations' contacts stay."""
    return _labelled(text, public.personal(text, keep))


def _masked(
    texts: Sequence[str], hide: Sequence[str], keep: Sequence[str]
) -> tuple[list[str], set[str]]:
    masked, taken = list(texts), set[str]()
    # A new label can bring a cue next to a detail, so masking repeats until nothing changes.
    for _ in range(MAX_PASSES):
        found = list(zip(masked, report.find(masked, hide, keep), strict=True))
        if not any(spans for _, spans in found):
            break
        taken.update(text[span.start : span.end] for text, spans in found for span in spans)
        masked = [_labelled(text, spans) for text, spans in found]
    return masked, taken


def _labelled(text: str, spans: Iterable[Span]) -> str:
    pieces, at = [], 0
    for start, end, label in spans:
        pieces += [text[at:start], f"[{label}]"]
        at = end
    return "".join(pieces) + text[at:]
