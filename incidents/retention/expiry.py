"""Retention: a warning first, and erasure only once it has run its course unanswered."""

from collections import Counter

from django.db import transaction

from core import clock
from core.accounts.selectors import triagers
from core.actors import SYSTEM
from core.db.batches import batches
from core.log import events
from core.organisations import notices
from incidents.models import Report
from incidents.models.retention import ExpiryWarning
from incidents.reports import contacts
from incidents.reports.erased import Cause
from incidents.retention import selectors, services
from incidents.retention.events import EXPIRY_PUT_OFF, EXPIRY_WARNED
from supplychain.models import Deployment


def enforce() -> None:
    _void_warnings()
    _warn()
    services.erase_each(
        lambda: selectors.warned().filter(expiry_warning__erase_at__lte=clock.now()),
        Cause.RETENTION,
    )


@transaction.atomic
def _void_warnings() -> None:
    """Drop the warnings of expiry that no longer apply.

    So that after new evidence, or a hold, there is a whole new warning.
    """
    void = ExpiryWarning.objects.exclude(report__in=selectors.warned().values("pk"))
    for batch in batches(list(void)):
        events.record(SYSTEM, EXPIRY_PUT_OFF, deleted=batch)
        ExpiryWarning.objects.filter(pk__in=[warning.pk for warning in batch]).delete()


def _warn() -> None:
    erase_at = clock.now() + selectors.notice()
    for ids in batches(list(selectors.to_warn().values_list("pk", flat=True)), 2000):
        with transaction.atomic():
            places = dict(selectors.to_warn().filter(pk__in=ids).values_list("pk", "deployment"))
            warnings = ExpiryWarning.objects.bulk_create(
                ExpiryWarning(report_id=pk, erase_at=clock.now() + selectors.notice())
                for pk in places
            )
            events.record(SYSTEM, EXPIRY_WARNED, created=warnings, data={"count": len(places)})
            reports = Report.objects.filter(pk__in=places)
            contacts.send_updates(
                reports, "incidents/retention/mail/report_expiring.txt", erase_at=erase_at
            )
            counts = Counter(places.values())
            for deployment in Deployment.objects.filter(pk__in=counts):
                news = {"deployment": deployment, "count": counts[deployment.pk], "at": erase_at}
                notices.send(triagers(deployment.deployer), "reports_expiring", news)
