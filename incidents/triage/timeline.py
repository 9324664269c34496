"""An incident's events, told as sentences."""

from dataclasses import dataclass
from datetime import datetime

from django.template.defaultfilters import pluralize

from core.actors import Actor
from core.log import kinds
from core.models import Entry, Event, User
from incidents.grouping.events import GROUPING_RUNS, REPORTS_MATCHED
from incidents.models import Incident, Note
from incidents.models.dialogue import FormerText
from incidents.reports import access
from incidents.triage import editing
from incidents.triage.events import CONTEST_RULED, CORRECTION_UNDONE

MAX_RUNS = 200
_ACTORS = {"system": "HarmTrace", "command": "The operator", "reporter": "A reporter"}


@dataclass
class Item:
    event_id: int
    kind: str
    who: str
    sentence: str
    claimed_at: datetime
    recorded_at: datetime
    place: int | None  # in the Merkle tree, once sealed
    note: str = ""  # the note that it wrote, or else the words that it replaced
    is_former: bool = False
    own_note: int | None = None  # which the viewer may correct
    joined: int = 0
    left: int = 0

    @property
    def is_backdated(self) -> bool:
        return self.claimed_at.date() < self.recorded_at.date()


def timeline(viewer: Actor, incident: Incident, *, is_brief: bool = False) -> list[Item]:
    """List the incident's events, oldest first, with those of incidents merged into it.

    A brief timeline has only the latest runs of grouping, and shows consecutive runs as one.
    """
    is_inside = access.is_insider(viewer, incident.deployment)
    family = incident.family()
    entries = Entry.objects.filter(model="incidents.incident")
    decided = entries.filter(record_id__in=family).exclude(kind__in=GROUPING_RUNS)
    ids = list(decided.values_list("event", flat=True))
    for kind in GROUPING_RUNS:
        runs = entries.filter(record_id=incident.pk, kind=kind).order_by("-event_id")
        ids += runs.values_list("event", flat=True)[: MAX_RUNS if is_brief else None]
    found = Event.objects.filter(pk__in=ids).select_related("leaf")
    events = [event for event in found if is_inside or not kinds.named(event.kind).inside_only]
    notes = Note.objects.filter(incident__in=family).in_bulk() if is_inside else {}
    former = _former_texts(viewer, events) if is_inside else {}
    names = _names(events) if is_inside else {}
    items: list[Item] = []
    for event in events:
        joined, left = (
            event.data.get(way, {}).get(str(incident.pk), 0) for way in ("joined", "left")
        )
        if is_brief and items and event.kind in GROUPING_RUNS and items[-1].kind in GROUPING_RUNS:
            earlier = items.pop()
            joined, left = joined + earlier.joined, left + earlier.left
        note = notes.get(event.data.get("note"))
        item = Item(
            event_id=event.pk,
            kind=event.kind,
            who=names.get(event.actor) or _ACTORS.get(event.actor) or _role(event),
            sentence=_sentence(event, family, names, joined, left) + _citation(event),
            claimed_at=event.claimed_at,
            recorded_at=event.recorded_at,
            place=event.leaf.index if hasattr(event, "leaf") else None,
            note=note.text if note else former.get(event.data.get("former"), ""),
            is_former="former" in event.data,
            own_note=note.pk if note and editing.may_amend(viewer, note) else None,
            joined=joined,
            left=left,
        )
        items.append(item)
    return items


def _former_texts(viewer: Actor, events: list[Event]) -> dict[int | None, str]:
    """The words that corrections replaced, by id. Only the operator sees a former ruling."""
    shown = (event for event in events if viewer.is_operator or event.kind != CONTEST_RULED)
    ids = [event.data["former"] for event in shown if "former" in event.data]
    return dict(FormerText.objects.filter(pk__in=ids).values_list("pk", "text"))


def _names(events: list[Event]) -> dict[str, str]:
    labels = {event.actor for event in events}
    ids = {label.removeprefix("user:") for label in labels if label.startswith("user:")}
    ids |= {event.data["assignee"] for event in events if event.data.get("assignee")}
    users = {
        f"user:{user.pk}": f"{user} (operator)" if user.is_operator else str(user)
        for user in User.objects.filter(pk__in=ids)
    }
    return users | {label: f"API key {label[4:]}" for label in labels if label.startswith("key:")}


def _sentence(
    event: Event, family: list[int], names: dict[str, str], joined: int, left: int
) -> str:
    """The kind's own wording, or else what the event did to the incident's reports."""
    kind, data = kinds.named(event.kind), event.data
    if kind.wording:
        return kind.sentence(data | {"assignee_name": names.get(f"user:{data.get('assignee')}")})
    if "joined" not in data:
        return event.kind
    merged = [f"#{pk} into #{heir}" for pk, heir in data["merged"].items() if heir in family]
    parts = ["Undid a correction." if kind == CORRECTION_UNDONE else ""]
    if kind == REPORTS_MATCHED:
        parts.append("A language model matched reports.")
    if merged and kind not in GROUPING_RUNS:
        parts.append(f"Merged {', '.join(merged)}.")
    parts += [
        f"{n} report{pluralize(n)} {way}." for n, way in [(joined, "joined"), (left, "left")] if n
    ]
    return " ".join(filter(None, parts)) or "Moved reports of an incident since merged into this."


def _role(event: Event) -> str:
    return "The operator" if kinds.named(event.kind).by_operator else "The trust team"


def _citation(event: Event) -> str:
    version = event.data.get("standard")
    return f" Under version {version} of the standard of harm." if version else ""
