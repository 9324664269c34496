"""Blanking what people and jobs copied from reports that are being erased."""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import F, Q, QuerySet

from core import erasure, mail
from core.actors import Actor
from core.log import events
from core.models import Audited, Entry, Job, Organisation
from core.models.audited import new_salt
from incidents.models import Contest, Incident, Message, Report
from incidents.retention import quotes
from incidents.retention.quotes import Phrase, Quotes
from incidents.services import tally
from supplychain.models import AIModel, Deployment

BLANKED = "quote.blanked"


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def _first_kept(phrase: Phrase) -> datetime:
    """When a reporter who has erased nothing first wrote it too."""
    first = quotes.NEVER
    for rows, field, time in (
        (Report.objects.all(), "text", "received_at"),
        (Report.objects.all(), "summary", "received_at"),
        (Message.objects.filter(from_reporter=True), "text", "sent_at"),
        (Contest.objects.all(), "reason", "made_at"),
    ):
        # SQLite's LIKE ignores case in ASCII only.
        near = Q(*((f"{field}__{'icontains' if w.isascii() else 'iregex'}", w) for w in phrase))
        for text, at in rows.filter(near).order_by("pk").values_list(field, time).iterator(20):
            if phrase in quotes.phrases(quotes.words(text), len(phrase)):
                first = min(first, at)
                break
    return first


def blank_copies(
    actor: Actor, said: Sequence[tuple[str, datetime]], deployments: Collection[int]
) -> None:
    """Call it once the reports' own words are gone."""
    named: Any = (Deployment, Organisation, AIModel)
    names = [name for model in named for name in model.objects.values_list("name", flat=True)]
    found = Quotes(said, names, _first_kept)
    for kind in erasure.quoting:
        rows = kind.model._default_manager.all()
        if kind.deployment:
            rows = rows.filter(**{f"{kind.deployment}__in": deployments})
        texts = rows.values_list("pk", *kind.fields).iterator()
        for pk in [pk for pk, *own in texts if found.could_be_in("\n".join(strings(own)))]:
            _blank_record(actor, kind, pk, found)
    _forget_descriptions(found, deployments)
    mail.rewrite(found.blank, since=min(at for _, at in said))
    for pk, error in Job.objects.exclude(error="").values_list("pk", "error"):
        if (blanked := found.blank(error, lone_words=True)) != error:
            Job.objects.filter(pk=pk).update(error=blanked[:300])


def _blanked(value: Any, blank: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_blanked(item, blank) for item in value]
    if isinstance(value, dict):
        return {key: _blanked(item, blank) for key, item in value.items()}
    return blank(value) if isinstance(value, str) else value


def _entries(item: Audited) -> QuerySet[Entry]:
    entries = Entry.objects.filter(model=item._meta.label_lower, record_id=item.pk)
    return entries.order_by("event_id")


def intact(item: Audited) -> list[str]:
    """The aspects to log again under a new salt. One that was tampered with must go on failing."""
    said = _entries(item).values_list("digests", flat=True)
    last = {aspect: digest for digests in said for aspect, digest in (digests or {}).items()}
    return [name for name in item.aspects if name not in last or item.agrees_with(name, last[name])]


def _written(item: Audited) -> dict[str, datetime]:
    """When each field was last stored, other than by blanking."""
    said = _entries(item).exclude(event__kind=BLANKED).values_list("digests", "event__recorded_at")
    return {
        name: at
        for digests, at in said
        for aspect in digests or ()
        for name in item.aspects.get(aspect, ())
    }


def _blank_record(actor: Actor, kind: erasure.Quoting, pk: int, found: Quotes) -> None:
    item = kind.model._default_manager.select_for_update(no_key=True).filter(pk=pk).first()
    if item is None:
        return
    written, changes = _written(item), {}
    for name in kind.fields:
        at = written.get(name, quotes.LATEST)
        blank = partial(found.blank, lone_words=bool(kind.deployment), written=at)
        if (new := _blanked(getattr(item, name), blank)) != getattr(item, name):
            changes[name] = new
    if changes:
        aspects = intact(item)
        for name, value in {**changes, "salt": new_salt()}.items():
            setattr(item, name, value)
        item.save(update_fields=[*changes, "salt"])
        incident = getattr(item, "incident", None)
        events.record(
            actor,
            BLANKED,
            changed=[(item, aspect) for aspect in aspects],
            about=[incident] if isinstance(incident, Incident) else [],
        )


def _forget_descriptions(found: Quotes, deployments: Collection[int]) -> None:
    """An incident that a report has left keeps its words until a job describes it again."""
    stale = Incident.objects.filter(deployment__in=deployments).filter(
        Q(described__lt=F("revision")) | Q(report_count=0)
    )
    for incident in stale.only("deployment", "working_title", "terms"):
        if found.could_be_in("\n".join([incident.working_title, *incident.terms])):
            undescribe(incident)


def undescribe(incident: Incident) -> None:
    Incident.objects.filter(pk=incident.pk).update(
        working_title="", terms=[], centroid=None, suggested_domain=None, suggestion_confidence=None
    )
    tally.outdate(incident.deployment_id, [incident.pk])
