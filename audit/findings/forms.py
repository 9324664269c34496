"""The forms of a finding."""

from typing import Any

from django import forms

from audit.findings import services
from audit.grants.selectors import organisations_of
from core.web.actions import Action
from core.web.forms import Number, Text


class PublishFinding(Action):
    button = "Publish"
    done = "Your finding is recorded, and the organisation has been told."

    organisation: Any = forms.ModelChoiceField(None, label="About whom?", empty_label=None)
    incident = Number(label="Incident number (optional)", required=False)
    headline = forms.CharField(label="Title", max_length=services.MAX_TITLE)
    text = Text(rows=10, label="What you found", help_text="Do not quote or identify a reporter.")
    signed_by = forms.CharField(label="Signed", help_text="Your name or your firm's.")

    title = "Publish a finding"

    def prepare(self) -> None:
        self.fields["organisation"].queryset = organisations_of(self.target)  # type: ignore[attr-defined]
        self.initial.setdefault("signed_by", self.target.auditor.name)
        days = self.target.notice_days
        when = f"after {days} days of notice to the organisation" if days else "at once"
        self.explanation = (
            f"It becomes public {when}, and cannot be edited. "
            f"Under this grant you may publish: {self.target.may_publish}"
        )

    def perform(self) -> str:
        given = dict(self.cleaned_data)
        given["title"], given["incident_id"] = given.pop("headline"), given.pop("incident")
        finding = services.publish_finding(actor=self.actor, grant=self.target, **given)
        return finding.get_absolute_url()


class Reply(Action):
    title = "Reply to the finding"
    button = "Publish the reply"
    explanation = "It is shown beside the finding, as your organisation's verified reply."
    done = "Your reply is beside the finding."
    is_edit = True

    reply = Text(rows=8)
    replied_by = forms.CharField(label="Signed", help_text="A name or a role.")

    def prepare(self) -> None:
        self.initial = {"reply": self.target.reply, "replied_by": self.target.replied_by}

    def perform(self) -> None:
        services.reply_to_finding(actor=self.actor, finding=self.target, **self.cleaned_data)


class Withdraw(Action):
    title = button = "Withdraw the finding"
    explanation = "Its words and the reply are erased. Its page says who withdrew it, and why."
    done = "The finding is withdrawn."
    is_grave = True

    reason = Text(label="Why?", help_text="This is public.")

    def perform(self) -> None:
        services.withdraw_finding(actor=self.actor, finding=self.target, **self.cleaned_data)


ACTIONS: dict[str, type[Action]] = {"reply": Reply, "withdraw": Withdraw}
