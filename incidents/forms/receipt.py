"""What the holder of a receipt can do."""

from copy import deepcopy
from typing import Any

from django import forms
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from core.web import submissions
from core.web.actions import Action
from core.web.forms import Form, Text, YesOrNo
from incidents import uploads
from incidents.forms.report import Email, Files, Sharing
from incidents.services import contacts, dialogue, privacy, verdicts


class ReceiptForm(Form):
    receipt = forms.CharField(
        label=_("Your receipt"),
        help_text=_("Five groups of four letters and digits."),
        error_messages={"required": _("Enter your receipt.")},
        widget=forms.TextInput(
            {"autocomplete": "off", "autocapitalize": "characters", "spellcheck": "false"}
        ),
    )


class RecoveryForm(Form):
    email = Email(label=_("The email address that you confirmed"))


class Answer(Action):
    title = _("Did the fix work for you?")
    button = _("Send my answer")
    done = _("Thank you. Your answer is recorded.")
    worked = YesOrNo(label=title, yes=_("Yes, it is fixed"), no=_("No, it is not fixed"))
    fix = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def perform(self) -> None:
        given = self.cleaned_data
        verdicts.answer_fix(actor=self.actor, worked=given["worked"], fix_id=given["fix"])


class Add(Action):
    title = _("Write to the team, or add evidence")
    button = _("Send")
    done = _("Added to your report.")
    text = Text(
        label=_("Your message"), help_text=_("They do not learn who you are."), required=False
    )
    files: Any = Files()

    def perform(self) -> None:
        files = uploads.clean(self.cleaned_data["files"])
        dialogue.add_to_report(actor=self.actor, text=self.cleaned_data["text"], files=files)


class Contest(Action):
    title = _("Contest the dismissal")
    button = _("Contest it")
    done = _("The people who run this site will look at it, and rule here.")
    reason = Text(
        label=_("Why is the dismissal wrong?"),
        help_text=_("Only the people who run this site read this."),
    )

    def perform(self) -> None:
        dialogue.contest_dismissal(actor=self.actor, **self.cleaned_data)


class Share(Action, Sharing):
    title = _("Who gets your report")
    button = _("Save my choices")
    done = _("Your choices are saved. They cannot take back what someone has already read.")
    is_edit = True

    def prepare(self) -> None:
        self.initial = {name: getattr(self.target, name) for name in self.fields}

    def perform(self) -> None:
        privacy.set_sharing(actor=self.actor, **self.cleaned_data)


class Address(Action):
    title = _("Updates by email")
    button = _("Save my address")
    is_edit = True
    email = Email(
        label=_("Your email address"),
        help_text=_("The company never sees it. Leave it empty to stop updates."),
        required=False,
    )

    def prepare(self) -> None:
        self.initial = {"email": contacts.own(self.actor)[0]}

    def perform(self) -> None:
        is_set = self.cleaned_data["email"]
        submissions.claim()  # sending the link again logs no event
        self.is_always_done = contacts.set_address(actor=self.actor, **self.cleaned_data)
        self.done = _("Open the link that we sent you.") if is_set else _("Updates are stopped.")


class Erase(Action):
    title = _("Erase your report")
    button = _("Erase it for good")
    explanation = _(
        "Your words, files, messages and email address are removed, and your receipt stops "
        "working. Only an anonymous mark stays in the counts. This cannot be undone."
    )
    done = _("Your report is erased.")
    is_grave = True
    sure = forms.BooleanField(
        label=_("I want to erase my report"),
        error_messages={"required": _("Tick the box if you are sure.")},
    )

    def perform(self) -> str:
        if privacy.erase_report(actor=self.actor):
            return reverse("receipt")
        self.done = _("Your request is recorded, but your report cannot be erased yet.")
        return reverse("story", args=[self.target.pk]) + "#keeping"


class Resume(ReceiptForm):
    """An action's own fields, with the receipt that this device has stopped holding."""

    def __init__(self, action: type[Action], *args: Any) -> None:
        super().__init__(*args)
        self.fields |= deepcopy(action.base_fields)


WRITTEN: dict[str, type[Action]] = {"add": Add, "contest": Contest}
"""The actions in which a reporter writes, and so has something to lose."""

ACTIONS: dict[str, type[Action]] = {
    "answer": Answer,
    "add": Add,
    "contest": Contest,
    "share": Share,
    "address": Address,
    "erase": Erase,
}
