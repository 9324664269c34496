"""The themes that a product's reports can have: the shared ones, and its deployer's own."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.errors import Refused
from incidents.choices import Kind
from incidents.models import OwnTheme
from incidents.themes import OTHER, THEMES, Theme

MAX_THEMES = 3


@dataclass(frozen=True)
class About:
    """What a report is about."""

    kind: str
    themes: tuple[str, ...] = ()  # the main one first


def as_theme(own: OwnTheme) -> Theme:
    return Theme(own.theme_id, own.kind, own.domain, own.title, own.definition)


def in_use(deployment_id: int | None) -> dict[str, Theme]:
    own = OwnTheme.objects.filter(deployment=deployment_id or 0, is_retired=False).order_by("pk")
    return {theme.theme_id: as_theme(theme) for theme in own} | THEMES


def checked(kind: str, themes: Sequence[str], known: dict[str, Theme]) -> About:
    """Check a kind and themes against each other. Without a kind, the main theme gives it."""
    themes = list(dict.fromkeys(themes))
    if unknown := [name for name in themes if name not in known and name != OTHER]:
        raise Refused(f"This product has no theme “{unknown[0][:60]}”.", field="themes")
    if len(themes) > MAX_THEMES:
        raise Refused(f"A report has at most {MAX_THEMES} themes.", field="themes")
    main = known.get(themes[0]) if themes else None
    kind = kind or (main.kind if main else "")
    if kind not in Kind.values:
        raise Refused("Give a theme, or a kind: ai, service or none.", field="kind")
    if kind == Kind.NONE:
        if themes:
            raise Refused("A report that states no problem has no theme.", field="themes")
        return About(kind)
    if main and main.kind != kind:
        raise Refused(f"“{main.title}” is a theme of the kind {main.kind}.", field="themes")
    return About(kind, tuple(themes or [OTHER]))
