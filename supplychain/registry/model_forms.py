"""Correcting and withdrawing an AI model."""

from django import forms

from core.web.actions import Action
from core.web.forms import Text
from supplychain.registry import corrections


class Rename(Action):
    title, button, done = "Correct the name", "Save the name", "Saved."
    explanation = (
        "Only for a name that was entered wrongly. For a new version, add a model. The old name "
        "stays in its public history, and still leads to it."
    )
    is_edit = True
    name = forms.CharField(help_text="As provider/name.")
    reason = Text(label="Why? (optional)", help_text="Everyone can read this.", required=False)

    def prepare(self) -> None:
        self.initial = {"name": self.target.name}

    def perform(self) -> None:
        corrections.rename_model(actor=self.actor, model=self.target, **self.cleaned_data)


class Withdraw(Action):
    title, button, done = "Withdraw the model", "Withdraw", "Withdrawn."
    explanation = (
        "Only for a model that was recorded by mistake, and that no release or report rests on. It "
        "leaves the lists, and its page will say why."
    )
    is_grave = True
    reason = Text(label="Why?", help_text="Everyone can read this.")

    def perform(self) -> None:
        corrections.withdraw_model(actor=self.actor, model=self.target, **self.cleaned_data)


ACTIONS: dict[str, type[Action]] = {"name": Rename, "withdraw": Withdraw}
