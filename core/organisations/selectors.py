"""What members see of their organisation, and who sees which claims and invitations."""

from django.db.models import Exists, OuterRef, QuerySet

from core import clock, keys
from core.actors import Actor
from core.models import ApiKey, Claim, Invitation, Membership, Organisation, Webhook


def organisations(viewer: Actor) -> QuerySet[Organisation]:
    everything = Organisation.objects.all()
    return everything if viewer.is_operator else everything.filter(pk__in=viewer.organisations())


def directory(viewer: Actor, query: str) -> QuerySet[Organisation]:
    """List organisations, those with members first: imports may add thousands of others."""
    claimed = Exists(Membership.objects.filter(organisation=OuterRef("pk")))
    found = organisations(viewer).filter(name__folded__contains=query).annotate(claimed=claimed)
    return found.order_by("-claimed", "name")


def unclaimed() -> QuerySet[Organisation]:
    """The organisations that have no members. The list is public, as the registry is."""
    return Organisation.objects.filter(memberships=None)


def claims(viewer: Actor) -> QuerySet[Claim]:
    everything = Claim.objects.select_related("user").order_by("pk")
    return everything if viewer.is_operator else everything.filter(user__exact=viewer.user)


def members(viewer: Actor) -> QuerySet[Membership]:
    found = Membership.objects.filter(organisation__in=organisations(viewer))
    return found.select_related("user").order_by("role", "user__email")


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(closed_at=None, expires_at__gt=clock.now()).order_by("pk")


def invitations(viewer: Actor) -> QuerySet[Invitation]:
    return open_invitations().filter(organisation__in=organisations(viewer))


def invitation_of(token: str) -> Invitation | None:
    """Find an invitation by its token, which is enough to read it but not to accept it."""
    return open_invitations().filter(token_hash=keys.fingerprint("invitation", token)).first()


def api_keys(viewer: Actor) -> QuerySet[ApiKey]:
    found = ApiKey.objects.filter(organisation__in=organisations(viewer))
    return found.filter(revoked_at=None).order_by("pk")


def webhooks(viewer: Actor) -> QuerySet[Webhook]:
    return Webhook.objects.filter(organisation__in=organisations(viewer)).order_by("pk")
