"""Blanking what people and jobs copied from reports that are being erased."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.db.models import F, Min, Q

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


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def _is_in_a_report(phrase: Phrase) -> bool:
    """Whether a reporter who has erased nothing wrote it too."""
    for rows, field in (
        (Report.objects.all(), "text"),
        (Report.objects.all(), "summary"),
        (Message.objects.filter(from_reporter=True), "text"),
        (Contest.objects.all(), "reason"),
    ):
        # SQLite's LIKE ignores case in ASCII only.
        near = Q(*((f"{field}__{'icontains' if w.isascii() else 'iregex'}", w) for w in phrase))
        for text in rows.filter(near).values_list(field, flat=True).iterator():
            if phrase in quotes.phrases(quotes.words(text), len(phrase)):
                return True
    return False


def blank_copies(
    actor: Actor, reports: Sequence[Report], said: Sequence[str], deployments: Collection[int]
) -> None:
    """Call it once the reports' own words are gone."""
    named: Any = (Deployment, Organisation, AIModel)
    names = [name for model in named for name in model.objects.values_list("name", flat=True)]
    found = Quotes(said, names, _is_in_a_report)
    arrivals = Entry.objects.filter(model="incidents.report", record_id__in=[r.pk for r in reports])
    arrived = arrivals.aggregate(first=Min("event_id"))["first"]
    for kind in erasure.quoting:
        rows = kind.model._default_manager.all()
        if kind.deployment:
            rows = rows.filter(**{f"{kind.deployment}__in": deployments})
        for pk, *values in rows.values_list("pk", *kind.fields):
            if found.could_be_in("\n".join(strings(values))):
                _blank_record(actor, kind, pk, found, arrived)
    _forget_descriptions(found, deployments)
    mail.rewrite(found.blank, since=min(report.received_at for report in reports))
    for pk, error in Job.objects.exclude(error="").values_list("pk", "error"):
        if (blanked := found.blank(error, lone_words=True)) != error:
            Job.objects.filter(pk=pk).update(error=blanked[:300])


def _blanked(value: Any, found: Quotes, lone_words: bool) -> Any:
    if isinstance(value, list):
        return [_blanked(item, found, lone_words) for item in value]
    if isinstance(value, dict):
        return {key: _blanked(item, found, lone_words) for key, item in value.items()}
    return found.blank(value, lone_words=lone_words) if isinstance(value, str) else value


def _logged(item: Audited) -> dict[str, tuple[str, int]]:
    """The last digest of each aspect, and its event."""
    entries = Entry.objects.filter(model=item._meta.label_lower, record_id=item.pk)
    return {
        aspect: (digest, entry.event_id)
        for entry in entries.order_by("event_id")
        for aspect, digest in (entry.digests or {}).items()
    }


def intact(item: Audited) -> list[str]:
    """The aspects to log again under a new salt. One that was tampered with must go on failing."""
    logged = _logged(item)
    return [
        name for name in item.aspects if name not in logged or item.digest(name) == logged[name][0]
    ]


def _blank_record(
    actor: Actor, kind: erasure.Quoting, pk: int, found: Quotes, arrived: int
) -> None:
    item = kind.model._default_manager.select_for_update(no_key=True).filter(pk=pk).first()
    if item is None:
        return
    # Text older than a report cannot quote it. Otherwise copying any text would get it blanked.
    older = {
        name
        for aspect, (_, event_id) in _logged(item).items()
        if event_id < arrived
        for name in item.aspects[aspect]
    }
    changes = {
        name: new
        for name in set(kind.fields) - older
        if (new := _blanked(getattr(item, name), found, bool(kind.deployment)))
        != getattr(item, name)
    }
    if changes:
        aspects = intact(item)
        for name, value in {**changes, "salt": new_salt()}.items():
            setattr(item, name, value)
        item.save(update_fields=[*changes, "salt"])
        incident = getattr(item, "incident", None)
        events.record(
            actor,
            "quote.blanked",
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
