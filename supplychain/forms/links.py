"""Asserting links, speaking on them, and saying how a release runs a model."""

from typing import Any

from django import forms

from core.errors import Refused
from core.web.actions import Action
from core.web.forms import Options, Text
from supplychain import services
from supplychain.imports.naming import hub_id
from supplychain.models import Lineage, Modification
from supplychain.services.ai_models import checked_name
from supplychain.services.releases import MAX_DESCRIPTION


class ModelNames(Text):
    def __init__(self, **kwargs: Any) -> None:
        hint = "One on each line, as provider/name or a Hugging Face address."
        super().__init__(help_text=hint, max_length=5000, **kwargs)

    def clean(self, value: Any) -> list[str]:
        lines = filter(str.strip, super().clean(value).splitlines())
        try:
            return [checked_name(hub_id(line) or line) for line in lines]
        except Refused as error:
            raise forms.ValidationError(str(error)) from None


class Parents(Action):
    parents = ModelNames(label="The models that it derives from")
    relation = Options(
        label="It is their",
        choices=[(value, label.capitalize()) for value, label in Lineage.Relation.choices],
        initial=Lineage.Relation.FINETUNE,
    )

    def links(self) -> list[tuple[str, str]]:
        return [(name, self.cleaned_data["relation"]) for name in self.cleaned_data["parents"]]


class AddParents(Parents):
    title, button, done = "Add to the lineage", "Save", "Saved."
    explanation = "To change how it derives from a model, name that model again."

    def perform(self) -> None:
        services.add_model(actor=self.actor, name=self.target.name, parents=self.links())


class Confirm(Action):
    title, button, done = "Confirm the link", "Confirm", "Confirmed."
    explanation = "If you have disputed it, this lifts your dispute."
    reason = Text(label="A note (optional)", help_text="Everyone can read it.", required=False)

    def perform(self) -> None:
        services.confirm_link(actor=self.actor, link=self.target, **self.cleaned_data)


class Dispute(Action):
    title, button, done = "Dispute the link", "Dispute", "Disputed. The other side is told."
    explanation = "The link is marked as disputed. Harm is still traced along it."
    reason = Text(label="What is wrong with it?", help_text="Everyone can read this.")

    def perform(self) -> None:
        services.dispute_link(actor=self.actor, link=self.target, **self.cleaned_data)


class Remove(Action):
    title, button, done = "Remove the link", "Remove", "Removed. The other side is told."
    explanation = "Only for a link that was never true. Its removal stays in the public history."
    is_grave = True
    reason = Text(label="Why?", help_text="Everyone can read this.")

    def perform(self) -> str:
        services.remove_link(actor=self.actor, link=self.target, **self.cleaned_data)
        return str(self.target.subject.get_absolute_url())


class DescribeUse(Action):
    title, button, done = "Say how the model is run", "Save", "Saved."
    is_edit = True
    explanation = (
        "All of this is public. Describe each change, and leave empty what you did not change."
    )
    host = forms.CharField(
        label="Who serves or hosts it?",
        help_text="Your own organisation, the provider or a cloud.",
        max_length=200,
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
        self.fields[
            "is_offered"
        ].help_text = "Either of the last two gives you a provider's duties."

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
        services.describe_use(
            actor=self.actor,
            use=self.target,
            modifications=changes if changes or given["is_unmodified"] else None,
            **{name: given[name] for name in ("host", "is_substantial", "is_offered")},
        )
        return str(self.target.release.get_absolute_url())


MODEL_ACTIONS: dict[str, type[Action]] = {"lineage": AddParents}
STANCES: dict[str, type[Action]] = {"confirm": Confirm, "dispute": Dispute}
OWN_ACTIONS: dict[str, dict[str, type[Action]]] = {
    "lineage": {"remove": Remove},
    "use": {"remove": Remove, "describe": DescribeUse},
}
