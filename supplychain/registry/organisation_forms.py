"""Adding to an organisation's part of the registry, and keeping its names."""

from django import forms
from django.urls import reverse

from core.accounts.selectors import organisation_named
from core.accounts.services import ensure_organisation
from core.errors import Conflict, Refused
from core.models import Organisation
from core.organisations import merging
from core.web.actions import Action
from supplychain.imports.ai_models import Outcome, import_models
from supplychain.imports.naming import handle
from supplychain.lineage import ai_models
from supplychain.lineage.ai_models import checked_name
from supplychain.lineage.forms import Parents
from supplychain.registry import deployments, selectors
from supplychain.registry.deployment_forms import Profile
from supplychain.registry.deployments import free_slug, own_product


class AddDeployment(Profile):
    title, button = "Add a product", "Add the product"
    done = "Added. Now record a release, so that reports can be traced to a model."
    slug = forms.CharField(
        label="Short name for links (optional)",
        help_text="Letters, digits and hyphens. It cannot be changed.",
        required=False,
    )

    def perform(self) -> str:
        given = self.cleaned_data
        if own_product(self.target, given["name"]) and not given["slug"]:
            raise Conflict("You already have a product of this name.", field="name")
        slug = given["slug"].lower() or free_slug(given["name"])
        if selectors.deployments().filter(slug=slug).exists():
            raise Conflict(f"“{slug}” is taken. Choose another short name.", field="slug")
        made = deployments.add_deployment(
            actor=self.actor, deployer=self.target, **given | {"slug": slug}
        )
        return made.get_absolute_url()


class AddModel(Parents):
    title, button, done = "Add an AI model", "Add the model", "Added."
    field_order = ["name"]
    name = forms.CharField(label="Name", help_text="One version, as provider/name.")

    def prepare(self) -> None:
        first = self.target.ai_models.first()
        prefix = first.name.partition("/")[0] if first else handle(self.target.name)
        self.initial = {"name": f"{prefix}/"}
        self.fields["parents"].required = False

    def perform(self) -> str:
        name = checked_name(self.cleaned_data["name"], "name")
        owner = organisation_named(name.partition("/")[0])
        if owner != self.target and (owner or not self.actor.is_operator):
            message = f"Begin with a name that {self.target} goes by. The operator can add one."
            raise Refused(message, field="name")
        made = ai_models.add_model(
            actor=self.actor, name=name, parents=self.links(), provider=self.target
        )
        return made.get_absolute_url()


class ImportModels(Action):
    title, button = "Import models from a file", "Import"
    explanation = "A file that is refused changes nothing, and one sent twice doubles nothing."
    result_page = "supplychain/registry/imported.html"
    file = forms.FileField(
        label="File",
        help_text="A CycloneDX 1.5 to 1.7 BOM, or a Hugging Face model card (README.md).",
    )
    name = forms.CharField(
        label="The model's name",
        help_text="As provider/name. A model card needs it; a BOM does not.",
        required=False,
    )

    def perform(self) -> Outcome:
        return import_models(actor=self.actor, organisation=self.target, **self.cleaned_data)


class AddOrganisation(Action):
    title, button = "Add an organisation", "Add"
    explanation = "If it is listed under another spelling, you are taken to it."
    name = forms.CharField(label="Name")

    def perform(self) -> str:
        self.actor.require_operator()
        return ensure_organisation(actor=self.actor, **self.cleaned_data).get_absolute_url()


class Rename(Action):
    title, button, done = "Change the name", "Save the name", "Saved. The old name still finds it."
    is_edit = True
    name = forms.CharField(label="Name")

    def prepare(self) -> None:
        self.initial = {"name": self.target.name}

    def perform(self) -> None:
        merging.rename(actor=self.actor, organisation=self.target, **self.cleaned_data)


class AddAlias(Action):
    title, button, done = "Add another name", "Add the name", "Added."
    explanation = "Reports, imports and new models that give this name will come to it."
    name = forms.CharField(label="Name", help_text="Such as its Hugging Face account.")

    def perform(self) -> None:
        merging.add_alias(actor=self.actor, organisation=self.target, **self.cleaned_data)


class Pair(Action):
    other = forms.CharField(label="The other organisation")

    def clean_other(self) -> Organisation:
        if found := organisation_named(self.cleaned_data["other"]):
            return found
        raise forms.ValidationError("No organisation goes by that name.")


class Merge(Pair):
    title, button, done = "Merge another organisation into this one", "Merge", "Merged."
    explanation = (
        "This one remains, and gets the other's names, products, models, keys and members. "
        "Members of either can then read all the reports of both. This cannot be undone."
    )
    is_grave = True

    def perform(self) -> None:
        merging.merge(actor=self.actor, organisation=self.target, **self.cleaned_data)


class KeepApart(Pair):
    title, button, done = "Keep two organisations apart", "Keep apart", "They stay apart."

    def perform(self) -> str:
        merging.keep_apart(actor=self.actor, organisation=self.target, **self.cleaned_data)
        return reverse("doubts")


ACTIONS: dict[str, type[Action]] = {
    "product": AddDeployment,
    "model": AddModel,
    "import": ImportModels,
    "name": Rename,
}
RULINGS: dict[str, type[Action]] = {"alias": AddAlias, "merge": Merge, "apart": KeepApart}
SITE_ACTIONS: dict[str, type[Action]] = {"organisation": AddOrganisation, "import": ImportModels}
