"""Tables of the two ways into an organisation: a claim, and an invitation."""

from django.db import models

from core import clock
from core.models.accounts import Membership, Organisation, User
from core.models.audited import Audited


class Claim(Audited):
    """A user's request to own an organisation, for the operator to rule on.

    It holds a name, not a foreign key: an unlisted organisation is created only on approval.
    """

    user = models.ForeignKey(User, models.PROTECT, related_name="claims")
    name = models.CharField(max_length=200)
    proof = models.TextField()
    made_at = models.DateTimeField(default=clock.now)

    approved = models.BooleanField(null=True)
    answer = models.TextField(blank=True)

    aspects = {
        "claim": ("user_id", "name", "proof", "made_at"),
        "ruling": ("approved", "answer"),
    }


class Invitation(Audited):
    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="invitations")
    email = models.EmailField()
    role = models.CharField(max_length=10, choices=Membership.Role)
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True)  # when it was accepted or revoked

    aspects = {
        "offer": ("organisation_id", "email", "role", "token_hash", "expires_at"),
        "closure": ("closed_at",),
    }

    def __str__(self) -> str:
        return self.email
