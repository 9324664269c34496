"""Where a report belongs: its deployment, and quarantine."""

from django.db import transaction

from core.actors import Actor
from core.errors import Conflict
from core.jobs import queue
from core.log import events
from incidents.assessment import judging, listing
from incidents.fixes import verdicts
from incidents.grouping.events import REPORT_QUARANTINED
from incidents.grouping.placement import Moves, readmit
from incidents.models import Embedding, Incident, Report
from incidents.models.incidents import ReportReview
from incidents.models.routing import RoutingDoubt
from incidents.reports import handovers, holding
from incidents.reports.backlog import owe_embedding
from incidents.reports.events import REPORT_ROUTED
from incidents.reports.locking import fresh_report
from incidents.routing.events import EVIDENCE_WITHDRAWN, REPORT_RELEASED, REPORT_WITHDRAWN
from supplychain.locking import lock
from supplychain.models import Deployment
from supplychain.registry.attribution import History

Status = Report.Status


@transaction.atomic
def route_report(*, actor: Actor, report: Report, deployment: Deployment) -> Report:
    """Give a report its deployment, or another one if it went to the wrong one."""
    actor.require_operator()
    for deployment_id in sorted({deployment.pk, report.deployment_id or deployment.pk}):
        lock(deployment_id)
    report = fresh_report(report.pk)
    if report.deployment == deployment:
        raise Conflict("This report is already with that deployment.")
    holding.before_routing(report)
    data = {"deployment": deployment.pk, "from": report.deployment_id}
    if report.deployment_id:
        _withdraw(actor, report, report.deployment_id)
    report.deployment, report.organisation = deployment, None
    report.attribute(History(deployment.pk))
    events.save(actor, REPORT_ROUTED, report, "route", "attribution", "trace", data=data)
    listing.hand_over(actor, report.pk)
    messages = report.messages.all()
    messages.exclude(pk__in=handovers.passed_on(report, messages)).update(is_unread=False)
    owe_embedding([report.pk])
    return report


def _withdraw(actor: Actor, report: Report, deployment_id: int) -> None:
    """Leave nothing of the report with a deployer that should never have had it."""
    if report.channel != Report.Channel.FIRST_HAND:
        raise Conflict("A relayed or imported report stays with the deployment that it came for.")
    report.routing_doubts.filter(reason=RoutingDoubt.Reason.MISFILED).delete()
    ties = [*report.evidence.all(), *report.second_links.all()]
    judged = {incident for row in report.evidence.all() for incident in verdicts.judged_by(row)}
    if ties:
        events.record(actor, EVIDENCE_WITHDRAWN, deleted=ties)
    for tie in ties:
        tie.delete()
    Report.objects.filter(pk=report.pk).update(me_too=None)
    judging.forget(actor, report)
    ReportReview.objects.filter(report=report).delete()  # the first team's look and rating
    Embedding.objects.filter(report=report).delete()  # embedding it again places it again
    if report.status != Status.QUARANTINED:
        moves = Moves(deployment_id)
        moves.put([report.pk], None, Status.WAITING)
        moves.commit(actor, REPORT_WITHDRAWN, report=report.pk)
    for incident in Incident.objects.filter(pk__in=[incident.pk for incident in judged]):
        verdicts.review(incident)


@transaction.atomic
def set_quarantine(*, actor: Actor, report: Report, is_held: bool) -> Report:
    """Put a report in quarantine, or release it.

    Only the operator can: a deployer must not be able to take a report out of the counts.
    """
    actor.require_operator()
    report = fresh_report(report.pk)
    if is_held == (report.status == Status.QUARANTINED):
        raise Conflict(f"This report is {'already' if is_held else 'not'} in quarantine.")
    kind = REPORT_QUARANTINED if is_held else REPORT_RELEASED
    status = Status.QUARANTINED if is_held else Status.WAITING
    if report.deployment_id is None:
        report.status = status
        events.save(actor, kind, report, "placement")
        return report
    moves = Moves(report.deployment_id)
    if is_held:
        moves.put([report.pk], None, status)
    else:
        readmit(moves, report)
    moves.commit(actor, kind, report=report.pk)
    listing.hand_over(actor, report.pk)
    owe_embedding([report.pk])
    queue.enqueue("settle", report.deployment_id)
    return Report.objects.get(pk=report.pk)
