"""Who has applied, and who has access."""

from django.db.models import QuerySet

from analytics.models.researchers import Application, ResearchKey
from core.actors import Actor
from core.models import User


def may_research(viewer: Actor) -> bool:
    return viewer.is_researcher or viewer.is_operator


def applications(viewer: Actor) -> QuerySet[Application]:
    everything = Application.objects.select_related("user").order_by("pk")
    return everything if viewer.is_operator else everything.filter(user__exact=viewer.user)


def researchers(viewer: Actor) -> QuerySet[User]:
    found = User.objects.filter(is_researcher=True).order_by("email")
    return found if viewer.is_operator else found.none()


def has_key(viewer: Actor) -> bool:
    return ResearchKey.objects.filter(user__exact=viewer.user).exists()


def actor_for_key(hashed: str) -> Actor | None:
    """Return the actor for a researcher's API key, with none of its holder's other roles."""
    key = ResearchKey.objects.filter(secret_hash=hashed, user__is_active=True).first()
    if key and (key.user.is_researcher or key.user.is_operator):
        return Actor(f"user:{key.user_id}", is_researcher=True)
    return None
