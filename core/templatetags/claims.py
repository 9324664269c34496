"""Tags that show claims on other pages."""

from django import template
from django.db.models import QuerySet

from core.accounts.selectors import organisation_named
from core.actors import Actor
from core.models import Claim, Organisation
from core.organisations import selectors

register = template.Library()
register.simple_tag(selectors.unclaimed, name="unclaimed_organisations")


@register.simple_tag
def pending_claims(viewer: Actor) -> QuerySet[Claim]:
    return selectors.claims(viewer).filter(approved=None)


@register.simple_tag
def own_claims(viewer: Actor) -> QuerySet[Claim]:
    return selectors.claims(viewer).filter(user__exact=viewer.user).reverse()


@register.filter
def listed(claim: Claim) -> Organisation | None:
    return organisation_named(claim.name)
