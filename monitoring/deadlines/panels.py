"""What other pages show of legal clocks."""

from typing import Any

from django.db.models import Count, Q

from core.actors import Actor
from core.rights import Right
from core.web.panels import panel
from incidents.choices import Severity
from incidents.models import Incident, SafetyEntry
from incidents.safety.selectors import may_judge
from monitoring.deadlines import selectors
from monitoring.models.deadlines import SeriousMark


def _may_mark(viewer: Actor, incident: Incident) -> bool:
    deployer_id = incident.deployment.deployer_id
    own = SeriousMark.objects.filter(organisation=deployer_id, withdrawn_at=None)
    return viewer.may(Right.TRIAGE, deployer_id) and not own.filter(incident__in=incident.family())


@panel("incident", "monitoring/deadlines/_incident.html", order=10)
def on_incident(viewer: Actor, incident: Incident) -> dict[str, Any] | None:
    found = selectors.marks_on(viewer, incident).prefetch_related("clocks")
    return {"marks": found} if found else None


@panel("incident.menu", "monitoring/deadlines/_menu.html")
def in_menu(viewer: Actor, incident: Incident) -> dict[str, Any] | None:
    return {"incident": incident} if _may_mark(viewer, incident) else None


@panel("incident.aside", "monitoring/deadlines/_prompt.html")
def prompt(viewer: Actor, incident: Incident) -> dict[str, Any] | None:
    """Remind the team that a high severity starts no legal clock: marking it as serious does."""
    return in_menu.context(viewer, incident) if incident.level >= Severity.SERIOUS else None


@panel("safety.danger", "monitoring/deadlines/_danger.html")
def on_danger(viewer: Actor, entry: SafetyEntry) -> dict[str, Any] | None:
    if incident := entry.report.incident:
        return in_menu.context(viewer, incident)
    return {"incident": None} if may_judge(viewer, entry) else None


@panel("inbox", "monitoring/deadlines/_inbox.html", order=10)
def in_inbox(viewer: Actor, _: None) -> dict[str, Any] | None:
    overdue = Q(pk__in=selectors.missed(viewer))
    counts = selectors.owed(viewer).aggregate(owed=Count("pk"), overdue=Count("pk", filter=overdue))
    return counts if counts["owed"] else None
