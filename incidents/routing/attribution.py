"""Attributing stored reports again, after the registry has changed."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from core.actors import SYSTEM
from core.db.batches import batches
from core.log import events
from core.models import Entry
from incidents.fixes import verdicts
from incidents.fixes.events import FIX_BACKPORTED
from incidents.models import Incident, Report
from incidents.reports.blanking import intact
from incidents.routing.events import REPORTS_ATTRIBUTED
from supplychain.lineage.events import (
    LINK_REMOVED,
    MODEL_ADDED,
    MODEL_AMENDED,
    RELEASE_AMENDED,
    RELEASE_CORRECTED,
    RELEASE_RECORDED,
)
from supplychain.locking import lock
from supplychain.models import Deployment
from supplychain.registry import upgrade_repairs
from supplychain.registry.attribution import History, Mismatch

CAUSES = (
    RELEASE_RECORDED,
    RELEASE_CORRECTED,
    RELEASE_AMENDED,
    LINK_REMOVED,
    MODEL_ADDED,
    MODEL_AMENDED,
    FIX_BACKPORTED,
)
ASPECTS = ("attribution", "trace")
_READ = (
    "salt",
    "deployment",
    "channel",
    "version",
    "occurred_on",
    "received_at",
    "erased_at",
    "gen_ai",
    "release",
    "attribution",
    "model_set",
    "conflict",
)


def attribute_again(deployment_id: int) -> None:
    """Follow a change to the deployment's releases, and any regression that hung on them."""
    reports = Report.objects.filter(deployment=deployment_id)
    for batch in batches(list(reports.values_list("pk", flat=True))):
        _store(deployment_id, batch)
    _review(deployment_id, Incident.objects.filter(deployment=deployment_id))


def attribute_arrivals(first_id: int, last_id: int) -> None:
    """Check reports that have just been committed.

    Intake takes no lock, so a release can be recorded, and its job run, while a report that was
    attributed without it is not yet visible.
    """
    arrivals = Report.objects.filter(pk__range=(first_id, last_id)).exclude(deployment=None)
    by_deployment: dict[int, list[Report]] = defaultdict(list)
    for report in arrivals.only(*_READ):
        by_deployment[report.deployment_id or 0].append(report)
    for deployment_id, reports in by_deployment.items():
        history = History(deployment_id)
        if stale := [report.pk for report in reports if report.attribute(history)]:
            _store(deployment_id, stale)
            _review(deployment_id, Incident.objects.filter(reports__in=stale).distinct())


def mend() -> None:
    """Attribute by today's rules what 0.1.0 stored."""
    upgrade_repairs.date_model_changes()
    for pk in Deployment.objects.exclude(releases=None).values_list("pk", flat=True):
        attribute_again(pk)
        # Until an event digests a report's models, `verify_log` would miss a change to them.
        own = Entry.objects.filter(model=Report._meta.label_lower, record_id=OuterRef("pk"))
        unlogged = Report.objects.filter(~Exists(own.filter(digests__has_key="trace")))
        for batch in batches(list(unlogged.filter(deployment=pk).values_list("pk", flat=True))):
            _store(pk, batch, log_unchanged=True)


def with_unlisted_models() -> list[int]:
    """The deployments with a report that names a model which its release does not list."""
    found = Report.objects.filter(conflict=Mismatch.MODEL).exclude(deployment=None)
    return list(found.values_list("deployment", flat=True).distinct())


@transaction.atomic
def _store(deployment_id: int, report_ids: Iterable[int], *, log_unchanged: bool = False) -> None:
    lock(deployment_id)
    history, moved = History(deployment_id), {}
    for report in Report.objects.filter(pk__in=report_ids, deployment=deployment_id).only(*_READ):
        before = copy(report)
        if report.attribute(history) or log_unchanged:
            moved[before] = report
    changed = [moved[before] for before in _untampered(list(moved))]
    alike = defaultdict(list)
    for report in changed:
        alike[report.attributed].append(report.pk)
    for (release, basis, models, conflict), ids in alike.items():
        Report.objects.filter(pk__in=ids).update(
            release=release, attribution=basis, model_set=models, conflict=conflict
        )
    if changed:
        pairs = [(report, aspect) for report in changed for aspect in ASPECTS]
        data = {"deployment": deployment_id, "count": len(changed)}
        events.record(SYSTEM, REPORTS_ATTRIBUTED, changed=pairs, data=data)


def _untampered(reports: list[Report]) -> list[Report]:
    """Keep only what still agrees with the log.

    Logging an aspect again that no longer agrees with the log would hide the tampering.
    """
    entries = Entry.objects.filter(
        model=Report._meta.label_lower, record_id__in=[report.pk for report in reports]
    )
    last: dict[int, dict[str, str]] = defaultdict(dict)
    for pk, digests in entries.order_by("event_id").values_list("record_id", "digests"):
        last[pk] |= {name: digests[name] for name in ASPECTS if digests and name in digests}
    logged = [report for report in reports if last[report.pk]]
    return [r for r in logged if all(r.agrees_with(*said) for said in last[r.pk].items())]


def _review(deployment_id: int, incidents: QuerySet[Incident]) -> None:
    fixed = incidents.filter(merged_into=None, fix__landed_at__isnull=False)
    for pk in list(fixed.values_list("pk", flat=True)):
        with transaction.atomic():
            lock(deployment_id)
            if (incident := fixed.filter(pk=pk).first()) and "state" in intact(incident):
                verdicts.review(incident, reassess=True)
