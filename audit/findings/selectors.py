"""Reading findings."""

from django.db.models import Q, QuerySet

from audit.models import Finding
from core import clock
from core.actors import Actor
from core.rights import Right
from incidents.models import Incident
from incidents.reports import access


def findings(viewer: Actor) -> QuerySet[Finding]:
    """The findings that the viewer may read.

    These are the public ones, and during their notice, those that the viewer wrote or may answer.
    """
    found = Finding.objects.select_related("organisation", "grant")
    if viewer.is_operator:
        return found
    visible = Q(public_at__lte=clock.now()) | Q(organisation__in=viewer.organisations())
    return found.filter(visible | Q(grant__auditor=viewer.user) if viewer.user else visible)


def standing(viewer: Actor) -> QuerySet[Finding]:
    return findings(viewer).filter(withdrawn_at=None)


def incident_of(viewer: Actor, finding: Finding) -> Incident | None:
    """A finding's incident, if the viewer could see that incident anyway."""
    if finding.incident is None:
        return None
    incident = finding.incident.current()
    is_known = incident.publication_id or access.is_insider(viewer, incident.deployment)
    return incident if is_known else None


def may_reply(viewer: Actor, finding: Finding) -> bool:
    """Whether the viewer may reply to a finding.

    Members only: the reply is shown as the organisation's, so the operator cannot write it.
    """
    return finding.organisation_id in viewer.organisations(Right.TRIAGE)


def is_author(viewer: Actor, finding: Finding) -> bool:
    return viewer.user is not None and viewer.user.pk == finding.grant.auditor_id
