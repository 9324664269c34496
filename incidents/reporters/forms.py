"""What the holder of a receipt can do."""

from copy import deepcopy
from typing import Any

from django import forms
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from core import mail
from core.errors import Refused
from core.web import submissions
from core.web.actions import Action
from core.web.forms import Form, Number, Text, YesOrNo
from incidents.attachments import uploads
from incidents.fixes import verdicts
from incidents.reporters import services
from incidents.reports import contacts
from incidents.triage import dialogue


class Files(forms.FileField):
    class Input(forms.FileInput):
        allow_multiple_selected = True

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(
            label=_("Screenshots or PDFs"),
            help_text=_(
                "We remove hidden details such as location. What is visible in a file cannot be "
                "masked, so files go only to those who get your words as you wrote them."
            ),
            required=False,
            widget=self.Input({"accept": "image/*,.heic,.heif,.pdf"}),
            **kwargs,
        )

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return list(data or [])  # `uploads.clean` checks them


class Email(forms.CharField):
    """Not Django's `EmailField`, whose rule differs from the one by which mail is sent."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(widget=forms.EmailInput({"autocomplete": "email"}), **kwargs)

    def to_python(self, value: Any) -> str:
        typed = super().to_python(value) or ""
        try:
            return typed and mail.clean_address(typed)
        except Refused as error:
            raise forms.ValidationError(str(error)) from None


class Sharing(Form):
    masked_only = forms.BooleanField(
        label=_("Send the company the masked text only"), required=False
    )
    share_with_providers = forms.BooleanField(
        label=_(
            "Share the masked text with the maker of the AI model, if the problem is passed on"
        ),
        required=False,
    )
    share_with_researchers = forms.BooleanField(
        label=_("Share the masked text with approved researchers"), required=False
    )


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
    fix = Number(required=False, widget=forms.HiddenInput)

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
    title = _("Contest the decision")
    button = _("Contest it")
    done = _("The people who run this site will look at it, and rule here.")
    reason = Text(
        label=_("Why is the decision wrong?"),
        help_text=_("Only the people who run this site read this."),
    )
    downgrade_id = Number(widget=forms.HiddenInput, required=False)

    def perform(self) -> None:
        dialogue.contest_decision(actor=self.actor, **self.cleaned_data)


class Share(Action, Sharing):
    title = _("Who gets your report")
    button = _("Save my choices")
    done = _("Your choices are saved. They cannot take back what someone has already read.")
    is_edit = True

    def prepare(self) -> None:
        self.initial = {name: getattr(self.target, name) for name in self.fields}

    def perform(self) -> None:
        services.set_sharing(actor=self.actor, **self.cleaned_data)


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
        if services.erase_report(actor=self.actor):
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
