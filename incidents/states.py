"""An incident's states, and the one table of how it may pass between them."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from core.errors import Conflict


class State(models.TextChoices):
    NEW = "new", _("New")
    TRIAGED = "triaged", _("Triaged")
    FIX_PLANNED = "fix_planned", _("Fix planned")
    FIX_LANDED = "fix_landed", _("Fix landed")
    VERIFIED = "verified", _("Verified")
    UNVERIFIED = "unverified", _("Unverified")
    DISPUTED = "disputed", _("Disputed")
    REGRESSED = "regressed", _("Regressed")
    DISMISSED = "dismissed", _("Dismissed")


FAILED = frozenset({State.DISPUTED, State.REGRESSED})
OPEN = FAILED | {State.NEW, State.TRIAGED, State.FIX_PLANNED}  # the deployer owes something
LANDED = FAILED | {State.FIX_LANDED, State.VERIFIED, State.UNVERIFIED}

# For each state, the states from which it can be reached.
TRANSITIONS: dict[str, frozenset[State]] = {
    State.NEW: frozenset(),
    # From a fix that has not failed: when it is withdrawn, or an open incident is merged in.
    State.TRIAGED: (LANDED - FAILED) | {State.NEW, State.DISMISSED, State.FIX_PLANNED},
    State.FIX_PLANNED: OPEN | LANDED,
    State.FIX_LANDED: LANDED | {State.FIX_PLANNED, State.TRIAGED},
    State.VERIFIED: LANDED,
    State.UNVERIFIED: LANDED,
    State.DISPUTED: LANDED | {State.TRIAGED},
    State.REGRESSED: LANDED | {State.TRIAGED},
    State.DISMISSED: OPEN - FAILED,  # a dismissal must not bury a dissent
}


def check(current: str, wanted: State) -> State:
    if current not in TRANSITIONS[wanted]:
        now, then = State(current).label, wanted.label
        raise Conflict(f"An incident that is “{now}” cannot become “{then}”.")
    return wanted


def take_over(current: str, wanted: str) -> State:
    """Reach the state of an incident with a fix, by the steps of recording and landing that fix."""
    if current == State.DISMISSED:
        current = check(current, State.TRIAGED)
    current = check(current, State.FIX_PLANNED)
    if wanted in LANDED:
        current = check(current, State.FIX_LANDED)
    return check(current, State(wanted))
