from core.models import imports  # noqa: F401
from core.models.accounts import Alias, ApiKey, Membership, Organisation, User
from core.models.audited import Audited
from core.models.jobs import Job, RateCount
from core.models.log import Checkpoint, Entry, Event, Node, Unsealed
from core.models.mail import Mail
from core.models.submissions import Submission
from core.models.teams import Claim, Invitation
from core.models.webhooks import Delivery, Webhook

__all__ = [
    "Alias",
    "ApiKey",
    "Audited",
    "Checkpoint",
    "Claim",
    "Delivery",
    "Entry",
    "Event",
    "Invitation",
    "Job",
    "Mail",
    "Membership",
    "Node",
    "Organisation",
    "RateCount",
    "Submission",
    "Unsealed",
    "User",
    "Webhook",
]
