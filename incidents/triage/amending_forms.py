"""Correcting and withdrawing a fix, a note, a remedy or a ruling."""

from django import forms

from core.web.actions import Action
from core.web.forms import Day, Options, Text, YesOrNo
from incidents.choices import FixKind, RemedyKind
from incidents.fixes import amending as fixes_amending
from incidents.fixes import services as fixes
from incidents.fixes.forms import person, release_choice
from incidents.triage import amending, contests

KEPT = "The timeline keeps what it said before."


class Correct(Action):
    button, done, explanation = "Save the correction", "Corrected.", KEPT
    is_edit = True


class CorrectFix(Correct):
    title = "Correct the fix"
    description = Text(label="What will change?", help_text="Its reporters read this.")
    kind = forms.ChoiceField(label="Kind of fix", choices=FixKind)
    owner = forms.Field()
    due_on = Day(label="Due date", required=False)
    links = Text(
        label="Links", help_text="To tickets or changes, one a line.", required=False, rows=2
    )

    def prepare(self) -> None:
        fix = self.target
        self.fields["owner"] = person(self, "Owner", "Nobody")
        self.initial = {name: getattr(fix, name) for name in fixes_amending.PLAN}
        self.initial["links"] = "\n".join(fix.links)
        if fix.landed_at and not hasattr(fix, "uptake"):
            self.fields["landed_at"] = Day(
                label="Day on which it landed",
                help_text="An earlier day than today is shown as backdated. Evidence against the "
                "fix still counts.",
            )
            self.fields["release"] = release_choice(self)
            self.initial |= {"landed_at": fix.landed_at.date(), "release": fix.release}

    def premise(self) -> object:
        return self.target.pk, bool(self.target.landed_at)

    def perform(self) -> None:
        given = self.edited
        if "links" in given:
            given["links"] = given["links"].split()
        if "landed_at" in given:
            given["landed_at"] = fixes.moment_of(given["landed_at"])
        fixes_amending.correct_fix(actor=self.actor, fix=self.target, **given)


class Withdraw(Action):
    done, is_grave = "Withdrawn.", True


class WithdrawFix(Withdraw):
    title, button = "Withdraw the fix", "Withdraw it"
    explanation = (
        "For a fix that was recorded by mistake. Its incidents return to the fix before it, or to "
        "the queue, and their timelines keep it."
    )

    def premise(self) -> object:
        return self.target.pk, self.target.landed_at

    def perform(self) -> None:
        fixes_amending.withdraw_fix(actor=self.actor, fix=self.target)


class CorrectNote(Correct):
    title = "Correct the note"
    text = Text(label="Note", rows=4)

    def prepare(self) -> None:
        self.initial = {"text": self.target.text}

    def perform(self) -> None:
        amending.correct_note(actor=self.actor, note=self.target, **self.cleaned_data)


class WithdrawNote(Withdraw):
    title, button, explanation = "Withdraw the note", "Withdraw it", KEPT

    def perform(self) -> None:
        amending.withdraw_note(actor=self.actor, note=self.target)


class CorrectRemedy(Correct):
    title = "Correct the remedy"
    kind = Options(label="Kind of remedy", choices=RemedyKind)
    description = Text(label="What was done?", help_text="The reporter reads this.")

    def prepare(self) -> None:
        self.initial = {name: getattr(self.target, name) for name in self.fields}

    def perform(self) -> None:
        amending.correct_remedy(actor=self.actor, remedy=self.target, **self.cleaned_data)


class WithdrawRemedy(Withdraw):
    title, button = "Withdraw the remedy", "Withdraw it"
    explanation = f"The reporter no longer sees it. {KEPT}"

    def perform(self) -> None:
        amending.withdraw_remedy(actor=self.actor, remedy=self.target)


class CorrectRuling(Correct):
    title = "Correct the ruling"
    explanation = f"Another outcome applies to every contest of this dismissal. {KEPT}"
    upheld = YesOrNo(
        label="Who is right?", yes="The reporter: reopen it", no="The dismissal stands"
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
