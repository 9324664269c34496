"""Finding what 0.1.0's routing form got wrong.

It offered a reporter's answer to "where" as a new product's public name, and took a product with
the same slug to be the same product.
"""

from django.db import transaction
from django.utils.text import slugify

from core.accounts.names import name_key, product_key
from core.actors import SYSTEM
from core.models import Entry, Event
from incidents.models import Report
from incidents.models.routing import RoutingDoubt
from incidents.reports.blanking import intact
from incidents.reports.events import REPORT_ROUTED
from incidents.routing import names
from incidents.routing.events import EVIDENCE_WITHDRAWN, REPORT_WITHDRAWN, ROUTING_CHECKED
from supplychain.locking import lock
from supplychain.models import Deployment
from supplychain.registry.events import DEPLOYMENT_ADDED

Reason = RoutingDoubt.Reason


def mend_routings() -> None:
    routings = Entry.objects.filter(model="incidents.report", kind=REPORT_ROUTED)
    checked = Entry.objects.filter(model="incidents.report", kind=ROUTING_CHECKED)
    unchecked = routings.exclude(record_id__in=checked.values("record_id"))
    for entry in list(unchecked.select_related("event").order_by("event")):
        if "from" not in entry.event.data:  # which later releases log
            _mend(entry.record_id, entry.event)


@transaction.atomic
def _mend(report_id: int, routing: Event) -> None:
    lock(routing.data["deployment"])
    report = Report.objects.get(pk=report_id)
    deployment = Deployment.objects.get(pk=routing.data["deployment"])
    if report.routing_doubts.filter(deployment=deployment).exists():
        return
    if _was_made_for(deployment, routing):
        reason = _mend_name(report, deployment)
    else:
        is_same_slug = slugify(report.product)[:80] == deployment.slug
        is_other = name_key(report.product) != name_key(deployment.name)
        is_there = report.deployment == deployment
        reason = Reason.MISFILED if is_same_slug and is_other and is_there else None
    if reason:
        report.routing_doubts.create(deployment=deployment, reason=reason)


def _was_made_for(deployment: Deployment, routing: Event) -> bool:
    """Whether one request added the product and routed the report: its actor did nothing else."""
    earlier = Event.objects.filter(actor=routing.actor, pk__lt=routing.pk)
    last = earlier.exclude(kind__in=[EVIDENCE_WITHDRAWN, REPORT_WITHDRAWN]).last()
    if last is None or last.kind != DEPLOYMENT_ADDED:
        return False
    return last.entries.filter(record_id=deployment.pk).exists()


def _mend_name(report: Report, deployment: Deployment) -> Reason | None:
    """Replace a name that is plainly the reporter's own words. Leave any other to the operator."""
    is_from_report = deployment.slug == slugify(report.product)[:80]
    in_slug = is_from_report and names.holds_reporters_words(report, report.product)
    in_name = not deployment.is_edited and names.holds_reporters_words(report, deployment.name)
    if (in_name or in_slug) and "identity" in intact(deployment):
        is_kept = deployment.is_edited and not names.holds_reporters_words(report, deployment.name)
        names.replace(SYSTEM, deployment, deployment.name if is_kept else _stand_in(deployment))
        return Reason.REPLACED
    if deployment.name == report.product:
        return Reason.COPIED
    # An erased report can no longer show that the name was not taken from it.
    is_copied = report.erased_at or product_key(deployment.name) in product_key(report.product)
    return Reason.NAME if is_copied or is_from_report else None


def _stand_in(deployment: Deployment) -> str:
    return f"Product {deployment.pk}"


def replace_erased_names() -> None:
    """Replace each unchecked name that an erased report gave, unless others have taken it up."""
    doubts = RoutingDoubt.objects.filter(reason=Reason.COPIED, report__erased_at__isnull=False)
    for pk, deployment_id in list(doubts.values_list("pk", "deployment")):
        with transaction.atomic():
            lock(deployment_id)
            deployment = Deployment.objects.get(pk=deployment_id)
            is_used = deployment.is_edited or deployment.deployer.is_claimed
            is_used = is_used or deployment.reports.filter(erased_at=None).exists()
            may_replace = not is_used and "identity" in intact(deployment)
            if may_replace and doubts.filter(pk=pk).update(reason=Reason.REPLACED):
                names.replace(SYSTEM, deployment, _stand_in(deployment))
