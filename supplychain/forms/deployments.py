"""Describing a deployment, and recording and correcting its releases."""

from django import forms

from core import clock
from core.errors import Conflict
from core.web.actions import Action
from core.web.forms import Day, Text
from supplychain import services
from supplychain.attribution import release_named
from supplychain.forms.links import ModelNames
from supplychain.models import Deployment, Sector

UNSTATED = [("", "Not stated")]


class Profile(Action):
    name = forms.CharField(label="Name", help_text="As people know it.", max_length=200)
    description = Text(
        label="What it does", help_text="Up to 300 characters.", max_length=300, required=False
    )
    sector = forms.ChoiceField(choices=UNSTATED + Sector.choices, required=False)
    stage = forms.ChoiceField(choices=UNSTATED + Deployment.Stage.choices, required=False)


class Describe(Profile):
    title, button, done = "Describe the product", "Save", "Saved."

    def prepare(self) -> None:
        self.initial = {name: getattr(self.target, name) for name in self.fields}

    def perform(self) -> None:
        services.describe_deployment(actor=self.actor, deployment=self.target, **self.cleaned_data)


class RecordRelease(Action):
    title, button = "Record a release", "Record the release"
    done = "Recorded. Check below who serves each model, and what was changed."
    version = forms.CharField(help_text="As your users see it, such as 2.1.", max_length=100)
    starts_on = Day(
        label="First day", help_text="Leave it empty if it has always been live.", required=False
    )
    models = ModelNames(label="The AI models that it runs on", required=False)

    def prepare(self) -> None:
        last = self.target.releases.last()
        names = "\n".join(model.name for model in last.ai_models.all()) if last else ""
        self.initial = {"starts_on": last and clock.today(), "models": names}

    def perform(self) -> str:
        if release_named(self.target.releases.all(), self.cleaned_data["version"]):
            raise Conflict("That version is recorded already.", field="version")
        made = services.record_release(
            actor=self.actor, deployment=self.target, **self.cleaned_data
        )
        return made.get_absolute_url()


class CorrectDates(Action):
    title, button = "Correct the dates", "Save the dates"
    done = "Saved. The product's reports are being attributed again."
    explanation = (
        "Reports are then attributed to releases again, which can change whether a fix held. "
        "The old dates stay in the release's public history."
    )
    starts_on = Day(label="First day", help_text="Empty: since before any report.", required=False)
    ends_on = Day(label="Last day", help_text="Empty: until a later release.", required=False)

    def prepare(self) -> None:
        self.initial = {name: getattr(self.target, name) for name in self.fields}

    def perform(self) -> None:
        services.correct_release(actor=self.actor, release=self.target, **self.cleaned_data)


class AddModels(Action):
    title, button, done = "Add a model to this release", "Add", "Added."
    explanation = "This corrects the record. If the product has changed, record a new release."
    models = ModelNames(label="AI models")

    def perform(self) -> None:
        deployment, version = self.target.deployment, self.target.version
        services.record_release(
            actor=self.actor, deployment=deployment, version=version, **self.cleaned_data
        )


ACTIONS: dict[str, type[Action]] = {"describe": Describe, "release": RecordRelease}
RELEASE_ACTIONS: dict[str, type[Action]] = {"dates": CorrectDates, "model": AddModels}
