"""Correcting and withdrawing a note, a remedy or a ruling."""

from core.web.actions import Action
from core.web.forms import Options, Text, YesOrNo
from incidents.choices import RemedyKind
from incidents.fixes.forms import KEPT, Correct, CorrectFix, Withdraw, WithdrawFix
from incidents.triage import contests, editing


class CorrectNote(Correct):
    title = "Correct the note"
    text = Text(label="Note", rows=4)

    def prepare(self) -> None:
        self.initial = {"text": self.target.text}

    def perform(self) -> None:
        editing.correct_note(actor=self.actor, note=self.target, **self.cleaned_data)


class WithdrawNote(Withdraw):
    title, button, explanation = "Withdraw the note", "Withdraw it", KEPT

    def perform(self) -> None:
        editing.withdraw_note(actor=self.actor, note=self.target)


class CorrectRemedy(Correct):
    title = "Correct the remedy"
    kind = Options(label="Kind of remedy", choices=RemedyKind)
    description = Text(label="What was done?", help_text="The reporter reads this.")

    def prepare(self) -> None:
        self.initial = {name: getattr(self.target, name) for name in self.fields}

    def perform(self) -> None:
        editing.correct_remedy(actor=self.actor, remedy=self.target, **self.cleaned_data)


class WithdrawRemedy(Withdraw):
    title, button = "Withdraw the remedy", "Withdraw it"
    explanation = f"The reporter no longer sees it. {KEPT}"

    def perform(self) -> None:
        editing.withdraw_remedy(actor=self.actor, remedy=self.target)


class CorrectRuling(Correct):
    title = "Correct the ruling"
    explanation = f"Another outcome applies to every contest of a dismissal. {KEPT}"
    upheld = YesOrNo(
        label="Who is right?", yes="The reporter: undo the decision", no="The decision stands"
    )
    ruling = Text(label="Why?", help_text="The reporter reads this.")

    def prepare(self) -> None:
        upheld = {True: "yes", False: "no"}.get(self.target.upheld)
        self.initial = {"upheld": upheld, "ruling": self.target.ruling}

    def unit_of(self, name: str) -> str:
        return "ruling"

    def perform(self) -> None:
        contests.correct_ruling(actor=self.actor, contest=self.target, **self.cleaned_data)


Actions = dict[str, type[Action]]
FIX: Actions = {"correct": CorrectFix, "withdraw": WithdrawFix}
NOTE: Actions = {"correct": CorrectNote, "withdraw": WithdrawNote}
REMEDY: Actions = {"correct": CorrectRemedy, "withdraw": WithdrawRemedy}
CONTEST: Actions = {"correct": CorrectRuling}
