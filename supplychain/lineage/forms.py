"""Adding to a model's lineage, and confirming, disputing or removing a link."""

from typing import Any

from django import forms

from core.errors import Refused
from core.web.actions import Action
from core.web.forms import Options, Text
from supplychain.lineage import ai_models, services
from supplychain.lineage.ai_models import checked_name
from supplychain.model_names import hub_id
from supplychain.models import Lineage


class ModelNames(Text):
    def __init__(self, **kwargs: Any) -> None:
        hint = "One on each line, as provider/name or a Hugging Face address."
        super().__init__(help_text=hint, max_length=ai_models.MAX_NAMES_TEXT, **kwargs)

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
        ai_models.add_model(actor=self.actor, name=self.target.name, parents=self.links())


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


MODEL_ACTIONS: dict[str, type[Action]] = {"lineage": AddParents}
STANCES: dict[str, type[Action]] = {"confirm": Confirm, "dispute": Dispute}
