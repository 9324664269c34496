"""What a reporter controls: who gets the report, and whether it goes on existing."""

from django.db import transaction

from core.actors import Actor
from core.log import events
from incidents.models import Report
from incidents.reports import contacts, erased, masking
from incidents.reports.locking import own_report
from incidents.retention import erasing, selectors, services
from incidents.retention.events import REPORT_SHARING_CHANGED


@transaction.atomic
def set_sharing(*, actor: Actor, **choices: bool) -> Report:
    """Set any of `masked_only`, `share_with_providers` and `share_with_researchers`."""
    report = own_report(actor)
    for name in Report.aspects["consent"]:
        setattr(report, name, choices.get(name, getattr(report, name)))
    address, _ = contacts.own(actor)
    report.masked_only |= masking.mentions(report, address)
    events.save(actor, REPORT_SHARING_CHANGED, report, "consent")
    return report


@transaction.atomic
def erase_report(*, actor: Actor) -> bool:
    """Erase the report. False if it is held: then it is erased when the last hold ends."""
    report = own_report(actor)
    if selectors.is_held(report):
        services.defer_erasure(actor, report)
        return False
    erasing.erase(actor, [report], erased.Cause.REPORTER)
    return True
