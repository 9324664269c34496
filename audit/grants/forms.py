"""The operator's forms for grants."""

from datetime import timedelta

from django import forms

from audit.grants import services
from core import clock
from core.web.actions import Action
from core.web.forms import Day, Text
from supplychain.lineage import selectors as registry
from supplychain.registry import selectors as registry_selectors


class GiveGrant(Action):
    title = "Grant an auditor access"
    button = "Grant access"
    explanation = (
        "The auditor reads what the deployer reads, and cannot triage. The organisations "
        "concerned are told. Scope and terms cannot be edited: revoke the grant and give another."
    )
    done = "The grant is given."

    auditor = forms.EmailField(label="The auditor's email address", help_text="Of their account.")
    deployments = forms.ModelMultipleChoiceField(
        registry_selectors.deployments(), required=False, widget=forms.SelectMultiple({"size": 6})
    )
    models = forms.ModelMultipleChoiceField(
        registry.ai_models(),
        required=False,
        widget=forms.SelectMultiple({"size": 6}),
        help_text="A model opens every deployment that has run it, or a model derived from it.",
    )
    until = Day(label="Last day of access")
    safe_harbour = Text(rows=5, initial=services.SAFE_HARBOUR)
    may_publish = Text(rows=4, label="What may be published", initial=services.MAY_PUBLISH)
    notice_days = forms.IntegerField(
        label="Days of notice before a finding is public",
        help_text="Time for the organisation to reply first. It can also reply later.",
        initial=0,
    )

    def prepare(self) -> None:
        self.initial.setdefault("until", clock.today() + timedelta(days=90))

    def perform(self) -> str:
        given = self.cleaned_data | {"auditor": services.auditor_at(self.cleaned_data["auditor"])}
        return services.give_grant(actor=self.actor, **given).get_absolute_url()


class RevokeGrant(Action):
    title = button = "Revoke the grant"
    explanation = "Access ends at once. Findings already written stay, and no more can be."
    done = "The grant is revoked."
    is_grave = True

    reason = Text(label="Why?", help_text="The auditor and the audited organisations read this.")

    def perform(self) -> None:
        services.revoke_grant(actor=self.actor, grant=self.target, **self.cleaned_data)
