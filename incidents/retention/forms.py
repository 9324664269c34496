"""What the operator does to keep a report, or to erase it."""

from typing import Any

from django import forms

from core.web.actions import Action
from core.web.forms import Options, Text
from incidents.retention import flags, selectors, services
from supplychain.registry.selectors import deployments


class Reasoned(Action):
    button = "Place the hold"
    explanation = "Nothing under a hold is erased, for its age or on request, until you lift it."
    done = "The hold is placed."
    reason = Text(label="Reason, such as a case number", help_text="Only the operator reads this.")


class HoldDeployment(Reasoned):
    title = "Hold a deployment's reports"
    deployment: Any = forms.ModelChoiceField(deployments())
    field_order = ["deployment"]

    def perform(self) -> None:
        services.place_hold(actor=self.actor, **self.cleaned_data)


class HoldReport(Reasoned):
    title = "Place a legal hold"
    scope = Options(label="What to hold", initial="report")
    field_order = ["scope"]

    def prepare(self) -> None:
        scope: Any = self.fields["scope"]
        scope.choices = [("report", "This report")]
        if self.target.incident:
            scope.choices += [("incident", "Every report of its incident, now and later")]

    def perform(self) -> None:
        is_wide = self.cleaned_data["scope"] == "incident"
        held = {"incident": self.target.incident} if is_wide else {"report": self.target}
        services.place_hold(actor=self.actor, reason=self.cleaned_data["reason"], **held)


class Lift(Action):
    title = "Lift this hold"
    button = "Lift it"
    explanation = "Reports whose reporters have asked for erasure are then erased at once."
    done = "The hold is lifted."
    is_grave = True

    def perform(self) -> None:
        services.lift_hold(actor=self.actor, hold=self.target)


class EraseReport(Action):
    title = "Erase this report"
    button = "Erase it for good"
    explanation = (
        "Its words, files, messages and address go, and its receipt stops working. It still "
        "counts, and its incident's timeline gives your cause. This cannot be undone."
    )
    done = "The report is erased."
    is_grave = True
    cause = Options(
        choices=[(cause, cause.label.capitalize()) for cause in services.OPERATORS_CAUSES]
    )
    despite_clocks = forms.BooleanField(
        label="Erase it even if a legal filing is still owed", required=False
    )

    def prepare(self) -> None:
        if not selectors.is_held(self.target):
            del self.fields["despite_clocks"]

    def perform(self) -> None:
        services.erase_as_operator(actor=self.actor, report=self.target, **self.cleaned_data)


ACTIONS: dict[str, type[Action]] = {"hold": HoldReport, "erase": EraseReport}


class BlankQuote(Action):
    title = "Blank what this text repeats"
    button = "Blank it"
    explanation = "The public then reads “[…]” in its place. This cannot be undone."
    done = "The passages are blanked."
    is_grave = True

    def perform(self) -> None:
        flags.blank(actor=self.actor, flag=self.target)


class KeepQuote(Action):
    title = "Keep this text as it is"
    button = "Keep it"
    explanation = (
        "It stays public, and the log records your choice. The operator has the last word."
    )
    done = "Your choice to keep it is recorded."

    def perform(self) -> None:
        flags.keep(actor=self.actor, flag=self.target)


FLAG_ACTIONS: dict[str, type[Action]] = {"blank": BlankQuote, "keep": KeepQuote}
