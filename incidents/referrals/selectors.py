"""Who sees which referrals, and what a provider gets with one."""

from django.db.models import Q, QuerySet

from core import clock
from core.models import Membership
from incidents.models.referrals import Referral


def standing() -> QuerySet[Referral]:
    found = Referral.objects.select_related("ai_model__provider", "incident__deployment__deployer")
    return found.filter(withdrawn_at=None).order_by("due_on", "pk")


def overdue() -> QuerySet[Referral]:
    return standing().filter(answer="", due_on__lt=clock.today())


def ignored() -> QuerySet[Referral]:
    """Overdue, of a provider that can know of it: it has joined, or was sent the document."""
    joined = Membership.objects.values("organisation")
    return overdue().filter(Q(ai_model__provider__in=joined) | Q(exported_at__isnull=False))
