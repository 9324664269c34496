"""The notes and remedies that a viewer may read."""

from django.db.models import QuerySet

from core.actors import Actor
from incidents.models import Note, Remedy, Report
from incidents.reports import access, handovers


def notes(viewer: Actor) -> QuerySet[Note]:
    found = Note.objects.filter(incident__deployment__in=access.deployments(viewer))
    return found.select_related("incident__deployment", "author")


def remedies(viewer: Actor) -> QuerySet[Remedy]:
    found = Remedy.objects.filter(report__in=access.inside_reports(viewer))
    # What one company did stays behind when the report is routed to another.
    behind = [
        pk
        for report in handovers.routed(Report.objects.filter(pk__in=found.values("report")))
        for pk in report.remedies.exclude(
            pk__in=handovers.passed_on(report, report.remedies.all())
        ).values_list("pk", flat=True)
    ]
    return found.exclude(pk__in=behind).select_related("report__deployment")
