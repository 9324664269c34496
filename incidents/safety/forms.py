"""The forms of the safety list."""

from typing import Any

from django import forms

from core.web.actions import Action
from incidents.choices import Flag
from incidents.models import SafetyEntry
from incidents.safety import selectors, services


class Add(Action):
    title, button = "Put on the safety list", "Put it on the list"
    explanation = "It goes to the top of the list, and the team is told at once."
    done = "It is on the safety list."

    flag = forms.ChoiceField(
        label="Why may it be urgent?",
        choices=[*Flag.choices, ("", "Another reason")],
        required=False,
        widget=forms.RadioSelect,
    )

    def perform(self) -> None:
        services.add_report(actor=self.actor, report=self.target, **self.cleaned_data)


class Judge(Action):
    title, button = "Is anyone in danger?", "Save"
    explanation = "Auditors see the answer. The reporter sees a “no danger”, and can contest it."

    verdict = forms.ChoiceField(
        label="Your judgement", choices=SafetyEntry.Verdict, widget=forms.RadioSelect
    )

    def prepare(self) -> None:
        self.fields["verdict"].initial = self.target.verdict

    def premise(self) -> object:
        return self.target.last_detail

    def perform(self) -> None:
        services.judge(actor=self.actor, entry=self.target, **self.cleaned_data)


class Own(Action):
    title, button, done = "Who owns this danger?", "Save the owner", "The owner is saved."

    owner: Any = forms.ModelChoiceField(None, label="Owner", empty_label=None)

    def prepare(self) -> None:
        owners: Any = self.fields["owner"]
        owners.queryset = selectors.possible_owners(self.target)
        owners.initial = self.target.owner_id

    def perform(self) -> None:
        services.set_owner(actor=self.actor, entry=self.target, **self.cleaned_data)


ACTIONS: dict[str, type[Action]] = {"judge": Judge, "owner": Own}
