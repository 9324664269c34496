"""The forms that correct kinds and themes, and keep a deployer's own."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.template.defaultfilters import pluralize

from core.errors import Refused
from core.web.actions import Action
from core.web.forms import Ids, Options, Text
from incidents.assessment import vocabulary
from incidents.choices import Domain, Judge, Kind
from incidents.labelling import selectors, services
from incidents.models import Incident, Report, ReportAssessment
from incidents.reports import access
from incidents.themes import OTHER
from supplychain.models import Deployment

_GROUPS = {Kind.AI: "About the AI", Kind.SERVICE: "About the service"}


@dataclass(frozen=True)
class Selection:
    reports: list[Report]
    incidents: list[Incident]

    @property
    def deployment(self) -> Deployment | None:
        """Their product, if they all have the same."""
        found = {r.deployment for r in self.reports} | {i.deployment for i in self.incidents}
        return found.pop() if len(found) == 1 else None

    @property
    def judged(self) -> list[ReportAssessment | Incident]:
        return [*(r.assessment for r in self.reports if hasattr(r, "assessment")), *self.incidents]

    def __str__(self) -> str:
        named = [f"Report {r.pk}" for r in self.reports] + [f"#{i.pk}" for i in self.incidents]
        counts = (("report", len(self.reports)), ("whole incident", len(self.incidents)))
        counted = [f"{count} {noun}{pluralize(count)}" for noun, count in counts if count]
        return named[0] if len(named) == 1 else " and ".join(counted)


class SetThemes(Action):
    title, button = "Set the kind and themes", "Save"
    done = "Saved. Similar reports of this product will follow."
    explanation = (
        "Moving a report from the AI to the service, or to “No problem stated”, is shown to its "
        "reporter and to auditors, and counts on your scorecard. "
        "It takes nothing off the safety list."
    )
    page = "incidents/labelling/set.html"
    field_for = {"themes": "main", "kind": "main"}
    main = forms.ChoiceField(label="Main theme")
    second = forms.ChoiceField(label="A second theme", required=False)
    third = forms.ChoiceField(label="A third theme", required=False)

    def prepare(self) -> None:
        deployment = self.target.deployment
        known = sorted(
            vocabulary.in_use(deployment and deployment.pk).values(), key=lambda t: t.title
        )
        main: list[Any] = [("", "Choose one"), (f"{Kind.NONE}:", Kind.NONE.label)]
        more: list[Any] = [("", "None")]
        for kind, group in _GROUPS.items():
            themes = [(theme.id, theme.title) for theme in known if theme.kind == kind]
            listed = [*themes, (OTHER, f"Something else {group[0].lower()}{group[1:]}")]
            main.append((group, [(f"{kind}:{name}", title) for name, title in listed]))
            more.append((group, themes))
        for name, choices in (("main", main), ("second", more), ("third", more)):
            self.fields[name].choices = choices  # type: ignore[attr-defined]
        if len(now := {(item.kind, *item.themes) for item in self.target.judged}) == 1:
            present, first, second, third, *_ = (*now.pop(), "", "", "")
            self.initial = {"main": f"{present}:{first}", "second": second, "third": third}

    def premise(self) -> object:
        by_people = (item for item in self.target.judged if item.judge == Judge.PERSON)
        return str(sorted((item.pk, item.kind, item.themes) for item in by_people))

    def perform(self) -> None:
        given = self.cleaned_data
        kind, _, main = given["main"].partition(":")
        services.set_themes(
            actor=self.actor,
            reports=self.target.reports,
            incidents=self.target.incidents,
            kind=kind,
            themes=[name for name in (main, given["second"], given["third"]) if main and name],
        )


class _ThemeForm(Action):
    field_for = {"title": "name"}
    name = forms.CharField(label="Title")
    definition = Text(label="What belongs under it?", rows=2, required=False)
    examples = Text(
        label="Example sentences",
        help_text="One a line, as a reporter would put it. Reports much like one get the theme.",
        rows=5,
        required=False,
    )
    domain = forms.TypedChoiceField(
        label="Kind of harm",
        help_text="For a theme about the AI: its domain in the MIT AI Risk Repository.",
        choices=[("", "None"), *Domain.choices],
        coerce=int,
        empty_value=None,
        required=False,
    )


class AddTheme(_ThemeForm):
    title, button = "Add a theme", "Add it"
    done = "Added. Reports that are like its examples will get it shortly."
    explanation = (
        "It is for this product alone. Its kind cannot be changed later. If a theme about the "
        "service takes reports that were about the AI, their reporters and auditors see that."
    )
    kind = Options(label="What is it about?", choices=[(k.value, k.label) for k in _GROUPS])
    reports = Ids(
        label="Example reports",
        help_text="Their numbers, such as 12, 15. They get the theme at once.",
        widget=forms.TextInput,
        required=False,
    )
    field_order = ["name", "kind", "definition", "examples", "reports", "domain"]

    def perform(self) -> None:
        given = dict(self.cleaned_data)
        ids = given.pop("reports")[: selectors.MAX_CHOSEN]
        found = access.inside_reports(self.actor).filter(deployment=self.target).in_bulk(ids)
        if missing := [pk for pk in ids if pk not in found]:
            raise Refused(f"{self.target} has no report {missing[0]}.", field="reports")
        given |= {"title": given.pop("name"), "reports": list(found.values())}
        services.add_theme(actor=self.actor, deployment=self.target, **given)


class EditTheme(_ThemeForm):
    title, button, done = "Change the theme", "Save", "Saved."
    is_edit = True

    def prepare(self) -> None:
        names = ("definition", "examples", "domain")
        self.initial = {name: getattr(self.target, name) for name in names}
        self.initial["name"] = self.target.title

    def perform(self) -> None:
        changes = {"title" if name == "name" else name: v for name, v in self.edited.items()}
        services.change_theme(actor=self.actor, theme=self.target, **changes)


class RetireTheme(Action):
    title, button, done = "Retire the theme", "Retire it", "Retired."
    explanation = "It stays on the reports that people gave it, and leaves the others."

    def perform(self) -> None:
        services.change_theme(actor=self.actor, theme=self.target, is_retired=True)


class RestoreTheme(Action):
    title, button, done = "Use the theme again", "Use it again", "It is in use again."

    def perform(self) -> None:
        services.change_theme(actor=self.actor, theme=self.target, is_retired=False)


THEME: dict[str, type[Action]] = {"edit": EditTheme, "retire": RetireTheme, "restore": RestoreTheme}
