"""Reading stored reports again after an upgrade, without making news of them.

A new model rates some old reports graver. Those go on the safety list, which is told of once. They
set no person's severity aside, and raise no alert for each incident.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db.models import OuterRef, Q, Subquery
from django.db.models.functions import Greatest

from incidents.choices import Severity
from incidents.engine.encoding.models import READER
from incidents.models import Announcement, Incident, Message, Report
from incidents.models.incidents import ReportReview
from incidents.reports import counts

# Only an assessed report is embedded, so one with a vector and no assessment is from before.
READ_BY_AN_OLDER_MODEL = Q(embedding__isnull=False, assessment=None) | (
    Q(assessment__isnull=False) & ~Q(assessment__reader__in=("", READER))
)


def old_among(report_ids: Collection[int]) -> set[int]:
    """Those that an older model read last, and to which nothing has been added since."""
    added = Message.objects.filter(report__in=report_ids, from_reporter=True, gravity=None)
    found = Report.objects.filter(READ_BY_AN_OLDER_MODEL, pk__in=report_ids)
    return set(found.exclude(pk__in=added.values("report")).values_list("pk", flat=True))


@contextmanager
def quietly(report_ids: Collection[int]) -> Iterator[None]:
    """Take as known what the block does to these reports' gravity. The caller holds the lock."""
    reports = Report.objects.filter(pk__in=report_ids)
    incidents = Incident.objects.filter(pk__in=reports.values("incident")).defer("centroid")
    before = {incident.pk: incident for incident in incidents}
    yield
    gravity = Subquery(Report.objects.filter(pk=OuterRef("pk")).values("gravity"))
    rated = ReportReview.objects.filter(report__in=report_ids, severity__isnull=False)
    rated.update(rated_gravity=Greatest("rated_gravity", gravity))
    counts.recount(incidents.all())
    risen = [incident for incident in incidents.all() if incident.level > before[incident.pk].level]
    for incident in risen:
        if incident.answered_at and before[incident.pk].attention != Incident.Attention.GRAVER:
            incident.gravity_seen = incident.level
            incident.save(update_fields=["gravity_seen"])
    counts.recount(risen)
    critical = [incident for incident in incidents.all() if incident.level == Severity.CRITICAL]
    told = [incident for incident in critical if before[incident.pk].level < Severity.CRITICAL]
    Announcement.objects.bulk_create(
        [Announcement(incident=incident, news="grave") for incident in told], ignore_conflicts=True
    )
