"""The public form. One class serves both screens, so that nothing typed is lost between them."""

import re
import uuid
from typing import Any

from django import forms
from django.utils.functional import cached_property
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from core import clock, keys
from core.models import Organisation
from core.web.forms import Day, Options, Text
from incidents import attributes, choices, transcripts
from incidents.fields import ANSWERS, DETAILS, FIELDS, MASKED
from incidents.intake.drafts import Draft
from incidents.models import Incident
from incidents.publishing import selectors as search
from incidents.reporters.forms import Email, Files, Sharing
from incidents.reports import access
from incidents.routing.names import Place, place_label
from supplychain.models import Deployment
from supplychain.registry.places import place_named, places_like

UNLISTED = "unlisted"
SECOND_SCREEN = (
    "place",
    "me_too",
    "hide",
    "masked_only",
    "share_with_providers",
    "share_with_researchers",
)


def place_key(place: Place) -> str:
    return f"{place._meta.model_name}:{place.pk}"


def _new_key() -> str:
    """A secret for one filling of the form, which also says when that began."""
    return f"{uuid.uuid4()}@{clock.now().timestamp()}"


class ReportForm(Sharing):
    text = Text(
        label=_("What happened?"),
        help_text=_(
            "In your own words, in any language. What did it do, and how did it affect you?"
        ),
        rows=7,
        error_messages={"required": _("Tell us what happened.")},
    )
    summary = forms.CharField(
        label=_("In a few words, what went wrong?"),
        help_text=_("Optional. It helps us put your report with others like it."),
        required=False,
        widget=forms.TextInput({"dir": "auto"}),
    )
    product = forms.CharField(
        label=_("Where did it happen?"),
        help_text=_("The name of the app, website or organisation."),
        required=False,
        widget=forms.TextInput({"list": "products", "autocomplete": "off", "dir": "auto"}),
    )
    unknown = forms.BooleanField(label=_("I don't know"), required=False)

    occurred_on = Day(label=_("When did it happen?"), required=False)
    version = forms.CharField(label=_("Version of the app, if you know it"), required=False)
    domain = Options(
        label=_("What kind of harm was it?"),
        choices=choices.PLAIN_DOMAINS,
        coerce=int,
        empty_value=None,
        required=False,
    )
    severity = Options(
        label=_("How bad was it?"),
        choices=choices.PLAIN_SEVERITIES,
        coerce=int,
        empty_value=None,
        required=False,
    )
    affected = Options(label=_("Who was affected?"), choices=choices.Affected, required=False)
    reach = Options(label=_("How far did it go?"), choices=choices.Reach, required=False)
    wish = Text(label=_("What would you like done?"), required=False)
    transcript = Text(
        label=_("The conversation"),
        help_text=_("Paste it here. If you can, start each turn with “Me:” or “AI:”."),
        rows=6,
        required=False,
    )
    email = Email(
        label=_("Your email address"),
        help_text=_(
            "For updates, and to recover a lost receipt. The company never sees it, and our "
            "messages never repeat your report."
        ),
        required=False,
    )

    place = forms.CharField(label=_("Who should get it?"), required=False)
    me_too = forms.CharField(label=_("Is it one of these known problems?"), required=False)
    hide = Text(
        label=_("Anything else to mask?"),
        help_text=_(
            "One word or phrase on each line. The company then gets the masked text too, and none "
            "of your files."
        ),
        rows=2,
        required=False,
    )
    files: Any = Files()

    key = forms.CharField(required=False, initial=_new_key, widget=forms.HiddenInput)
    # The first screen carries a choice of place together with the name for which it was made.
    place_for = forms.CharField(required=False, widget=forms.HiddenInput)
    # People never see this field. Its name is one that no browser fills in for them.
    extra_remark = forms.CharField(
        label=_("Leave this empty"),
        required=False,
        widget=forms.TextInput({"tabindex": "-1", "autocomplete": "off"}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, (label, answers) in attributes.QUESTIONS.items():
            self.fields[name] = forms.ChoiceField(
                label=label,
                choices=[("", _("Prefer not to say")), *answers.items()],
                required=False,
            )

    def clean(self) -> None:
        if not (self.data.get("product", "").strip() or self.cleaned_data.get("unknown")):
            self.add_error("product", _("Tell us where it happened, or tick “I don't know”."))

    def attribute_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in attributes.QUESTIONS]

    def details(self) -> list[forms.BoundField]:
        """The optional questions under "More about what happened"."""
        names = ("occurred_on", "domain", "severity", "affected", "reach", "transcript", "wish")
        return [self[name] for name in (*names, *DETAILS)]

    def has_details(self) -> bool:
        return any(field.value() for field in self.details())

    def carried_forward(self) -> list[forms.BoundField]:
        return [f for f in self if f.name not in (*SECOND_SCREEN, "files", "place_for")]

    def carried_back(self) -> list[forms.BoundField]:
        # Not "none of these": the reporter may have come back to spell the product's name anew.
        fields = (self[name] for name in ("key", *SECOND_SCREEN))
        kept = [field for field in fields if field.value() and field.value() != UNLISTED]
        return [*kept, self["place_for"]] if self["place"] in kept else kept

    def begun_at(self) -> float | None:
        found = re.search(r"@(\d+\.\d+)$", self.data.get("key", ""))
        return float(found[1]) if found else None

    def sending_key(self) -> str | None:
        """The same for the same account of a harm, whatever is ticked or attached a second time.

        It goes by what was typed, since what a name leads to changes as products are added.
        """
        if len(self.cleaned_data["key"]) < 32:
            return None
        typed = [self.cleaned_data[field.name] for field in self.carried_forward()]
        return keys.fingerprint("form", repr([*typed, self.cleaned_data["place"]]))

    @cached_property
    def places(self) -> list[tuple[Place, bool]]:
        return places_like(self.cleaned_data.get("product", "")[: FIELDS["product"].limit])

    @cached_property
    def chosen_place(self) -> Place | None:
        """What the reporter picked, or else what they named exactly. We never guess."""
        given = self.cleaned_data
        picked = given["place"]
        if given["place_for"] and (given["unknown"] or given["place_for"] != given["product"]):
            picked = ""
        if picked:
            return next((place for place, _ in self.places if place_key(place) == picked), None)
        return None if given["unknown"] else place_named(self.places)

    @cached_property
    def chosen_incident(self) -> Incident | None:
        picked = self.cleaned_data.get("me_too", "")
        incident = access.published_incident(int(picked[:18])) if picked.isdecimal() else None
        return incident if incident and incident.deployment == self.chosen_place else None

    def offer_choices(self, *, is_masked: bool) -> list[Incident]:
        """Fill in the second screen's lists. Gives the published incidents that it offers."""
        place, incident = self.chosen_place, self.chosen_incident
        similar = []
        if isinstance(place, Deployment):
            similar = search.similar_published(place, self.cleaned_data.get("text", ""))
            similar = list(dict.fromkeys(filter(None, [incident, *similar])))
        self.fields["place"].widget = forms.RadioSelect(
            choices=[
                *((place_key(item), place_label(item)) for item, _exact in self.places),
                (UNLISTED, _("None of these: let the people who run this site find out")),
            ]
        )
        self.fields["me_too"].widget = forms.RadioSelect(
            choices=[
                *((item.pk, _incident_label(item)) for item in similar),
                ("no", _("No, or I am not sure")),
            ]
        )
        self.data = {
            **{name: self.data[name] for name in self.data},
            "key": self.data["key"] if len(self.data.get("key", "")) >= 32 else _new_key(),
            "place": place_key(place) if place else UNLISTED,
            "me_too": incident.pk if incident else "no",
            "masked_only": "on" if is_masked else self.data.get("masked_only", ""),
        }
        return similar

    def draft(self) -> Draft:
        given, place = self.cleaned_data, self.chosen_place
        same = ("text", "summary", "product", "wish", "email", "masked_only", *ANSWERS, *DETAILS)
        return Draft(
            **{name: given[name] for name in same},
            deployment=place if isinstance(place, Deployment) else None,
            organisation=place if isinstance(place, Organisation) else None,
            me_too=self.chosen_incident,
            transcript=transcripts.from_pasted(given["transcript"]),
            hide=self._hidden_phrases(),
            attributes={name: given[name] for name in attributes.QUESTIONS if given[name]},
        )

    def _hidden_phrases(self) -> list[str]:
        """One on each line. A line that the report does not hold as it stands may be a list."""
        said = " ".join(self.data.get(name, "") for name in MASKED).casefold()
        phrases: list[str] = []
        for line in self.cleaned_data["hide"].splitlines():
            is_whole = line.strip().casefold() in said
            phrases += [line] if is_whole else re.split("[,;，、；،]", line)
        return list(filter(None, (phrase.strip().strip('"“”«»') for phrase in phrases)))


def _incident_label(incident: Incident) -> str:
    summary = Truncator(incident.publication.summary if incident.publication else "").chars(140)
    label = '<span>{}<br><span class="soft small">{}</span></span>'
    return format_html(label, incident.outside_title, summary)
