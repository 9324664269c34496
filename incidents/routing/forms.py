"""What the operator does to send a report to its product, or to quarantine."""

from django import forms
from django.db import transaction
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from core.accounts.names import MAX_NAME
from core.errors import Refused
from core.web.actions import Action
from incidents.reports import visible
from incidents.routing import names, services
from incidents.routing.names import place_label
from supplychain.models import Deployment
from supplychain.registry import deployments
from supplychain.registry import places as registry
from supplychain.registry import selectors as registry_selectors


class Product(forms.ModelChoiceField):
    """Two companies' products may have one name, so each is listed with who runs it."""

    def label_from_instance(self, obj: Deployment) -> str:
        return place_label(obj)


class Route(Action):
    title, button, done = "Route this report", "Route it", "Routed. It is being grouped."
    deployment = Product(
        registry_selectors.deployments(), label="Product", empty_label="A new one", required=False
    )
    name = forms.CharField(
        label="Name of the new product",
        help_text="Anyone can read it. Give the name alone, and nothing about the reporter.",
        required=False,
        max_length=deployments.MAX_NAME,
    )
    deployer = forms.CharField(label="Who runs it", required=False, max_length=MAX_NAME)

    def prepare(self) -> None:
        report, visible_report = self.target, visible.read(self.actor, self.target)
        said = [
            visible_report.text,
            *(item.text for item in visible_report.messages if item.from_reporter),
        ]
        self.explanation = " ".join(f"“{Truncator(text).chars(500)}”" for text in said)
        if report.deployment:
            self.explanation += (
                " Another company will not see the replies, remedies, messages and files added "
                f"while {report.deployment.deployer} had it."
            )
        elif where := visible_report.product:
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
        services.route_report(actor=self.actor, report=self.target, deployment=deployment)
        return reverse("inbox")


class CheckRouting(Action):
    title, button, done = "Check the product", "It is right now", "Checked."
    name = forms.CharField(
        label="The product's public name",
        help_text="A new name also gives it a new slug, so links to the old one stop working.",
        required=False,
        max_length=deployments.MAX_NAME,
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
        services.set_quarantine(actor=self.actor, report=self.target, is_held=self.is_held)


class Release(Quarantine):
    title, button, done = "Release from quarantine", "Release it", "Released."
    explanation = ""
    is_held = False
