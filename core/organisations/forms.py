"""What claimants, owners and the operator can do to an organisation."""

from django import forms
from django.urls import reverse

from core.accounts import services as accounts
from core.models import ApiKey, Membership
from core.organisations import claims, invitations, notices
from core.rights import Right
from core.text import column_limit
from core.web.actions import Action
from core.web.forms import Options, Text
from core.webhooks import services as webhooks

ROLES = [
    (Membership.Role.OWNER, "Owner: triages, and manages members, keys and webhooks"),
    (Membership.Role.TRIAGER, "Triager: triages incidents and records fixes"),
    (Membership.Role.VIEWER, "Viewer: reads reports and incidents"),
]


class MakeClaim(Action):
    title, button = "Claim an organisation", "Send the claim"
    done = "Sent. You will get a mail when the operator has decided."
    page = "core/organisations/claim.html"
    name = forms.CharField(
        label="Organisation",
        help_text="Pick a listed one as you type, or give the name of a new one.",
        widget=forms.TextInput({"list": "unclaimed", "autocomplete": "off"}),
    )
    proof = Text(
        label="How can the operator check that you speak for it?",
        help_text="Such as your job there, a page that names you, or its switchboard number.",
        rows=4,
    )

    def perform(self) -> None:
        claims.claim_organisation(actor=self.actor, **self.cleaned_data)


class Approve(Action):
    title, button, done = "Approve the claim", "Approve", "Approved. They are told by mail."
    explanation = "They become an owner, and can read every report on its deployments."

    def perform(self) -> None:
        claims.rule_on_claim(actor=self.actor, claim=self.target, approved=True)


class Decline(Action):
    title, button, done = "Decline the claim", "Decline", "Declined. They are told by mail."
    is_grave = True
    answer = Text(label="Why?", help_text="The claimant reads this.", required=False)

    def perform(self) -> None:
        answer = self.cleaned_data["answer"]
        claims.rule_on_claim(actor=self.actor, claim=self.target, approved=False, answer=answer)


class Invite(Action):
    title, button, done = "Invite someone", "Send the invitation", "Invitation sent."
    email = forms.CharField(
        label="Email address", help_text="Only this address can accept.", widget=forms.EmailInput
    )
    role = Options(label="Role", choices=ROLES, initial=Membership.Role.TRIAGER)

    def perform(self) -> None:
        invitations.invite(actor=self.actor, organisation=self.target, **self.cleaned_data)


class RevokeInvitation(Action):
    title, button, done = "Revoke the invitation", "Revoke", "Invitation revoked."
    is_grave = True

    def perform(self) -> None:
        invitations.revoke_invitation(actor=self.actor, invitation=self.target)


class ChangeRole(Action):
    title, button, done = "Change the role", "Save the role", "Role saved."
    is_edit = True
    role = Options(label="Role", choices=ROLES)

    def prepare(self) -> None:
        self.initial = {"role": self.target.role}

    def perform(self) -> None:
        organisation, user = self.target.organisation, self.target.user
        if self.edited:
            accounts.set_member(
                actor=self.actor, organisation=organisation, user=user, **self.edited
            )


class RemoveMember(Action):
    title, button, done = "Remove the member", "Remove", "Member removed."
    explanation = "They lose access at once. Revoke any API key whose secret they know."
    is_grave = True

    def perform(self) -> str | None:
        accounts.remove_member(actor=self.actor, membership=self.target)
        return reverse("start") if self.target.user == self.actor.user else None


class CreateKey(Action):
    title, button = "Create an API key", "Create the key"
    result_page = "core/organisations/new_key.html"
    name = forms.CharField(
        label="Name", help_text="What will use it?", max_length=column_limit(ApiKey, "name")
    )
    scopes = forms.MultipleChoiceField(
        label="What it may do",
        choices=[(scope.value, Right(scope).label) for scope in ApiKey.SCOPES],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )

    def perform(self) -> str:
        _, secret = accounts.create_key(
            actor=self.actor, organisation=self.target, **self.cleaned_data
        )
        return secret


class RevokeKey(Action):
    title, button, done = "Revoke the key", "Revoke", "Key revoked."
    explanation = "Whatever uses it stops working at once. This cannot be undone."
    is_grave = True

    def perform(self) -> None:
        accounts.revoke_key(actor=self.actor, key=self.target)


class AddWebhook(Action):
    title, button = "Add a webhook", "Add the webhook"
    explanation = "It gets a signed message when an incident opens, turns grave or changes state."
    result_page = "core/organisations/new_webhook.html"
    url = forms.CharField(
        label="Address", help_text="Such as https://example.org/hooks.", widget=forms.URLInput
    )

    def perform(self) -> str:
        url = self.cleaned_data["url"]
        return webhooks.add_webhook(actor=self.actor, organisation=self.target, url=url)[1]


class SendTest(Action):
    title = button = "Send a test"
    done = "A test is on its way. Reload this page to see how it went."

    def perform(self) -> str:
        webhooks.send_test(actor=self.actor, webhook=self.target)
        return self.target.get_absolute_url()


class EnableWebhook(Action):
    title, button, done = "Switch the webhook on", "Switch on", "Switched on."

    def perform(self) -> str:
        webhooks.switch_webhook(actor=self.actor, webhook=self.target, is_active=True)
        return self.target.get_absolute_url()


class RemoveWebhook(Action):
    title, button, done = "Remove the webhook", "Remove", "Webhook removed."
    explanation = "Its delivery log goes with it, and messages that wait are dropped."
    is_grave = True

    def perform(self) -> None:
        webhooks.remove_webhook(actor=self.actor, webhook=self.target)


class ChooseMail(Action):
    title, button, done = "Notifications", "Save", "Saved."
    is_edit = True
    page = "core/organisations/notifications.html"
    wanted = forms.MultipleChoiceField(
        label="Send me mail about",
        help_text="Owners and triagers get these. They never hold a reporter's words.",
        choices=lambda: notices.labels().items(),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )

    def prepare(self) -> None:
        self.initial = {
            "wanted": [kind for kind in notices.labels() if kind not in self.target.muted]
        }

    def perform(self) -> None:
        notices.choose_mail(actor=self.actor, **self.cleaned_data)


RULINGS: dict[str, type[Action]] = {"approve": Approve, "decline": Decline}
ACTIONS: dict[str, type[Action]] = {"invite": Invite, "key": CreateKey, "webhook": AddWebhook}
PART_ACTIONS: dict[str, dict[str, type[Action]]] = {
    "member": {"role": ChangeRole, "remove": RemoveMember},
    "invitation": {"revoke": RevokeInvitation},
    "key": {"revoke": RevokeKey},
    "webhook": {"test": SendTest, "enable": EnableWebhook, "remove": RemoveWebhook},
}
