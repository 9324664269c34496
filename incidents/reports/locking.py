"""Taking a deployment's lock, and reading a record afresh under it."""

from core.actors import Actor
from core.errors import Conflict, Forbidden
from core.rights import Right
from incidents.models import Incident, Report
from supplychain.locking import lock


def for_triage(actor: Actor, incident: Incident) -> Incident:
    """The incident as it is now, or the one that it was merged into, if the actor may triage it."""
    actor.require(Right.TRIAGE, incident.deployment.deployer_id)
    lock(incident.deployment_id)
    return Incident.objects.get(pk=incident.pk).current()


def fresh_report(report_id: int) -> Report:
    deployment_id = Report.objects.values_list("deployment_id", flat=True).get(pk=report_id)
    if deployment_id:
        lock(deployment_id)
    report = Report.objects.select_for_update(no_key=True).get(pk=report_id)
    if report.erased_at:
        raise Conflict("This report has been erased.")
    return report


def report_for_triage(actor: Actor, report: Report) -> Report:
    actor.require(Right.TRIAGE, report.deployment.deployer_id if report.deployment else None)
    return fresh_report(report.pk)


def own_report(actor: Actor) -> Report:
    if actor.report_id is None:
        raise Forbidden("Only the holder of the receipt can do that.")
    return fresh_report(actor.report_id)
