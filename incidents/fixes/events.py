"""The events of fixes, and of an incident's changes of state."""

from typing import Any, Self

from core.log.kinds import Data, EventKind, Mail, either
from incidents.choices import Dismissal, Domain, FixKind, Severity
from incidents.models import Corroboration
from incidents.states import State
from supplychain.models import Release


class StateChange(EventKind):
    """A kind of event that can change an incident's state, of which webhooks then hear.

    `state` is the state that it leaves the incident in. If that is None, the event's data says.
    """

    state: State | None

    def __new__(cls, *args: Any, state: State | None = None, **options: Any) -> Self:
        kind = super().__new__(cls, *args, webhook=state is not None, **options)
        kind.state = state
        return kind


def decisions(data: Data) -> str:
    """Tell a triage. The timeline adds `assignee_name` for those who may know it."""
    said = []
    if "severity" in data:
        level = Severity(data["severity"]).label.lower() if data["severity"] else "none"
        said.append(f"Set the severity to {level}.")
    if "assignee" in data:
        name = data.get("assignee_name") or "a member"
        said.append(f"Assigned it to {name}." if data["assignee"] else "Unassigned it.")
    if data.get("domain"):
        said.append(f"Confirmed the kind of harm: {Domain(data['domain']).label}.")
    elif "domain" in data:
        said.append("Left the kind of harm unconfirmed.")
    if "title" in data:
        said.append("Changed its title.")
    return " ".join(said) or "Triaged."


def _verified(data: Data) -> str:
    evidence = {
        "confirmed": "{confirmed} of {asked} reporters confirmed the fix".format(**data),
        "reports_fell": Corroboration.Kind.REPORTS_FELL.label,
        "retest_passed": Corroboration.Kind.RETEST.label,
    }
    return f"Verified: {'; '.join(words for name, words in evidence.items() if data.get(name))}."


def _corroboration(data: Data) -> str:
    return Corroboration.Kind(data["kind"]).label


def _carried_state(data: Data) -> str:
    fix = f", with fix {data['fix']}" if data["fix"] else ""
    return f"It is now “{State(data['state']).label}”{fix}."


def _corrected_plan(data: Data) -> str:
    was = data["was"]
    changes = {
        "kind": f"its kind from {FixKind(was['kind']).label} to {FixKind(data['kind']).label}",
        "due_on": f"its due date from {was['due_on'] or 'none'} to {data['due_on'] or 'none'}",
    }
    said = (changes.get(name, f"its {name}") for name in data["fields"])
    return f"Corrected fix {data['fix']}: {', '.join(said)}."


def _corrected_landing(data: Data) -> str:
    def told(landing: Data) -> str:
        release = Release.objects.filter(pk=landing["release"]).first()
        return landing["landed_at"][:10] + (f" in release {release}" if release else "")

    return f"Corrected the landing of fix {data['fix']}, from {told(data['was'])} to {told(data)}."


CORROBORATION_WITHDRAWN = EventKind(
    "corroboration.withdrawn", lambda data: f"Withdrew the evidence that {_corroboration(data)}."
)

EVIDENCE_OVERRULED = EventKind(
    "evidence.overruled",
    either(
        "overruled",
        "Left report {report} out of the verdict.",
        "Counted report {report} in the verdict again.",
    ),
    by_operator=True,
)
EVIDENCE_WEIGHED = EventKind(
    "evidence.weighed", "Weighed its reports again, by the dates of the fix and the releases."
)

FIX_ACCEPTED = StateChange(
    "fix.accepted", "Said that fix {fix} also covers the reports that joined."
)
FIX_ANSWERED = EventKind(
    "fix.answered", either("worked", "Said that the fix worked.", "Said that it is not fixed.")
)
FIX_BACKPORTED = EventKind("fix.backported", "Shipped fix {fix} in an older version too.")
FIX_CORRECTED = EventKind("fix.corrected", _corrected_plan)
FIX_CORROBORATED = EventKind(
    "fix.corroborated", lambda data: f"Evidence for the fix: {_corroboration(data)}."
)
FIX_LANDED = StateChange(
    "fix.landed",
    "Landed fix {fix}.",
    mail=Mail("incident", "incidents/fixes/mail/fix_question.txt"),
    state=State.FIX_LANDED,
)
FIX_LANDING_CORRECTED = EventKind("fix.landing_corrected", _corrected_landing)
FIX_RECORDED = StateChange(
    "fix.recorded",
    lambda data: f"Recorded fix {data['fix']}: {FixKind(data['kind']).label}.",
    mail=Mail("incident"),
    state=State.FIX_PLANNED,
)
FIX_REDATED = EventKind(
    "fix.redated", "Moved the landing of fix {fix}, since its release was corrected."
)
FIX_ROLLED_BACK = StateChange(
    "fix.rolled_back", "Rolled back fix {fix}.", mail=Mail("incident"), state=State.FIX_PLANNED
)
FIX_WITHDRAWN = EventKind(
    "fix.withdrawn", "Withdrew fix {fix}, as recorded by mistake.", mail=Mail("incident")
)

INCIDENT_DISMISSED = StateChange(
    "incident.dismissed",
    lambda data: f"Dismissed: {Dismissal(data['reason']).label}.",
    mail=Mail("incident"),
    state=State.DISMISSED,
)
INCIDENT_DISPUTED = StateChange(
    "incident.disputed", "Disputed: a reporter says that it is not fixed.", state=State.DISPUTED
)
INCIDENT_FIX_LANDED = StateChange(
    "incident.fix_landed", "Waiting for evidence on the fix again.", state=State.FIX_LANDED
)
INCIDENT_FIX_PLANNED = StateChange(
    "incident.fix_planned", "Its fix is planned again.", state=State.FIX_PLANNED
)
INCIDENT_REGRESSED = StateChange(
    "incident.regressed",
    "Regressed: harm occurred after the fix landed.",
    mail=Mail("incident"),
    state=State.REGRESSED,
)
INCIDENT_REOPENED = StateChange("incident.reopened", "Reopened.", state=State.TRIAGED)
INCIDENT_STATE_CARRIED = StateChange("incident.state_carried", _carried_state)
INCIDENT_TRIAGED = StateChange("incident.triaged", decisions, state=State.TRIAGED)
INCIDENT_UNVERIFIED = StateChange(
    "incident.unverified", "Unverified: no evidence in eight weeks.", state=State.UNVERIFIED
)
INCIDENT_VERIFIED = StateChange(
    "incident.verified", _verified, mail=Mail("incident"), state=State.VERIFIED
)

RECURRENCE_JUDGED = EventKind(
    "recurrence.judged",
    either(
        "recurred",
        "Judged report {report} to be a recurrence.",
        "Judged report {report} not to be a recurrence.",
    ),
)

# The event that is named after each state. No event makes an incident new.
BY_STATE: dict[str, EventKind] = {
    State.TRIAGED: INCIDENT_TRIAGED,
    State.FIX_PLANNED: INCIDENT_FIX_PLANNED,
    State.FIX_LANDED: INCIDENT_FIX_LANDED,
    State.VERIFIED: INCIDENT_VERIFIED,
    State.UNVERIFIED: INCIDENT_UNVERIFIED,
    State.DISPUTED: INCIDENT_DISPUTED,
    State.REGRESSED: INCIDENT_REGRESSED,
    State.DISMISSED: INCIDENT_DISMISSED,
}
FAILURES = (INCIDENT_DISPUTED, INCIDENT_REGRESSED)
