"""What a trust team, or the operator, can do to one report."""

from django import forms
from django.db import transaction
from django.urls import reverse
from django.utils.text import Truncator, slugify

from core.accounts.services import ensure_organisation
from core.errors import Refused
from core.web.actions import Action
from core.web.forms import Options, Text, YesOrNo
from incidents.choices import RemedyKind
from incidents.forms.incident import Number, incident_numbered
from incidents.selectors import queues, readings
from incidents.services import corrections, dialogue, routing
from supplychain import selectors as registry
from supplychain.models import Deployment
from supplychain.services import add_deployment


class Reply(Action):
    title, button, done = "Reply to this reporter", "Send the reply", "Sent."
    text = Text(label="Your reply", help_text="They read it with their receipt.")

    def perform(self) -> None:
        dialogue.reply(actor=self.actor, report=self.target, **self.cleaned_data)


class RecordRemedy(Action):
    title, button, done = "Record a remedy", "Record the remedy", "Remedy recorded."
    explanation = "What was done for this person. A fix to the product is recorded on the incident."
    kind = Options(label="Kind of remedy", choices=RemedyKind)
    description = Text(label="What was done?", help_text="The reporter reads this.")

    def perform(self) -> None:
        dialogue.record_remedy(actor=self.actor, report=self.target, **self.cleaned_data)


class Move(Action):
    title, button, done = "Move this report", "Move it", "Moved. You can undo that here."
    incident = Number(
        label="Number of the incident to move it to",
        help_text="Empty: give it an incident of its own.",
        required=False,
    )

    def perform(self) -> str:
        ids, deployment = [self.target.pk], self.target.deployment
        if deployment is None:
            raise Refused("Route this report to a deployment first.")
        if self.cleaned_data["incident"]:
            done = corrections.pull_in(
                actor=self.actor, target=incident_numbered(self), report_ids=ids
            )
        else:
            done = corrections.split(actor=self.actor, deployment=deployment, report_ids=ids)
        return done.target.get_absolute_url()


class Link(Action):
    title, button = "Link to a second incident", "Link it"
    explanation = "For a report that describes two problems. It still counts once, where it is."
    incident = Number(label="Number of the second incident")
    is_linked = True

    def perform(self) -> None:
        corrections.link_report(
            actor=self.actor,
            report=self.target,
            incident=incident_numbered(self),
            is_linked=self.is_linked,
        )


class Unlink(Link):
    title = button = "Remove the link"
    explanation = ""
    is_linked = False


class Route(Action):
    title, button, done = "Route this report", "Route it", "Routed. It is being grouped."
    deployment = forms.ModelChoiceField(
        registry.deployments(), label="Deployment", empty_label="A new one", required=False
    )
    name = forms.CharField(label="Name of the new product", required=False, max_length=200)
    deployer = forms.CharField(label="Who runs it", required=False, max_length=200)

    def prepare(self) -> None:
        report, reading = self.target, readings.read(self.actor, self.target)
        said = [
            reading.text,
            *(message.text for message in reading.messages if message.from_reporter),
        ]
        self.explanation = " ".join(f"“{Truncator(text).chars(500)}”" for text in said)
        likely = [p for p, _ in registry.places_like(report.product) if isinstance(p, Deployment)]
        self.initial = {"deployment": likely[0]} if likely else {"name": report.product}

    @transaction.atomic
    def perform(self) -> str:
        self.actor.require_operator()
        given = self.cleaned_data
        if bool(given["deployment"]) == bool(given["name"] and given["deployer"]):
            raise Refused("Either choose a deployment, or name a new product and who runs it.")
        deployment = given["deployment"] or add_deployment(
            actor=self.actor,
            slug=slugify(given["name"])[:80] or f"product-{self.target.pk}",
            name=given["name"],
            deployer=ensure_organisation(actor=self.actor, name=given["deployer"]),
        )
        routing.route_report(actor=self.actor, report=self.target, deployment=deployment)
        return reverse("inbox")


class Quarantine(Action):
    title, button, done = "Put in quarantine", "Quarantine it", "In quarantine."
    explanation = (
        "It leaves its incident and the counts. Its reporter is told, and it can be released."
    )
    is_held = True

    def perform(self) -> None:
        routing.set_quarantine(actor=self.actor, report=self.target, is_held=self.is_held)


class Release(Quarantine):
    title, button, done = "Release from quarantine", "Release it", "Released."
    explanation = ""
    is_held = False


class Rule(Action):
    title, button, done = "Rule on a contested dismissal", "Give the ruling", "Ruled."
    contest = Number(widget=forms.HiddenInput)
    upheld = YesOrNo(
        label="Who is right?", yes="The reporter: reopen it", no="The dismissal stands"
    )
    ruling = Text(label="Why?", help_text="The reporter reads this.")

    def perform(self) -> str:
        self.actor.require_operator()
        given = self.cleaned_data
        open_ones = queues.contests(self.actor).filter(report=self.target, pk=given["contest"])
        if not (contest := open_ones.first()):
            raise Refused("This report has no such contest.")
        dialogue.rule_on_contest(actor=self.actor, **given | {"contest": contest})
        return reverse("inbox")


ACTIONS: dict[str, type[Action]] = {
    "reply": Reply,
    "remedy": RecordRemedy,
    "move": Move,
    "link": Link,
    "unlink": Unlink,
    "route": Route,
    "quarantine": Quarantine,
    "release": Release,
    "rule": Rule,
}
