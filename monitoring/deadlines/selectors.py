"""Who sees which marks and clocks."""

from django.db.models import F, Q, QuerySet

from core import clock
from core.actors import SYSTEM, Actor
from incidents.models import Incident
from incidents.selectors import access
from monitoring.models.deadlines import Clock, SeriousMark


def marks(viewer: Actor) -> QuerySet[SeriousMark]:
    """A party's own, and all on incidents that the viewer reads from the inside."""
    found = SeriousMark.objects.select_related("organisation", "incident__deployment__deployer")
    inside = Q(incident__deployment__in=access.deployments(viewer))
    return found.filter(inside | Q(organisation__in=viewer.organisations())).order_by("pk")


def marks_on(viewer: Actor, incident: Incident) -> QuerySet[SeriousMark]:
    return marks(viewer).filter(incident__in=incident.family())


def clocks(viewer: Actor = SYSTEM) -> QuerySet[Clock]:
    found = Clock.objects.filter(mark__in=marks(viewer))
    return found.select_related("mark__organisation", "mark__incident__deployment")


def binding(viewer: Actor = SYSTEM) -> QuerySet[Clock]:
    """Those under a rule that was in force."""
    return clocks(viewer).filter(applies_from=None)


def owed(viewer: Actor = SYSTEM) -> QuerySet[Clock]:
    return binding(viewer).filter(filed_at=None, stopped_at=None)


def missed(viewer: Actor = SYSTEM) -> QuerySet[Clock]:
    """Overdue, filed late, or stopped only after the deadline."""
    overdue = Q(filed_at=None, stopped_at=None, due_at__lt=clock.now())
    late = Q(filed_at__gt=F("due_at")) | Q(stopped_at__gt=F("due_at"))
    return binding(viewer).filter(overdue | late)


def recorded_late(viewer: Actor = SYSTEM) -> QuerySet[Clock]:
    """Said to have been filed in time, but said only after the deadline."""
    return binding(viewer).filter(filed_at__lte=F("due_at"), filing_recorded_at__gt=F("due_at"))


def stopped(viewer: Actor = SYSTEM) -> QuerySet[Clock]:
    """Ended before the deadline with no filing: "serious" was withdrawn, or the facts changed."""
    return binding(viewer).filter(stopped_at__lte=F("due_at"))
