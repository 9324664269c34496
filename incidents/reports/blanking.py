"""Rewriting a logged record's text, so that the log verifies and no longer vouches for the old."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from core import erasure
from core.actors import Actor
from core.extensions import members
from core.log import events
from core.models import Audited, Entry
from core.models.audited import new_salt
from incidents.models import Incident, Publication
from incidents.reports import counts
from incidents.reports.events import QUOTE_BLANKED
from supplychain.locking import lock


def _entries(item: Audited) -> QuerySet[Entry]:
    entries = Entry.objects.filter(model=item._meta.label_lower, record_id=item.pk)
    return entries.order_by("event_id")


def intact(item: Audited) -> list[str]:
    """The aspects that may be logged again. One that was tampered with must go on failing.

    So must a record that no event created, or that one deleted: any digest would vouch for it.
    """
    if not (last := last_digests([item])[item.pk]):
        return []
    return [name for name in item.aspects if name not in last or item.agrees_with(name, last[name])]


def last_digests(items: Sequence[Audited]) -> dict[int, dict[str, str]]:
    """For records of one model, by id, the digest that the log last gave each aspect."""
    last: dict[int, dict[str, str]] = {item.pk: {} for item in items}
    models = {item._meta.label_lower for item in items}
    entries = Entry.objects.filter(model__in=models, record_id__in=last).order_by("event_id")
    for pk, digests in entries.values_list("record_id", "digests"):
        last[pk] = {} if digests is None else last[pk] | digests
    return last


def written(item: Audited) -> dict[str, datetime]:
    """When each field was last stored, other than by blanking."""
    said = (
        _entries(item)
        .exclude(event__kind=QUOTE_BLANKED)
        .values_list("digests", "event__recorded_at")
    )
    return {
        name: at
        for digests, at in said
        for aspect in digests or ()
        for name in item.aspects.get(aspect, ())
    }


def locked(model: type[Audited], pk: int) -> Audited | None:
    """A record as it is now, under its deployment's lock, which its other writers take too."""
    row = model._default_manager.filter(pk=pk)
    lookups = {kind.deployment for kind in members(erasure.Quoting) if kind.model is model} - {""}
    places = {place for lookup in lookups for place in row.values_list(lookup, flat=True)}
    for place in sorted(places - {None}):
        lock(place)
    return row.select_for_update(no_key=True).first()


def incidents_of(item: Audited) -> list[Incident]:
    """Those whose timelines tell what became of the record's text."""
    if isinstance(item, Publication):
        return list(item.incident_set.all())
    incident = getattr(item, "incident", None)
    return [incident] if isinstance(incident, Incident) else []


def rewrite(actor: Actor, item: Audited, changes: Mapping[str, Any]) -> None:
    """Store a locked record's blanked fields, under a new salt."""
    aspects = intact(item)
    for name, value in changes.items():
        limit = getattr(item._meta.get_field(name), "max_length", None)
        setattr(item, name, value[:limit] if limit else value)  # a blank can be the longer
    item.salt = new_salt()
    item.save(update_fields=[*changes, "salt"])
    changed = [(item, aspect) for aspect in aspects]
    events.record(actor, QUOTE_BLANKED, changed=changed, about=incidents_of(item))


def undescribe(incident: Incident) -> None:
    Incident.objects.filter(pk=incident.pk).update(
        working_title="", is_titled_by_model=False, terms=[], centroid=None
    )
    counts.outdate(incident.deployment_id, [incident.pk])
