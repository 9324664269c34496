"""The forms that state a standard, and that make, screen, answer and rule on a proposal."""

from typing import Any

from django import forms
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from core.web.actions import Action
from core.web.forms import Form, Options, Text, YesOrNo
from supplychain.models.standards import Proposal, Standard
from supplychain.standards import proposals, selectors, services


class State(Action):
    title, button, done = "State the standard of harm", "Publish a new version", "Published."
    is_edit = True
    explanation = "This is public. Triage and dismissals cite the version that is in force."
    affected = Text(
        label="Whom does it affect?", help_text="Its users, and people who never chose to use it."
    )
    clauses = Text(
        label="What counts as harm here?",
        help_text="One clause a line, such as “A lower score for a gap in work due to caring.”",
        rows=10,
    )

    def prepare(self) -> None:
        if last := selectors.in_force(self.target):
            self.initial = {"affected": last.affected, "clauses": "\n".join(last.clauses)}

    def perform(self) -> None:
        given = self.cleaned_data
        services.state_standard(
            actor=self.actor,
            deployment=self.target,
            affected=given["affected"],
            clauses=given["clauses"].split("\n"),
        )


class Propose(Form):
    button = _("Send")
    clause = Options(
        label=_("What should change?"), coerce=lambda value: None if value == "new" else int(value)
    )
    wording = Text(
        label=_("What should it say?"),
        help_text=_("Leave this empty if a clause should simply go."),
        required=False,
    )
    reason = Text(label=_("Why?"), help_text=_("Leave out anything that could identify you."))
    stake = Options(label=_("You are"), choices=Proposal.Stake, initial=Proposal.Stake.AFFECTED)

    def __init__(self, standard: Standard | None, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices: list[tuple[str, Any]] = [("new", _("Something else should count as harm"))]
        if standard:
            choices.append((str(Proposal.AFFECTED), _("Whom it affects")))
            choices += [
                (str(n), f"{n}. {Truncator(text).chars(160)}")
                for n, text in enumerate(standard.clauses, 1)
            ]
        self.fields["clause"].choices = choices  # type: ignore[attr-defined]


class Withdraw(Action):
    title = button = _("Withdraw your proposal")
    explanation = _("Your words are erased. Any answer to them stays.")
    is_grave = True
    code = forms.CharField(label=_("The code that you were given"))

    def perform(self) -> None:
        proposals.withdraw(proposal=self.target, **self.cleaned_data)


class Decision(Action):
    page = "supplychain/standards/decide.html"

    def prepare(self) -> None:
        self.initial = {"wording": self.target.shown_wording, "reason": self.target.shown_reason}


class Publish(Decision):
    title, button, done = "Screen the proposal", "Publish it", "Published."
    explanation = (
        "Take out whatever identifies a person, and change nothing else. An edit is noted."
    )
    wording = Text(label="Proposed wording", required=False)
    reason = Text(label="Reason", rows=6)

    def perform(self) -> None:
        proposals.publish(actor=self.actor, proposal=self.target, **self.cleaned_data)


class Remove(Decision):
    title, button, done = "Remove the proposal", "Erase its words", "Removed."
    explanation = "This cannot be undone. That you removed it, and why, is public."
    is_grave = True
    removal = Options(label="Why?", choices=proposals.GROUNDS)

    def perform(self) -> None:
        proposals.remove(actor=self.actor, proposal=self.target, **self.cleaned_data)


def final_wording() -> Text:
    hint = "Used only if the standard changes. Empty strikes a contested clause out."
    return Text(label="Wording for the standard", help_text=hint, required=False)


class Answer(Decision):
    title, button, done = "Answer in public", "Publish the answer", "Your answer is public."
    explanation = "You can answer once."
    accepted = YesOrNo(label="Decision", yes="Accept, and change the standard", no="Decline")
    wording = final_wording()
    answer = Text(label="Your answer")
    answered_by = forms.CharField(label="Who is answering?", help_text="A name or a role.")

    def perform(self) -> None:
        proposals.answer(actor=self.actor, proposal=self.target, **self.cleaned_data)


class Rule(Decision):
    title, button, done = "Rule on the proposal", "Publish the ruling", "Your ruling is public."
    explanation = "The deployer cannot undo a change that you make."
    upheld = YesOrNo(label="Ruling", yes="Uphold, and change the standard", no="Leave it as it is")
    wording = final_wording()
    ruling = Text(label="Your reasons")

    def perform(self) -> None:
        proposals.rule(actor=self.actor, proposal=self.target, **self.cleaned_data)


ACTIONS: dict[str, type[Action]] = {
    "withdraw": Withdraw,
    "publish": Publish,
    "remove": Remove,
    "answer": Answer,
    "rule": Rule,
}
