"""Correcting a release, changing its models, and saying how it runs each."""

from django import forms

from core import clock
from core.accounts.names import MAX_NAME
from core.errors import Conflict, Refused
from core.web.actions import Action
from core.web.forms import Day, Text
from supplychain.lineage.forms import ModelNames, Remove
from supplychain.models import Modification, Release
from supplychain.registry import corrections, model_changes, releases
from supplychain.registry.releases import MAX_DESCRIPTION, WITHDRAWN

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
        corrections.amend_release(actor=self.actor, release=self.target, **self.cleaned_data)


class CorrectVersion(Action):
    title, button, done = "Correct the version", "Save the version", AGAIN
    explanation = (
        "Only for a version that was entered wrongly. For a new version, record a new release. "
        "The old one stays in the release's public history."
    )
    is_edit = True
    version = forms.CharField(help_text="As your users see it, such as 2.1.")
    reason = Text(label="Why? (optional)", help_text="Everyone can read this.", required=False)

    def prepare(self) -> None:
        self.initial = {"version": self.target.version}

    def perform(self) -> None:
        corrections.amend_release(actor=self.actor, release=self.target, **self.cleaned_data)


class AddModels(Action):
    title, button, done = "Add a model to this release", "Add", "Added."
    explanation = "For a model that it has run all along. If it is new, record a change of model."
    models = ModelNames(label="AI models")

    def perform(self) -> None:
        if self.target.withdrawn_at:
            raise Conflict(WITHDRAWN)
        deployment, version = self.target.deployment, self.target.version
        releases.record_release(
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
        model_changes.change_models(actor=self.actor, release=self.target, **self.cleaned_data)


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
        corrections.amend_release(actor=self.actor, release=self.target, **self.cleaned_data)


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
        corrections.withdraw_release(actor=self.actor, release=self.target, **self.cleaned_data)


ACTIONS: dict[str, type[Action]] = {
    "dates": CorrectDates,
    "version": CorrectVersion,
    "model": AddModels,
    "change": ChangeModels,
    "models": CorrectModels,
    "withdraw": Withdraw,
}


class DescribeUse(Action):
    title, button, done = "Say how the model is run", "Save", "Saved."
    is_edit = True
    explanation = (
        "All of this is public. Describe each change, and leave empty what you did not change."
    )
    host = forms.CharField(
        label="Who serves or hosts it?",
        help_text="Your own organisation, the provider or a cloud.",
        max_length=MAX_NAME,
        required=False,
    )

    def prepare(self) -> None:
        use = self.target
        self.initial = {
            "host": use.host and use.host.name,
            "is_unmodified": use.modifications == [],
            "is_substantial": use.is_substantial,
            "is_offered": use.is_offered,
        }
        for item in use.modifications or ():
            self.initial[item["kind"]] = item["description"]
            self.initial[f"{item['kind']}_alterable"] = item["users_can_alter"]
        for kind, label in Modification.choices:
            self.fields[kind] = Text(
                label=label, rows=2, max_length=MAX_DESCRIPTION, required=False
            )
            self._tick(f"{kind}_alterable", f"Users can alter the {str(label).lower()}")
        self._tick("is_unmodified", "We changed none of these")
        self._tick("is_substantial", "The changes are substantial (fine-tuning always is)")
        self._tick("is_offered", "We offer the model to others")
        hint = "Either of the last two gives you a provider's duties."
        self.fields["is_offered"].help_text = hint

    def _tick(self, name: str, label: str) -> None:
        self.fields[name] = forms.BooleanField(label=label, required=False)

    def perform(self) -> str:
        given, changes = self.cleaned_data, []
        for kind in Modification.values:
            is_alterable = given[f"{kind}_alterable"]
            if given[kind]:
                changes.append(
                    {"kind": kind, "description": given[kind], "users_can_alter": is_alterable}
                )
            elif is_alterable:
                raise Refused("Describe what users can alter.", field=kind)
        if changes and given["is_unmodified"]:
            raise Refused("You have described a change above.", field="is_unmodified")
        releases.describe_use(
            actor=self.actor,
            use=self.target,
            modifications=changes if changes or given["is_unmodified"] else None,
            **{name: given[name] for name in ("host", "is_substantial", "is_offered")},
        )
        return str(self.target.release.get_absolute_url())


OWN_ACTIONS: dict[str, dict[str, type[Action]]] = {
    "lineage": {"remove": Remove},
    "use": {"remove": Remove, "describe": DescribeUse},
}
