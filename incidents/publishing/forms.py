"""Publishing an incident, and answering it in public."""

from django import forms

from core.web.actions import Action
from core.web.forms import Text
from incidents.publishing import services


class Publish(Action):
    title, button, done = "Publish", "Publish it", "Published."
    explanation = "Anyone can read this, with the incident's state and count. Use your own words."
    field_for = {"title": "heading"}
    heading = forms.CharField(label="Public title")
    summary = Text(label="Public summary", rows=5)

    def prepare(self) -> None:
        if public := self.target.publication:
            self.initial = {"heading": public.title, "summary": public.summary}

    def perform(self) -> None:
        title, summary = self.cleaned_data["heading"], self.cleaned_data["summary"]
        services.publish(actor=self.actor, incident=self.target, title=title, summary=summary)


class Unpublish(Action):
    title = button = "Unpublish"
    explanation = "The public page goes. The log keeps that it was there."
    is_grave = True

    def perform(self) -> None:
        services.unpublish(actor=self.actor, incident=self.target)


class AnswerPublicly(Action):
    title, button, done = "Answer in public", "Publish the answer", "Your answer is public."
    is_edit = True
    answer = Text(label="The deployer's answer", rows=5)
    answered_by = forms.CharField(label="Who answers", help_text="A name or a role. It is public.")

    def prepare(self) -> None:
        public = self.target.publication
        name = self.actor.user.name if self.actor.user else ""
        self.initial = {"answer": public and public.answer, "answered_by": name}

    def perform(self) -> None:
        services.answer_publicly(actor=self.actor, incident=self.target, **self.cleaned_data)
