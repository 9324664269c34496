"""Telling trust teams of their incidents, by mail and webhook, in no reporter's words."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

from django.conf import settings
from django.db import transaction
from django.db.models import Q

from core import clock
from core.accounts.selectors import triagers
from core.actors import SYSTEM
from core.log import kinds
from core.models import Event
from core.organisations import notices
from core.webhooks import services as webhooks
from incidents import states
from incidents.choices import Severity
from incidents.fixes.events import (
    BY_STATE,
    INCIDENT_REOPENED,
    INCIDENT_TRIAGED,
    StateChange,
)
from incidents.grouping.events import (
    REPORT_DETAIL_RATED,
    REPORTS_GROUPED,
    REPORTS_MATCHED,
    REPORTS_SETTLED,
)
from incidents.models import Announcement, Incident, SafetyEntry
from incidents.reports import access
from incidents.safety.events import SAFETY_JUDGED
from incidents.states import State
from incidents.triage.events import (
    CORRECTION_MERGE,
    CORRECTION_MOVE,
    CORRECTION_SPLIT,
    CORRECTION_UNDONE,
)
from supplychain.models import Deployment

GRAVE = Q(priority__gte=Severity.CRITICAL * Incident.LEVEL_STEP)
MAX_LINKS = 20  # in one mail

# Kinds of event after which an incident may be new, or newly grave.
STIRRING = (
    REPORTS_GROUPED,
    REPORTS_MATCHED,
    REPORTS_SETTLED,
    INCIDENT_TRIAGED,
    REPORT_DETAIL_RATED,
    SAFETY_JUDGED,
    CORRECTION_SPLIT,
    CORRECTION_MERGE,
    CORRECTION_MOVE,
    CORRECTION_UNDONE,
)


def announce_new() -> None:
    """Tell of incidents that have opened or turned grave. Those found together share a mail."""
    for news, which in (("opened", Q()), ("grave", GRAVE)):
        for deployment, incidents in _untold(which, news):
            with transaction.atomic():
                _announce(incidents, news, f"incident.{news}", clock.now())
                if news == "grave":
                    _mail_grave(deployment, incidents)


def _mail_grave(deployment: Deployment, incidents: Sequence[Incident]) -> None:
    """Mail of those with no report on the safety list, which has its own mail."""
    listed = SafetyEntry.objects.filter(deployment=deployment, ended_at=None)
    told = listed.exclude(verdict=SafetyEntry.Verdict.NO_DANGER)
    known = set(told.values_list("report__incident", flat=True))
    if ids := [incident.pk for incident in incidents if incident.pk not in known]:
        context = {"deployment": deployment, "count": len(ids), "ids": ids[:MAX_LINKS]}
        notices.send(triagers(deployment.deployer), "grave_incidents", context)


def changes_state(kind: str) -> bool:
    return isinstance(kinds.named(kind), StateChange)


def announce_state(event: Event) -> None:
    """Tell of the change of state that this event made."""
    kind, news = kinds.named(event.kind), str(event.pk)
    assert isinstance(kind, StateChange)
    entries = event.entries.filter(model="incidents.incident")
    ids = [entry.record_id for entry in entries if "state" in (entry.digests or {})]
    state = kind.state or State(event.data["state"])
    message_type = kind if kind.webhook else BY_STATE.get(state, INCIDENT_REOPENED)
    for deployment, incidents in _untold(Q(pk__in=ids), news):
        for incident in incidents:  # as the event left it: it may have moved on since
            incident.state, incident.fix_id = state, event.data.get("fix")
        with transaction.atomic():
            _announce(incidents, news, message_type, event.recorded_at)
            for incident in incidents if state in states.FAILED else ():
                context = {"deployment": deployment, "id": incident.pk, "state": state}
                notices.send(triagers(deployment.deployer), "failed_fix", context)


def _untold(which: Q, news: str) -> Iterator[tuple[Deployment, list[Incident]]]:
    found = access.live_incidents(SYSTEM).filter(which).exclude(announcements__news=news)
    ordered = found.defer("centroid").order_by("deployment_id", "-priority", "pk")
    for deployment, incidents in groupby(ordered, lambda incident: incident.deployment):
        yield deployment, list(incidents)


def _announce(incidents: Sequence[Incident], news: str, message_type: str, at: datetime) -> None:
    Announcement.objects.bulk_create(Announcement(incident=item, news=news) for item in incidents)
    payloads = [
        {
            "incident": incident.pk,
            "deployment": incident.deployment.slug,
            "state": incident.state,
            "level": incident.level.name.lower(),
            "fix": incident.fix_id,
            "url": settings.SITE_URL + incident.get_absolute_url(),
        }
        for incident in incidents
    ]
    webhooks.publish(incidents[0].deployment.deployer_id, message_type, payloads, at)
