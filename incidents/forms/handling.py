"""What a trust team, or the operator, can do to one report."""

from django import forms
from django.db import transaction
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from core.errors import Refused
from core.web.actions import Action
from core.web.forms import Options, Text, YesOrNo
from incidents.choices import RemedyKind
from incidents.decisions.contests import rule_on_contest
from incidents.forms.incident import Number, incident_numbered
from incidents.forms.report import place_label
from incidents.routing import names
from incidents.selectors import queues, readings
from incidents.services import corrections, dialogue, routing
from supplychain import selectors as registry
from supplychain.models import Deployment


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


class Product(forms.ModelChoiceField):  # type: ignore[type-arg]
    """Two companies' products may have one name, so each is listed with who runs it."""

    def label_from_instance(self, obj: Deployment) -> str:
        return place_label(obj)


class Route(Action):
    title, button, done = "Route this report", "Route it", "Routed. It is being grouped."
    deployment = Product(
        registry.deployments(), label="Product", empty_label="A new one", required=False
    )
    name = forms.CharField(
        label="Name of the new product",
        help_text="Anyone can read it. Give the name alone, and nothing about the reporter.",
        required=False,
        max_length=200,
    )
    deployer = forms.CharField(label="Who runs it", required=False, max_length=200)

    def prepare(self) -> None:
        report, reading = self.target, readings.read(self.actor, self.target)
        said = [reading.text, *(item.text for item in reading.messages if item.from_reporter)]
        self.explanation = " ".join(f"“{Truncator(text).chars(500)}”" for text in said)
        if report.deployment:
            self.explanation += (
                " Another company will not see the replies, remedies, messages and files added "
                f"while {report.deployment.deployer} had it."
            )
        elif where := reading.product:
            places = registry.places_like(where)
            if isinstance(named := registry.place_named(places), Deployment):
                self.initial = {"deployment": named}
            like = [place_label(place) for place, _ in places if isinstance(place, Deployment)]
            hint = f" Named alike: {', '.join(like)}." if like else ""
            self.fields["deployment"].help_text = format_html(
                "The reporter wrote “<bdi>{}</bdi>”.{}", where, hint
            )

    @transaction.atomic
    def perform(self) -> str:
        self.actor.require_operator()
        deployment, name, deployer = (
            self.cleaned_data[f] for f in ("deployment", "name", "deployer")
        )
        if (name or deployer) if deployment else not (name and deployer):
            raise Refused("Either choose a product, or name a new one and who runs it.")
        deployment = deployment or names.product_for(
            actor=self.actor, report=self.target, name=name, deployer=deployer
        )
        routing.route_report(actor=self.actor, report=self.target, deployment=deployment)
        return reverse("inbox")


class CheckRouting(Action):
    title, button, done = "Check the product", "It is right now", "Checked."
    name = forms.CharField(
        label="The product's public name",
        help_text="A new name also gives it a new slug, so links to the old one stop working.",
        required=False,
        max_length=200,
    )

    def prepare(self) -> None:
        if doubt := self.target.routing_doubts.first():
            self.explanation = f"{doubt.deployment}: {doubt.get_reason_display()}"
            self.initial = {"name": doubt.deployment.name}
            if doubt.reason == doubt.Reason.MISFILED:
                self.explanation += " If so, go back and route it elsewhere."
                del self.fields["name"]

    def perform(self) -> str:
        names.settle_doubt(actor=self.actor, report=self.target, name=self.cleaned_data.get("name"))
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
    ruling = Text(
        label="Why?",
        help_text="The reporter reads this. It settles everyone's contest of this dismissal, and "
        "the others read it masked.",
    )

    def perform(self) -> str:
        self.actor.require_operator()
        given = self.cleaned_data
        open_ones = queues.contests(self.actor).filter(report=self.target, pk=given["contest"])
        if not (contest := open_ones.first()):
            raise Refused("This contest has been ruled on, or is not this report's.")
        rule_on_contest(actor=self.actor, **given | {"contest": contest})
        return reverse("inbox")


ACTIONS: dict[str, type[Action]] = {
    "reply": Reply,
    "remedy": RecordRemedy,
    "move": Move,
    "link": Link,
    "unlink": Unlink,
    "route": Route,
    "check": CheckRouting,
    "quarantine": Quarantine,
    "release": Release,
    "rule": Rule,
}
