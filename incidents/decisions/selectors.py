"""The notes and remedies that a viewer may read."""

from django.db.models import QuerySet

from core.actors import Actor
from incidents.models import Note, Remedy
from incidents.selectors import access


def notes(viewer: Actor) -> QuerySet[Note]:
    found = Note.objects.filter(incident__deployment__in=access.deployments(viewer))
    return found.select_related("incident__deployment", "author")


def remedies(viewer: Actor) -> QuerySet[Remedy]:
    found = Remedy.objects.filter(report__in=access.inside_reports(viewer))
    return found.select_related("report__deployment")
