"""What someone asks of the explorer. Its page, its CSV and its API take the same parameters."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from django import forms

from core.accounts.selectors import organisation_named
from core.models import Organisation
from core.web.forms import Day, Form
from incidents.choices import Domain, Reach, Severity
from incidents.models import Report
from incidents.models.catalogue import Catalogue
from incidents.states import State
from incidents.triage.search import LONGEST
from supplychain.lineage.selectors import ai_models
from supplychain.models import AIModel, Sector

SOURCES = [
    ("site", "Reports to this site"),
    *((value, f"Reports: {str(name).lower()}") for value, name in Report.Channel.choices),
    ("catalogues", "All catalogues"),
    *Catalogue.choices,
]
LEVELS = [(value, value.capitalize()) for value in Reach.values]
DIMENSIONS = {
    "model": "Model or system",
    "family": "Base model",
    "developer": "Developer",
    "deployer": "Deployer",
    "sector": "Sector",
    "harm": "Harm",
    "severity": "Severity",
    "state": "State",
    "source": "Source",
    "year": "Year",
}
# With their defaults. They shape one view, where a filter holds for all.
SETTINGS = {
    "period": "",
    "split": "source",
    "rows": "model",
    "columns": "harm",
    "row": "",
    "column": "",
}


def _choice(label: str, choices: Iterable[Any], blank: str | None = "Any") -> forms.ChoiceField:
    offered = [("", blank)] if blank else []
    return forms.ChoiceField(label=label, choices=[*offered, *choices], required=False)


def _name(label: str, suggestions: str) -> forms.CharField:
    widget = forms.TextInput({"list": suggestions, "autocomplete": "off"})
    return forms.CharField(label=label, required=False, max_length=200, widget=widget)


class Question(Form):
    q = forms.CharField(label="Words", required=False, max_length=LONGEST)
    since = Day(label="From", required=False)
    until = Day(label="Until", required=False)
    source = _choice("Source", SOURCES)
    sector = _choice("Sector", Sector.choices)
    deployer = _name("Deployer", "deployers")
    provider = _name("Provider or developer", "providers")
    family = _name("Model, with those derived from it", "families")
    harm = _choice("Harm", Domain.choices)
    level = _choice("Level reached", LEVELS)
    severity = _choice("Severity", Severity.choices)
    state = _choice("State", State.choices)
    classified = _choice(
        "Harm classified by", [("source", "A person or the catalogue")], "Anyone, or our model"
    )

    period = _choice("Count by", [("month", "Month"), ("year", "Year")], "What fits")
    split = _choice("Split by", [(n, DIMENSIONS[n]) for n in ("source", "harm", "sector")], None)
    rows = _choice("Rows", DIMENSIONS.items(), None)
    columns = _choice("Columns", list(DIMENSIONS.items())[4:], None)
    row = forms.CharField(label="List only this row", required=False, widget=forms.HiddenInput)
    column = forms.CharField(label="And this column", required=False, widget=forms.HiddenInput)

    def __init__(self, given: Any) -> None:
        super().__init__(SETTINGS | {name: value for name, value in given.items() if value})

    def _organisation(self, field: str) -> Organisation | None:
        name = self.cleaned_data[field]
        found = organisation_named(name) if name else None
        if name and not found:
            raise forms.ValidationError(f"No organisation is called “{name}”.")
        return found

    def clean_deployer(self) -> Organisation | None:
        return self._organisation("deployer")

    def clean_provider(self) -> Organisation | None:
        return self._organisation("provider")

    def clean_family(self) -> AIModel | None:
        name = self.cleaned_data["family"]
        found = ai_models().filter(name__iexact=name).first()
        if name and not found:
            raise forms.ValidationError(f"No model is called “{name}”. Write provider/name.")
        return found

    def clean(self) -> None:
        since, until = (self.cleaned_data.get(name) for name in ("since", "until"))
        if since and until and until < since:
            self.add_error("until", "The period ends before it starts.")

    @property
    def filters(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in SETTINGS]

    def query(self, *settings: str, **more: str) -> str:
        """The end of an address that keeps these filters, and the settings named."""
        kept = {field.name: field.data for field in self.filters}
        kept |= {name: self.data[name] for name in settings if self.data[name] != SETTINGS[name]}
        spelt = urlencode({name: value for name, value in (kept | more).items() if value})
        return spelt and f"?{spelt}"

    @property
    def chosen(self) -> list[str]:
        """The filters in force, in words."""
        said = []
        for field in self.filters:
            names = {str(value): name for value, name in getattr(field.field, "choices", ())}
            if field.data:
                said.append(f"{field.label}: {names.get(field.data, field.data)}")
        return said
