"""An incident's events, told as sentences."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.template.defaultfilters import pluralize

from core.actors import Actor
from core.models import Entry, Event, User
from incidents.choices import Dismissal, Domain, FixKind, RemedyKind, Severity
from incidents.models import Incident, Note
from incidents.models.dialogue import FormerText
from incidents.reports import access
from incidents.triage import amending, wording

GROUPING = ("reports.grouped", "reports.settled")
MAX_RUNS = 200
_ACTORS = {"system": "HarmTrace", "command": "The operator", "reporter": "A reporter"}
_OPERATORS_OWN = {
    "report.erased",
    "report.quarantined",
    "report.released",
    "report.withdrawn",
    "evidence.overruled",
    "contest.ruled",
    "note.outreach",
}
# Other topics add their kinds of event to these two. A sentence is filled from the event's data.
inside_only = {
    "note.internal",
    "note.corrected",
    "note.withdrawn",
    "incident.seen",
    "reports.passed_over",
}
sentences: dict[str, str | Callable[[dict[str, Any]], str]] = {
    "incident.reopened": "Reopened.",
    "incident.seen": "Marked new messages and reports as read.",
    "incident.published": "Published it, or changed its public text.",
    "incident.unpublished": "Took it off the public pages.",
    "publication.answered": "Gave the deployer's public answer.",
    "incident.fix_planned": "Its fix is planned again.",
    "incident.fix_landed": "Waiting for evidence on the fix again.",
    "incident.verified": "Verified: {confirmed} of {asked} reporters confirmed the fix.",
    "incident.disputed": "Disputed: a reporter says that it is not fixed.",
    "incident.regressed": "Regressed: harm occurred after the fix landed.",
    "incident.unverified": "Unverified: no evidence in eight weeks.",
    "evidence.weighed": "Weighed its reports again, by the dates of the fix and the releases.",
    "incident.state_carried": wording.carried_state,
    "publication.carried": "The public page went with its reports.",
    "fix.accepted": "Said that fix {fix} also covers the reports that joined.",
    "fix.corrected": wording.corrected_plan,
    "fix.landing_corrected": wording.corrected_landing,
    "fix.withdrawn": "Withdrew fix {fix}, as recorded by mistake.",
    "note.corrected": "Corrected a note.",
    "note.withdrawn": "Withdrew a note.",
    "remedy.corrected": "Corrected a remedy for report {report}.",
    "remedy.withdrawn": "Withdrew a remedy for report {report}.",
    "report.released": "Released report {report} from quarantine.",
    "fix.landed": "Landed fix {fix}.",
    "fix.backported": "Shipped fix {fix} in an older version too.",
    "fix.rolled_back": "Rolled back fix {fix}.",
    "note.internal": "Wrote an internal note.",
    "note.outreach": "Tried to reach the deployer.",
    "report.added_to": "Added to report {report}.",
    "report.detail_rated": lambda data: (
        f"Rated what was added to report {data['report']} as {_level(data['gravity'])}."
    ),
    "report.linked": "Linked report {report}, which also describes this problem.",
    "report.unlinked": "Removed the link to report {report}.",
    "report.quarantined": "Put report {report} in quarantine.",
    "report.withdrawn": "Routed report {report} to another deployment.",
    "reports.passed_over": "Passed over reports that were offered.",
    "reporters.answered": "Wrote to {count} of its reporters.",
    "dismissal.contested": "Contested the dismissal.",
}
_EITHER = {
    "fix.answered": ("worked", "Said that the fix worked.", "Said that it is not fixed."),
    "recurrence.judged": (
        "recurred",
        "Judged report {report} to be a recurrence.",
        "Judged report {report} not to be a recurrence.",
    ),
    "evidence.overruled": (
        "overruled",
        "Left report {report} out of the verdict.",
        "Counted report {report} in the verdict again.",
    ),
    "contest.ruled": ("upheld", "Ruled for the reporter.", "Ruled that the dismissal stands."),
}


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
    """Oldest first, with the history of incidents merged into it.

    Brief has only the latest runs of grouping, and joins those that follow each other.
    """
    is_inside = access.is_insider(viewer, incident.deployment)
    family = incident.family()
    entries = Entry.objects.filter(model="incidents.incident")
    decided = entries.filter(record_id__in=family).exclude(kind__in=GROUPING)
    ids = list(decided.values_list("event", flat=True))
    for kind in GROUPING:
        runs = entries.filter(record_id=incident.pk, kind=kind).order_by("-event_id")
        ids += runs.values_list("event", flat=True)[: MAX_RUNS if is_brief else None]
    found = Event.objects.filter(pk__in=ids)
    events = list(found.exclude(kind__in=() if is_inside else inside_only).select_related("leaf"))
    notes = Note.objects.filter(incident__in=family).in_bulk() if is_inside else {}
    former = _former_texts(viewer, events) if is_inside else {}
    names = _names(viewer, events) if is_inside else {}
    items: list[Item] = []
    for event in events:
        joined, left = (
            event.data.get(way, {}).get(str(incident.pk), 0) for way in ("joined", "left")
        )
        if is_brief and items and event.kind in GROUPING and items[-1].kind in GROUPING:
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
            own_note=note.pk if note and amending.may_amend(viewer, note) else None,
            joined=joined,
            left=left,
        )
        items.append(item)
    return items


def _former_texts(viewer: Actor, events: list[Event]) -> dict[int | None, str]:
    """A ruling is for its reporter and the operator alone."""
    shown = (event for event in events if viewer.is_operator or event.kind != "contest.ruled")
    ids = [event.data["former"] for event in shown if "former" in event.data]
    return dict(FormerText.objects.filter(pk__in=ids).values_list("pk", "text"))


def _role(event: Event) -> str:
    return "The operator" if event.kind in _OPERATORS_OWN else "The trust team"


def _level(severity: int | None) -> str:
    return Severity(severity).label.lower() if severity else "none"


def _names(viewer: Actor, events: list[Event]) -> dict[str, str]:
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
    kind, data = event.kind, event.data
    if told := sentences.get(kind):
        return told(data) if callable(told) else told.format(**data)
    if kind in _EITHER:
        name, yes, no = _EITHER[kind]
        return (yes if data[name] else no).format(**data)
    if kind == "incident.triaged":
        return _decisions(data, names)
    if kind == "incident.triage_carried":
        return f"As reports moved: {_decisions(data, names)}"
    if kind == "incident.dismissed":
        return f"Dismissed: {Dismissal(data['reason']).label}."
    if kind == "fix.recorded":
        return f"Recorded fix {data['fix']}: {FixKind(data['kind']).label}."
    if kind == "remedy.recorded":
        return f"Recorded a remedy for report {data['report']}: {RemedyKind(data['kind']).label}."
    if "joined" not in data:
        return kind
    merged = [f"#{pk} into #{heir}" for pk, heir in data["merged"].items() if heir in family]
    parts = ["Undid a correction." if kind == "correction.undone" else ""]
    if merged and kind not in GROUPING:
        parts.append(f"Merged {', '.join(merged)}.")
    parts += [
        f"{n} report{pluralize(n)} {way}." for n, way in [(joined, "joined"), (left, "left")] if n
    ]
    return " ".join(filter(None, parts)) or "Moved reports of an incident since merged into this."


def _citation(event: Event) -> str:
    version = event.data.get("standard")
    return f" Under version {version} of the standard of harm." if version else ""


def _decisions(data: dict[str, Any], names: dict[str, str]) -> str:
    said = []
    if "severity" in data:
        said.append(f"Set the severity to {_level(data['severity'])}.")
    if "assignee" in data:
        name = names.get(f"user:{data['assignee']}", "a member")
        said.append(f"Assigned it to {name}." if data["assignee"] else "Unassigned it.")
    if data.get("domain"):
        said.append(f"Confirmed the kind of harm: {Domain(data['domain']).label}.")
    elif "domain" in data:
        said.append("Left the kind of harm unconfirmed.")
    if "title" in data:
        said.append("Changed its title.")
    return " ".join(said) or "Triaged."
