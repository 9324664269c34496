"""Answering a signal."""

from core.web.actions import Action
from core.web.forms import Text
from monitoring.models.signals import Signal
from monitoring.signals.services import answer_signal

READERS = "Everyone who can see the signal can read this, auditors too."


class Acknowledge(Action):
    title = button = "Acknowledge"
    done = "Acknowledged."
    state = Signal.State.ACKNOWLEDGED
    reason = Text(label="What will you do? (optional)", help_text=READERS, required=False, rows=2)

    def perform(self) -> None:
        answer_signal(actor=self.actor, signal=self.target, state=self.state, **self.cleaned_data)


class Dismiss(Acknowledge):
    title = button = "Dismiss"
    done = "Dismissed."
    state = Signal.State.DISMISSED
    reason = Text(label="Why does it need no action?", help_text=READERS, rows=2)


ACTIONS: dict[str, type[Action]] = {"acknowledge": Acknowledge, "dismiss": Dismiss}
