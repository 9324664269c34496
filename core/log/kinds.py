"""Kinds of event. Each is declared once, in the `events.py` of the lowest topic that needs it."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Self

from core import extensions

Data = dict[str, Any]
Wording = str | Callable[[Data], str]


class Mail(NamedTuple):
    """The mail that tells reporters of an event."""

    about: str  # "report": to the reporters of its reports; "incident": of its incidents' reports
    template: str = ""  # if not the plain "there is news"
    only_if_decided: bool = False  # not while the report's incident is new or only triaged


class EventKind(str):
    """A kind of event. As a string it is the name that the log stores, which must never change.

    `wording` is its sentence in an incident's timeline: a template that the event's data fills, or
    a function of that data. If `inside_only`, only the deployer, its auditors and the operator see
    it there. If `by_operator`, those outside are told that the operator did it, and not the trust
    team. `mail` goes to reporters. If `webhook`, its topic sends it to webhooks under this name.
    """

    wording: Wording
    inside_only: bool
    by_operator: bool
    mail: Mail | None
    webhook: bool

    def __new__(
        cls,
        name: str,
        wording: Wording = "",
        *,
        inside_only: bool = False,
        by_operator: bool = False,
        mail: Mail | None = None,
        webhook: bool = False,
    ) -> Self:
        kind = super().__new__(cls, name)
        kind.wording, kind.inside_only, kind.by_operator = wording, inside_only, by_operator
        kind.mail, kind.webhook = mail, webhook
        return kind

    def sentence(self, data: Data) -> str:
        """Tell an event of this kind. Empty if the kind has no wording."""
        return self.wording(data) if callable(self.wording) else self.wording.format(**data)


def either(flag: str, yes: str, no: str) -> Wording:
    """Wording that depends on a true or false value in the event's data."""
    return lambda data: (yes if data[flag] else no).format(**data)


@cache
def declared() -> dict[str, EventKind]:
    """Every declared kind, by name."""
    return {str(kind): kind for kind in extensions.members(EventKind)}


def named(name: str) -> EventKind:
    """The kind of a stored event. One that is no longer declared has no wording and no mail."""
    return declared().get(name) or EventKind(name)
