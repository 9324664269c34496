"""Where a report belongs: its deployment, its release, and quarantine."""

from django.db import transaction

from core.actors import SYSTEM, Actor
from core.batches import batches
from core.errors import Conflict
from core.jobs import queue
from core.log import events
from incidents.models import Report
from incidents.services import verdicts
from incidents.services.intake import owe_embedding
from incidents.services.locking import fresh_report
from incidents.services.placement import Moves
from supplychain.attribution import attribute
from supplychain.models import Deployment
from supplychain.services import lock

Status = Report.Status


@transaction.atomic
def route_report(*, actor: Actor, report: Report, deployment: Deployment) -> Report:
    actor.require_operator()
    lock(deployment.pk)
    report = fresh_report(report.pk)
    if report.deployment_id:
        raise Conflict("This report already has its deployment.")
    report.deployment, report.organisation = deployment, None
    releases = list(deployment.releases.all())
    report.release, report.attribution = attribute(releases, report.version, report.occurred_on)
    data = {"deployment": deployment.pk}
    events.save(actor, "report.routed", report, "route", "attribution", data=data)
    owe_embedding([report.pk])
    return report


@transaction.atomic
def set_quarantine(*, actor: Actor, report: Report, is_held: bool) -> Report:
    """Only the operator can: a deployer must not be able to take a report out of the counts."""
    actor.require_operator()
    report = fresh_report(report.pk)
    if is_held == (report.status == Status.QUARANTINED):
        raise Conflict(f"This report is {'already' if is_held else 'not'} in quarantine.")
    kind = "report.quarantined" if is_held else "report.released"
    status = Status.QUARANTINED if is_held else Status.WAITING
    if report.deployment_id is None:
        report.status = status
        events.save(actor, kind, report, "placement")
        return report
    moves = Moves(report.deployment_id)
    moves.put([report.pk], None, status)
    moves.commit(actor, kind, report=report.pk)
    owe_embedding([report.pk])
    queue.enqueue("settle", report.deployment_id)
    return Report.objects.get(pk=report.pk)


def attribute_again(deployment_id: int) -> None:
    """Follow a change to the deployment's releases, and any regression that hung on them."""
    deployment = Deployment.objects.get(pk=deployment_id)
    fields = ("salt", "version", "occurred_on", "release", "attribution")
    for batch in batches(list(deployment.reports.values_list("pk", flat=True))):
        with transaction.atomic():
            lock(deployment_id)
            releases = list(deployment.releases.all())
            changed = []
            for report in Report.objects.filter(pk__in=batch, erased_at=None).only(*fields):
                release, basis = attribute(releases, report.version, report.occurred_on)
                if (release and release.pk, basis) != (report.release_id, report.attribution):
                    report.release, report.attribution = release, basis
                    report.store("attribution")
                    changed.append((report, "attribution"))
            if changed:
                data = {"deployment": deployment_id, "count": len(changed)}
                events.record(SYSTEM, "reports.attributed", changed=changed, data=data)
    with transaction.atomic():
        lock(deployment_id)
        for incident in deployment.incidents.filter(merged_into=None, fix__landed_at__isnull=False):
            verdicts.review(incident, reassess=True)
