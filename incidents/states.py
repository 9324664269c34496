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
    State.TRIAGED: frozenset({State.NEW, State.DISMISSED}),
    State.FIX_PLANNED: OPEN | LANDED,
    State.FIX_LANDED: LANDED | {State.FIX_PLANNED},
    State.VERIFIED: LANDED,
    State.UNVERIFIED: LANDED,
    State.DISPUTED: LANDED,
    State.REGRESSED: LANDED,
    State.DISMISSED: OPEN - FAILED,  # a dismissal must not bury a dissent
}


def check(current: str, wanted: State) -> State:
    if current not in TRANSITIONS[wanted]:
        now, then = State(current).label, wanted.label
        raise Conflict(f"An incident that is “{now}” cannot become “{then}”.")
    return wanted
