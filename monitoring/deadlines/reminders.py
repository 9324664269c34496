"""Telling a party of its clocks: when they start, before they end, and once they have."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction

from core import clock
from core.accounts.selectors import triagers
from core.actors import SYSTEM
from core.log import events
from core.models import User
from core.organisations import notices
from core.webhooks import services as webhooks
from monitoring.deadlines import selectors
from monitoring.deadlines.events import CLOCK_MISSED, CLOCK_REMINDED
from monitoring.models.deadlines import Clock, SeriousMark
from supplychain.locking import lock

SHARES = (0.5, 0.85)  # of a clock's time, after which it is recalled
NO_NUMBER = timedelta(days=1)  # after which a duty with no number is


def announce(mark: SeriousMark) -> None:
    context = {"mark": mark, "clocks": mark.clocks.filter(applies_from=None)}
    notices.send(triagers(mark.organisation), "serious_incident", context)
    _publish(mark, "incident.serious")


def watch() -> None:
    for pk, deployment_id in selectors.owed().values_list("pk", "mark__incident__deployment"):
        with transaction.atomic():
            lock(deployment_id)
            if item := selectors.owed().filter(pk=pk, flagged_at=None).first():
                _recall(item)


def _reminders_due(item: Clock) -> int:
    passed = clock.now() - item.starts_at
    if item.due_at is None:
        return int(passed >= NO_NUMBER)
    return sum(passed >= (item.due_at - item.starts_at) * share for share in SHARES)


def _recall(item: Clock) -> None:
    mark, readers = item.mark, set(triagers(item.mark.organisation))
    if item.state == Clock.State.MISSED:
        kind, item.flagged_at = CLOCK_MISSED, clock.now()
        readers |= set(User.objects.filter(is_operator=True, is_active=True))
    elif _reminders_due(item) > item.reminders:
        kind, item.reminders = CLOCK_REMINDED, _reminders_due(item)
    else:
        return
    data = {"mark": mark.pk, "organisation": mark.organisation_id, "clock": item.pk}
    events.save(SYSTEM, kind, item, "notices", about=[mark.incident.current()], data=data)
    notices.send(readers, "legal_clock", {"clock": item})
    _publish(mark, kind, clock=item.pk, due_at=item.due_at and item.due_at.isoformat())


def _publish(mark: SeriousMark, kind: str, **more: object) -> None:
    data = {"mark": mark.pk, "url": settings.SITE_URL + mark.get_absolute_url(), **more}
    webhooks.publish(mark.organisation_id, kind, [data], clock.now())
