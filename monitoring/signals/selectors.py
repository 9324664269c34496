"""Who sees which signals."""

from django.db.models import Q, QuerySet

from core.actors import Actor
from incidents.selectors import access
from monitoring.models.signals import Signal
from supplychain.models import Deployment


def signals(viewer: Actor) -> QuerySet[Signal]:
    """Those of the viewer's deployments, upstream ones that touch them, and a provider's own."""
    found = Signal.objects.select_related("deployment", "ai_model")
    if viewer.is_operator:
        return found
    inside = access.deployments(viewer)
    touching = Signal.objects.filter(affected__in=inside)
    return found.filter(
        Q(deployment__in=inside)
        | Q(pk__in=touching.values("pk"))
        | Q(ai_model__provider__in=viewer.organisations())
    )


def dismissed(viewer: Actor, deployment: Deployment) -> QuerySet[Signal]:
    """The deployment's own dismissed signals, each with `reason` and `answered_at`."""
    return signals(viewer).filter(deployment=deployment, state=Signal.State.DISMISSED)
