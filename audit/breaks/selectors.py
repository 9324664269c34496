"""Every break that a viewer may see."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.urls import reverse

from audit.breaks import answers, deadline_changes, downgrades, fixes
from audit.breaks.history import History
from audit.breaks.kinds import Break
from core.actors import Actor
from core.db.batches import batches
from core.log.verify import snapshot
from incidents.models import Incident
from incidents.reports import access
from supplychain.models import Deployment

RULES = (
    answers.late_first_looks,
    answers.unanswered_incidents,
    answers.unanswered_reports,
    answers.contests,
    downgrades.standing,
    downgrades.contests,
    fixes.overdue,
    fixes.backdated,
    fixes.verdicts,
    answers.ignored_referrals,
    answers.dismissed_signals,
    answers.missed_deadlines,
    deadline_changes.just_before_deadlines,
)


def breaks(viewer: Actor, among: QuerySet[Deployment] | None = None) -> list[Break]:
    """List the breaks that the viewer may see: unmended ones first, then the newest."""
    deployments = access.deployments(viewer)
    if among is not None:
        deployments = deployments.filter(pk__in=among.values("pk"))
    with snapshot():
        history = History(viewer, deployments, with_unrouted=viewer.is_operator and among is None)
        found = [item for rule in RULES for item in rule(history)]
    for item in found:
        item.incident_id = item.incident_id and history.heir(item.incident_id).pk
    return sorted(found, key=lambda item: (not item.outcome, item.since), reverse=True)


def described(found: Iterable[Break]) -> list[Break]:
    """Add names and links to breaks. They must come from `breaks`, which checks the viewer."""
    shown = list(found)
    names: dict[int | None, str] = {None: "Not yet routed to a product"}
    names.update(Deployment.objects.values_list("pk", "name"))
    titles = {
        incident.pk: incident.team_title
        for batch in batches({item.incident_id for item in shown if item.incident_id})
        for incident in Incident.objects.filter(pk__in=batch).only("title", "working_title")
    }
    for item in shown:
        item.deployment, item.timeline = names[item.deployment_id], item.url
        if item.incident_id:
            item.title = titles[item.incident_id]
            item.timeline = f"{reverse('incident', args=[item.incident_id])}#timeline"
    return shown
