"""Dating, from the log, the changes of model that 0.1.0 stored as a release's further models."""

from collections import defaultdict
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, QuerySet

from core.actors import SYSTEM
from core.models import Entry, Event
from supplychain.lineage.amendments import amend
from supplychain.lineage.events import RELEASE_RECORDED
from supplychain.locking import lock
from supplychain.models import Amendment, ModelUse, Release
from supplychain.periods import Period
from supplychain.registry.events import USE_DESCRIBED
from supplychain.registry.model_changes import as_changes, names_of

REASON = "Dated from the log: the release was posted again with another model."
SETTING_UP = timedelta(hours=1)


def date_model_changes() -> None:
    several = Release.objects.annotate(count=Count("uses")).filter(count__gt=1)
    for pk, deployment_id in list(several.values_list("pk", "deployment")):
        with transaction.atomic():
            lock(deployment_id)
            # A release that has been amended since is as a person wants it.
            found = Release.objects.filter(pk=pk, model_changes=[], amendments=None)
            if release := found.first():
                _date(release)


def _date(release: Release) -> None:
    models = dict(release.uses.values_list("pk", "ai_model"))
    entries = Entry.objects.filter(
        model=ModelUse._meta.label_lower, record_id__in=models, kind=RELEASE_RECORDED
    )
    added: dict[Event, set[int]] = defaultdict(set)
    for entry in entries.select_related("event").order_by("event_id"):
        added[entry.event].add(models[entry.record_id])
    periods: list[Period] = []
    previous = None
    for event, ids in added.items():
        if previous and _is_change(release, previous, event):
            periods.append(Period(event.recorded_at, None, frozenset(ids), event.recorded_at))
        else:
            periods = periods or [Period(None, None, frozenset())]
            periods = [period._replace(model_ids=period.model_ids | ids) for period in periods]
        previous = event
    if changes := as_changes(periods):
        release.model_changes, last = changes, periods[-1]
        before = names_of(set(models.values()))
        after = f"{names_of(last.model_ids)}, from {last.since and last.since.date()}"
        kind = Amendment.Kind.CHANGE
        amend(SYSTEM, release, kind, "models", before=before, after=after, reason=REASON)


def _is_change(release: Release, previous: Event, event: Event) -> bool:
    """Whether a model that 0.1.0 added to a release really replaced the earlier ones.

    The page and the command say that they add a model, and so does a call that describes it.

    A key's call counts as a change once the release has been in use.
    """
    if not event.actor.startswith("key"):
        return False
    moment = event.recorded_at
    described: QuerySet[Entry] = Entry.objects.filter(
        model=ModelUse._meta.label_lower,
        record_id__in=event.entries.filter(model=ModelUse._meta.label_lower).values("record_id"),
        kind=USE_DESCRIBED,
        event__recorded_at__lt=moment + timedelta(seconds=1),
    )
    between = release.deployment.reports.filter(received_at__range=(previous.recorded_at, moment))
    was_in_use = moment - previous.recorded_at > SETTING_UP or between.exists()
    return was_in_use and not described.exists()
