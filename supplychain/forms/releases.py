"""Correcting a release, and changing its models."""

from django import forms

from core import clock
from core.errors import Conflict
from core.web.actions import Action
from core.web.forms import Day, Text
from supplychain import services
from supplychain.forms.links import ModelNames
from supplychain.models import Release
from supplychain.services.releases import WITHDRAWN

AGAIN = "Saved. The product's reports are being attributed again."


def _lines(release: Release) -> str:
    return "\n".join(model.name for model in release.current_models)


class CorrectDates(Action):
    title, button, done = "Correct the dates", "Save the dates", AGAIN
    explanation = (
        "Reports are then attributed to releases again, which can change whether a fix held. "
        "The old dates stay in the release's public history."
    )
    is_edit = True
    starts_on = Day(label="First day", help_text="Empty: since before any report.", required=False)
    ends_on = Day(label="Last day", help_text="Empty: until a later release.", required=False)
    model_changed_on = Day(label="The day of its latest change of model", required=False)

    def prepare(self) -> None:
        self.initial = {name: getattr(self.target, name) for name in self.fields}
        if not self.target.model_changed_on:
            del self.fields["model_changed_on"], self.initial["model_changed_on"]

    def perform(self) -> None:
        services.amend_release(actor=self.actor, release=self.target, **self.cleaned_data)


class CorrectVersion(Action):
    title, button, done = "Correct the version", "Save the version", AGAIN
    explanation = (
        "Only for a version that was entered wrongly. For a new version, record a new release. "
        "The old one stays in the release's public history."
    )
    is_edit = True
    version = forms.CharField(help_text="As your users see it, such as 2.1.", max_length=100)
    reason = Text(label="Why? (optional)", help_text="Everyone can read this.", required=False)

    def prepare(self) -> None:
        self.initial = {"version": self.target.version}

    def perform(self) -> None:
        services.amend_release(actor=self.actor, release=self.target, **self.cleaned_data)


class AddModels(Action):
    title, button, done = "Add a model to this release", "Add", "Added."
    explanation = "For a model that it has run all along. If it is new, record a change of model."
    models = ModelNames(label="AI models")

    def perform(self) -> None:
        if self.target.withdrawn_at:
            raise Conflict(WITHDRAWN)
        deployment, version = self.target.deployment, self.target.version
        services.record_release(
            actor=self.actor, deployment=deployment, version=version, **self.cleaned_data
        )


class ChangeModels(Action):
    title, button, done = "Record a change of model", "Record the change", AGAIN
    explanation = "Harm before that day still traces to the models that ran then."
    models = ModelNames(label="All the AI models that it runs from that day")
    since = Day(label="First day on these models")

    def prepare(self) -> None:
        self.initial = {"models": _lines(self.target), "since": clock.today()}

    def perform(self) -> None:
        services.change_models(actor=self.actor, release=self.target, **self.cleaned_data)


class CorrectModels(Action):
    title, button, done = "Correct the models", "Save the models", AGAIN
    explanation = (
        "Only for models that were entered wrongly. All its reports then trace to these, and any "
        "change of model is undone. The old ones stay in its public history, and their providers "
        "are told."
    )
    is_edit = True
    models = ModelNames(label="The AI models that it has run all along", required=False)
    reason = Text(label="Why?", help_text="Everyone can read this.")

    def prepare(self) -> None:
        self.initial = {"models": _lines(self.target)}

    def perform(self) -> None:
        services.amend_release(actor=self.actor, release=self.target, **self.cleaned_data)


class Withdraw(Action):
    title, button = "Withdraw the release", "Withdraw"
    done = "Withdrawn. The product's reports are being attributed again."
    explanation = (
        "Only for a release that never was. If it was rolled back, give it a last day. Its reports "
        "and incidents stay, and this page will say why it was withdrawn."
    )
    is_grave = True
    reason = Text(label="Why?", help_text="Everyone can read this.")

    def perform(self) -> None:
        services.withdraw_release(actor=self.actor, release=self.target, **self.cleaned_data)


ACTIONS: dict[str, type[Action]] = {
    "dates": CorrectDates,
    "version": CorrectVersion,
    "model": AddModels,
    "change": ChangeModels,
    "models": CorrectModels,
    "withdraw": Withdraw,
}
