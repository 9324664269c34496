"""Describing a deployment, and recording its releases."""

from django import forms

from core import clock
from core.errors import Conflict
from core.web.actions import Action
from core.web.forms import Day, Text
from supplychain.lineage.forms import ModelNames
from supplychain.models import Deployment, Sector
from supplychain.registry import deployments, releases
from supplychain.registry.deployments import MAX_DESCRIPTION, MAX_NAME
from supplychain.versions import release_named

UNSTATED = [("", "Not stated")]


class Profile(Action):
    name = forms.CharField(label="Name", help_text="As people know it.", max_length=MAX_NAME)
    description = Text(
        label="What it does",
        help_text=f"Up to {MAX_DESCRIPTION} characters.",
        max_length=MAX_DESCRIPTION,
        required=False,
    )
    sector = forms.ChoiceField(choices=UNSTATED + Sector.choices, required=False)
    stage = forms.ChoiceField(choices=UNSTATED + Deployment.Stage.choices, required=False)


class Describe(Profile):
    title, button, done = "Describe the product", "Save", "Saved."
    is_edit = True

    def prepare(self) -> None:
        self.initial = {name: getattr(self.target, name) for name in self.fields}

    def perform(self) -> None:
        deployments.describe_deployment(
            actor=self.actor, deployment=self.target, **self.cleaned_data
        )


class RecordRelease(Action):
    title, button = "Record a release", "Record the release"
    done = "Recorded. Check below who serves each model, and what was changed."
    version = forms.CharField(help_text="As your users see it, such as 2.1.")
    starts_on = Day(
        label="First day", help_text="Leave it empty if it has always been live.", required=False
    )
    models = ModelNames(label="The AI models that it runs on", required=False)

    def prepare(self) -> None:
        last = self.target.releases.last()
        names = "\n".join(model.name for model in last.current_models) if last else ""
        self.initial = {"starts_on": last and clock.today(), "models": names}

    def perform(self) -> str:
        if release_named(self.target.releases.all(), self.cleaned_data["version"]):
            raise Conflict("That version is recorded already.", field="version")
        made = releases.record_release(
            actor=self.actor, deployment=self.target, **self.cleaned_data
        )
        return made.get_absolute_url()


ACTIONS: dict[str, type[Action]] = {"describe": Describe, "release": RecordRelease}
