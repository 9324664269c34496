"""Recording evaluations and protocols of a model or a release, and publishing or retracting."""

from dataclasses import fields as fields_of
from typing import Any

from django import forms

from core.web.actions import Action
from core.web.forms import Day, Options, Text
from incidents.fields import MAX_NOTE
from monitoring.evaluations import authors, selectors, services
from monitoring.evaluations.outcomes.table import Layout
from monitoring.evaluations.services import MAX_NAME, MAX_NAMES
from monitoring.models.evaluations import Data, Level, Measure, Protocol, Stage


def _names(shape: Any) -> list[str]:
    return [field.name for field in fields_of(shape)]


def arguments(given: dict[str, Any]) -> dict[str, Any]:
    """Sort the flat fields of a form, or of the API, into what the services take."""
    rest = dict(given)

    def take(names: list[str]) -> dict[str, Any]:
        return {name: rest.pop(name) for name in names if name in rest}

    sorted_out: dict[str, Any] = {}
    if "stage" in rest:
        sorted_out["entry"] = services.Entry(**take(_names(services.Entry)))
    if "measure" in rest:
        sorted_out["rule"] = services.make_rule(
            **take(["measure", "threshold", "reference", "expected"])
        )
    if layout := take(_names(Layout)):
        sorted_out["layout"] = Layout(**layout)
    return sorted_out | rest


class Names(Text):
    """A few names, one to a line or parted by commas."""

    def __init__(self, label: str, help_text: str = "") -> None:
        super().__init__(rows=2, label=label, help_text=help_text, required=False)

    def clean(self, value: Any) -> list[str]:
        text = super().clean(value)
        names = text.split("\n" if "\n" in text else ",")
        names = [" ".join(name.split()) for name in names if name.strip()]
        if len(names) > MAX_NAMES or any(len(name) > MAX_NAME for name in names):
            limits = f"Give at most {MAX_NAMES} names, of up to {MAX_NAME} characters each."
            raise forms.ValidationError(limits)
        return names


class Recording(Action):
    page = "monitoring/evaluations/form.html"
    folds: dict[str, list[str]] = {}  # fields that most uploads can leave alone

    is_public = forms.BooleanField(
        label="Publish it",
        help_text="This cannot be undone. Unpublished, the public sees only that it exists.",
        required=False,
    )

    @property
    def sections(self) -> list[tuple[str, list[Any], bool]]:
        """Each heading, its fields, and whether it must be open to show an error."""
        folded = {name for names in self.folds.values() for name in names}
        loose = [name for name in self.fields if name not in folded]
        return [
            (heading, [self[name] for name in names], any(name in self.errors for name in names))
            for heading, names in {"": loose, **self.folds}.items()
        ]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The subclass's own fields come first, and the choice to publish last.
        self.fields["is_public"] = self.fields.pop("is_public")


class Entering(Recording):
    done = "It is in the register."

    title_given = forms.CharField(label="Title", max_length=services.MAX_TITLE, required=False)
    stage = Options(label="When it was done", choices=Stage.choices)
    data = Options(  # type: ignore[assignment]
        label="What it was done on",
        help_text="Natural data comes from real people or real use. Synthetic data was made up.",
        choices=Data.choices,
    )
    protocol = forms.ModelChoiceField(
        Protocol.objects.none(),
        label="Protocol",
        help_text="A run is published with its protocol, and an audit takes its rule.",
        required=False,
        empty_label="None",
    )
    summary = Text(label="What was done and found", required=False, max_length=services.MAX_SUMMARY)
    link = forms.URLField(
        label="Link to the full report",
        required=False,
        max_length=services.MAX_LINK,
        assume_scheme="https",
    )

    def prepare(self) -> None:
        scope = services.scope_of(self.target)
        found = selectors.protocols(self.actor).filter(**selectors.of(scope))
        field: Any = self.fields["protocol"]
        field.queryset = found.filter(standing=authors.standing(self.actor, scope))

    def given(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        given["title"] = given.pop("title_given")
        return {"actor": self.actor, "subject": self.target, **arguments(given)}


class Dated(Entering):
    level = Options(
        label="The level that it reaches",
        help_text="The model alone; the system that people meet; or its effects on society.",
        choices=[(level.value, level.label.capitalize()) for level in Level],
        coerce=int,
        initial=services.Entry.level,
    )
    performed_on = Day(label="The day it was done, if not today", required=False)


class Ruled(Recording):
    measure = Options(
        label="What is measured",
        help_text="An impact ratio compares groups' rates of selection. A rate of harm, as in "
        "red-teaming, needs no groups.",
        choices=Measure.choices,
        initial=Measure.RATIO,
    )
    threshold = forms.FloatField(
        label="Threshold",
        help_text="The lowest acceptable ratio (0.8 unless given), or highest rate of harm (0.05).",
        required=False,
    )
    reference = forms.CharField(
        label="Reference group",
        help_text="Unless given, the one selected most often.",
        required=False,
        max_length=MAX_NAME,
    )
    expected = Names("Groups that should appear", "Any that is missing is named.")


class AddEvaluation(Dated):
    title = button = "Record an evaluation"
    field_order = ["title_given", "stage", "data", "level", "performed_on", "summary", "link"]

    def prepare(self) -> None:
        super().prepare()
        self.fields["title_given"].required = True

    def perform(self) -> str:
        return services.record(**self.given()).get_absolute_url()


class AddCard(Entering):
    title = button = "Upload a Fairness Card"
    field_order = ["file"]
    folds = {"Title and notes": ["title_given", "summary", "link"]}

    file = forms.FileField(label="The card, as YAML or JSON")

    def perform(self) -> str:
        return services.add_card(**self.given()).get_absolute_url()


class AddAudit(Dated, Ruled):
    title = button = "Run an outcome audit"
    page = "monitoring/evaluations/audit_form.html"
    field_order = ["file", "measure"]
    folds = {
        "Threshold, reference group and expected groups": ["threshold", "reference", "expected"],
        "If the table uses other names": _names(Layout),
        "Title, level, date and notes": ["title_given", "level", "performed_on", "summary", "link"],
    }

    file = forms.FileField(label="The table of cases, as CSV or Excel")
    group_columns = Names("Group columns", "Several are crossed, as in “sex, age band”.")
    outcome_column = forms.CharField(label="Outcome column", required=False, max_length=MAX_NAME)
    counted = Names("Outcomes that count as selected, or as harm", "Any other then does not.")
    condition_columns = Names("Condition columns")

    def perform(self) -> str:
        audits = services.add_audit(**self.given())
        own = next((audit for audit in audits if audit.subject == self.target), audits[0])
        return own.get_absolute_url()


class LogProtocol(Ruled):
    title = button = "Log a protocol"
    explanation = (
        "Say what you will test before you see any result. The protocol cannot be changed, and "
        "every run against it stays on show. It covers all of a product's releases."
    )
    done = "The protocol is logged."
    field_order = ["title_given", "plan", "planned_runs"]
    folds = {"The rule for outcome audits": ["measure", "threshold", "reference", "expected"]}

    title_given = forms.CharField(label="Title", max_length=services.MAX_TITLE)
    plan = Text(
        label="The plan",
        help_text="The question, the cases, the conditions, and what would count as failing.",
        rows=8,
        max_length=services.MAX_PLAN,
    )
    planned_runs = forms.IntegerField(
        label="Runs planned", initial=1, min_value=1, max_value=services.MAX_RUNS
    )

    def perform(self) -> str:
        given = arguments(self.cleaned_data)
        given["title"], scope = given.pop("title_given"), services.scope_of(self.target)
        return services.log_protocol(actor=self.actor, scope=scope, **given).get_absolute_url()


class Publish(Action):
    title = button = "Publish"
    explanation = (
        "Anyone will be able to read it, and that cannot be undone. A protocol is published "
        "with all of its runs, past and future. Counts of 1 to 10 real people are held back."
    )
    done = "It is published."

    def perform(self) -> None:
        services.publish(actor=self.actor, item=self.target)


class Retract(Action):
    title = button = "Retract"
    explanation = "It stays on show with your reason, and no longer fills its cell of the grid."
    is_grave = True

    reason = Text(label="What was wrong with it", max_length=MAX_NOTE)

    def perform(self) -> None:
        services.retract(actor=self.actor, evaluation=self.target, **self.cleaned_data)


ADDITIONS: dict[str, type[Action]] = {
    "audit": AddAudit,
    "card": AddCard,
    "other": AddEvaluation,
    "protocol": LogProtocol,
}
CHANGES: dict[str, type[Action]] = {"publish": Publish, "retract": Retract}
