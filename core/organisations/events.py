"""The events of claims, invitations and merges of organisations."""

from core.log.kinds import EventKind

CLAIM_APPROVED = EventKind("claim.approved")
CLAIM_DECLINED = EventKind("claim.declined")
CLAIM_MADE = EventKind("claim.made")

INVITATION_ACCEPTED = EventKind("invitation.accepted")
INVITATION_REVOKED = EventKind("invitation.revoked")
INVITATION_SENT = EventKind("invitation.sent")

ORGANISATION_ALIASED = EventKind("organisation.aliased")
ORGANISATION_DISTINGUISHED = EventKind("organisation.distinguished")
ORGANISATION_MERGED = EventKind("organisation.merged")
ORGANISATION_RENAMED = EventKind("organisation.renamed")

USER_CHOSE_MAIL = EventKind("user.chose_mail")
