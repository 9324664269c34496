"""Gathering events, their proofs, and the openings that the viewer may hold."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from audit.grants.selectors import deployments_of, is_party
from audit.models import Grant
from audit.offline import formats
from audit.offline.formats import Json
from audit.offline.story import ARRIVALS
from core import clock
from core.actors import Actor
from core.db.batches import batches
from core.errors import Conflict, Forbidden
from core.log import events, proofs, tree
from core.log.verify import snapshot
from core.models import Audited, Entry, Event
from core.models.audited import plain
from incidents.models import Fix, Incident, Report
from incidents.reports import access, visible
from supplychain.models import Deployment, Release

MAX_REPORTS = 20_000  # in a grant's bundle, which is built, and checked, in memory


def _opening(item: Audited, aspect: str) -> Json:
    return {"record": f"{item._meta.label_lower}:{item.pk}", **item.opening(aspect)}


def _leaves(event_ids: Collection[int]) -> dict[int, Json]:
    return {
        event.pk: json.loads(events.leaf(event))
        for batch in batches(sorted(event_ids))
        for event in Event.objects.filter(pk__in=batch).prefetch_related("entries")
    }


def _proved(leaves: dict[int, Json]) -> tuple[str, list[Json]]:
    checkpoint, placed = proofs.of_events(leaves)
    return checkpoint.note, [{"leaf": leaf, **vars(placed[pk])} for pk, leaf in leaves.items()]


def _entries(records: QuerySet[Audited]) -> QuerySet[Entry]:
    model = records.model._meta.label_lower
    return Entry.objects.filter(model=model, record_id__in=records.values("pk"))


class _Gathering:
    def __init__(self) -> None:
        self.event_ids: set[int] = set()
        self.openings: list[Json] = []

    def add(self, entries: QuerySet[Entry]) -> None:
        self.event_ids |= set(entries.values_list("event_id", flat=True))

    def open(self, records: QuerySet[Audited], *aspects: str) -> None:
        """Open these aspects, and take the events that last vouched for them."""
        fields = [name for aspect in aspects for name in records.model.aspects[aspect]]
        items = records.select_related(None).only("salt", *fields).order_by("pk")
        last: dict[int, dict[str, int]] = defaultdict(dict)
        said = _entries(records).order_by("event_id")
        for pk, digests, event_id in said.values_list("record_id", "digests", "event_id"):
            last[pk] |= {aspect: event_id for aspect in aspects if aspect in (digests or ())}
        self.event_ids |= {event_id for found in last.values() for event_id in found.values()}
        # A record may be older than an aspect, and then no event vouches for that.
        self.openings += [
            _opening(item, aspect)
            for item in items
            for aspect in aspects
            if aspect in last[item.pk]
        ]


def _unmasked(viewer: Actor, reports: QuerySet[Report]) -> Iterable[list[int]]:
    """Give the ids of the reports whose words the viewer may export, in batches.

    An opening holds a whole aspect, so one with a system prompt in it stays closed.
    """
    needed = ("masked_only", "channel", "masking_version", "transcript", "deployment__deployer")
    found = reports.select_related("deployment").only(*needed).iterator(100)
    shown = (item for item in found if not visible.read(viewer, item).is_masked)
    return batches([item.pk for item in shown if not item.holds_prompts])


def _bundle(
    viewer: Actor, incidents: QuerySet[Incident], words: bool, grant: Grant | None = None
) -> Json:
    found = _Gathering()
    reports = access.inside_reports(viewer).filter(incident__in=incidents)
    fixes = Fix.objects.filter(pk__in=Fix.objects.filter(coverage__incident__in=incidents))
    fixes |= Fix.objects.filter(pk__in=incidents.values("fix"))
    with snapshot():  # so that each record is as its last event left it
        found.add(_entries(incidents))
        found.add(_entries(fixes))
        found.add(_entries(reports).filter(event__kind__in=ARRIVALS))
        found.open(incidents, "identity", "redirect", "state", "touch", *["triage"] * words)
        found.open(fixes, "plan", "landing")
        found.open(Release.objects.filter(pk__in=fixes.values("release")), "identity", "dates")
        found.open(Deployment.objects.filter(pk__in=incidents.values("deployment")), "identity")
        standing = reports.filter(erased_at=None)
        found.open(standing, "placement")
        for ids in _unmasked(viewer, standing) if words else []:
            found.open(Report.objects.filter(pk__in=ids), "content")
        if grant:
            found.open(Grant.objects.filter(pk=grant.pk), "identity", "terms")
            found.open(grant.scopes.all(), "link")
        leaves = _leaves(found.event_ids)
    checkpoint, proved = _proved(leaves)
    body = {
        "exported_at": plain(clock.now()),
        "exported_by": viewer.label,
        "checkpoint": checkpoint,
        "events": proved,
        "openings": found.openings,
    }
    return formats.sealed(body, tree.sign)


def incidents(viewer: Actor) -> QuerySet[Incident]:
    """The incidents whose evidence the viewer may export."""
    return access.incidents(viewer).filter(deployment__in=access.deployments(viewer))


def of_incident(viewer: Actor, incident: Incident, *, words: bool = False) -> Json:
    return _bundle(viewer, incidents(viewer).filter(pk__in=incident.current().family()), words)


def check_exportable(viewer: Actor, grant: Grant) -> None:
    if not (viewer.is_operator or (is_party(viewer, grant) and grant.state == "current")):
        raise Forbidden("Only the operator, or the auditor while it lasts, can export a grant.")


def of_grant(viewer: Actor, grant: Grant, *, words: bool = False) -> Json:
    check_exportable(viewer, grant)
    covered = incidents(viewer).filter(deployment__in=deployments_of(grant))
    if (count := Report.objects.filter(incident__in=covered).count()) > MAX_REPORTS:
        raise Conflict(
            f"This grant covers {count:,} reports, and one bundle takes {MAX_REPORTS:,}. "
            "Export its incidents one at a time."
        )
    return _bundle(viewer, covered, words, grant)


def proof_of_report(viewer: Actor) -> str:
    """Build the proof that a report is in the log, for the holder of its receipt.

    The leaf is the report's own, and names no other.
    """
    found, own = _Gathering(), Report.objects.filter(pk=viewer.report_id or 0)
    if any(report.holds_prompts for report in own):
        raise Conflict(_("The proof of this report is not ready. Try again later."))
    with snapshot():
        found.open(own, "content")
        leaves = _leaves(found.event_ids)
    checkpoint, [event] = _proved(leaves)
    return formats.write_proof(event, found.openings[0], checkpoint)
