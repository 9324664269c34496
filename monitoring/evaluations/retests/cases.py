"""An incident's failing cases, read afresh so that erasure and withdrawn consent take effect."""

import json
from collections.abc import Iterator

from django.db.models import Exists, Min, OuterRef, Q, QuerySet

from core.actors import Actor
from incidents.fixes import verdicts
from incidents.models import Incident, Report
from incidents.models.masked import READY
from incidents.reports import access
from incidents.reports.visible import VisibleReport
from monitoring.models.evaluations import Retest


def shared(viewer: Actor, incident: Incident) -> QuerySet[Report]:
    """The reports that their reporters agreed to share, and that the viewer may read.

    Those that were moved out after the fix was recorded stay, or hard cases could be shed.
    """
    # As one list of ids, so that the database starts from these and not from the deployment.
    ours = incident.reports.values("pk").union(verdicts.evidence_on(incident).values("report"))
    consent = Q(share_with_researchers=True) | Q(share_with_providers=True)
    readable = access.reports(viewer).filter(pk=OuterRef("pk"))
    found = Report.objects.filter(consent, Exists(readable), pk__in=ours, erased_at=None)
    return found.exclude(status=Report.Status.QUARANTINED)


def cases(viewer: Actor, incident: Incident) -> QuerySet[Report]:
    """List an incident's shared reports, one for each distinct text."""
    firsts = shared(viewer, incident).values("voice").annotate(first=Min("pk")).values("first")
    return Report.objects.filter(pk__in=firsts).select_related("release").order_by("pk")


def lines(viewer: Actor, incident: Incident) -> Iterator[str]:
    """Export an incident's cases as JSON Lines, masked for everyone since they leave the site."""
    is_inside = access.is_insider(viewer, incident.deployment)
    for report in cases(viewer, incident).filter(READY).iterator():
        visible_report = VisibleReport(report, is_inside, is_masked=True)
        case = {
            "case": report.pk,
            "incident": incident.pk,
            "text": visible_report.text,
            "transcript": visible_report.transcript,
            "release": report.release.version if report.release else None,
            "settings": visible_report.gen_ai,
            "before": None,
            "after": None,
        }
        # In ASCII, since some readers of lines also break at U+2028.
        yield json.dumps(case) + "\n"


def retests(viewer: Actor) -> QuerySet[Retest]:
    found = Retest.objects.filter(incident__deployment__in=access.deployments(viewer))
    related = ("evaluation__release", "evaluation__deployment__deployer", "before")
    return found.select_related(*related).order_by("-pk")


def retests_of(viewer: Actor, incident: Incident) -> QuerySet[Retest]:
    return retests(viewer).filter(incident__in=incident.family())
