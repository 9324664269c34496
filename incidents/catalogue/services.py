"""Taking in entries, in short transactions. The same id is updated, and never doubled."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction

from core.accounts.names import name_key
from core.accounts.services import ensure_organisation
from core.actors import Actor
from core.db.batches import batches
from core.errors import Conflict
from core.jobs import queue
from core.log import events
from core.models import Alias, Audited
from incidents.catalogue.events import CATALOGUE_IMPORTED
from incidents.catalogue.items import TERMS, Item
from incidents.catalogue.names import organisations_in, sector_of
from incidents.models.catalogue import Catalogue, CatalogueEntry, CatalogueRuling

BATCH = 100
MATCH_DELAY = timedelta(seconds=10)  # so that one run serves many batches
UNCHANGED, UPDATED, ADDED = range(3)
_DERIVED = ("sector", "words", "vector", "encoder")
_ROLES = {"deployers": "deployer_names", "developers": "developer_names"}


@dataclass
class Tally:
    """The counts of an import. An entry counts once, however many files mention it."""

    outcomes: dict[tuple[str, str], int] = field(default_factory=dict)
    waiting: dict[tuple[str, str], int] = field(default_factory=dict)  # rulings with no entry
    has_entries: bool = False
    rejected: int = 0

    def __str__(self) -> str:
        count = Counter((self.outcomes | ({} if self.has_entries else self.waiting)).values())
        return (
            f"{count[ADDED]} added, {count[UPDATED]} updated, {count[UNCHANGED]} unchanged, "
            f"{self.rejected} rejected"
        )

    @property
    def remark(self) -> str:
        count = len(self.waiting.keys() - self.outcomes.keys())
        said = f"Rows about incidents that are not here, kept in case they come: {count}."
        return said if count else ""

    def note(self, item: Item, outcome: int, *, is_waiting: bool = False) -> None:
        noted, key = self.waiting if is_waiting else self.outcomes, (item.source, item.source_id)
        noted[key] = max(outcome, noted.get(key, UNCHANGED))


def import_catalogue(
    *, actor: Actor, items: Iterable[Item], on_rejected: Callable[[int | str, str], None]
) -> Tally:
    actor.require_operator()
    tally, first = Tally(), dict[tuple[object, ...], int | str]()
    for batch in batches(items, BATCH):
        good = []
        for item in batch:
            key, problem = (
                (item.source, item.source_id, *item.is_ruling * [*item.fields]),
                item.problem,
            )
            if not problem and key in first:
                at = f"line {first[key]}" if isinstance(first[key], int) else first[key]
                problem = f"The id {item.source_id} repeats. The first, at {at}, is kept."
            if problem:
                tally.rejected += 1
                on_rejected(item.where, problem)
            else:
                first[key] = item.where
                good.append(item)
        try:
            with transaction.atomic():
                _store_entries(actor, [item for item in good if not item.is_ruling], tally)
                _store_rulings(actor, [item for item in good if item.is_ruling], tally)
        except IntegrityError:
            raise Conflict("Another import is adding the same entries. Try again later.") from None
    return tally


def _stored(items: Sequence[Item]) -> dict[tuple[str, str], CatalogueEntry]:
    found = CatalogueEntry.objects.filter(source_id__in=[item.source_id for item in items])
    return {(entry.source, entry.source_id): entry for entry in found.select_for_update()}


def _rulings(items: Sequence[Item]) -> dict[str, CatalogueRuling]:
    ids = [item.source_id for item in items if item.source == Catalogue.AIID]
    return CatalogueRuling.objects.select_for_update().in_bulk(ids, field_name="source_id")


def _assign(record: Audited, fields: dict[str, Any]) -> bool:
    is_changed = any(getattr(record, name) != value for name, value in fields.items())
    for name, value in fields.items():
        setattr(record, name, value)
    return is_changed


def _classified(ruling: CatalogueRuling | None) -> dict[str, Any]:
    return (
        {"domain": ruling.domain, "subdomain": ruling.subdomain} if ruling and ruling.domain else {}
    )


def _store_entries(actor: Actor, items: Sequence[Item], tally: Tally) -> None:
    stored, rulings = _stored(items), _rulings(items)
    new: list[CatalogueEntry] = []
    changed: list[CatalogueEntry] = []
    for item in items:
        terms = TERMS[item.source]
        entry = stored.get((item.source, item.source_id)) or CatalogueEntry(
            source=item.source, source_id=item.source_id
        )
        fields = {"licence": terms.licence, "credit": terms.credit, **item.fields}
        fields["link"] = fields.get("link", entry.link) or terms.home
        if item.source == Catalogue.AIID:
            fields |= _classified(rulings.get(item.source_id))
        embedded = text_of(entry)
        is_changed = _assign(entry, fields)
        if text_of(entry) != embedded:
            entry.vector, entry.encoder = None, ""
        if is_changed:
            (changed if entry.pk else new).append(entry)
        tally.has_entries = True
        tally.note(item, UNCHANGED if not is_changed else UPDATED if entry.pk else ADDED)
    _save(actor, new, changed)
    _link_organisations(actor, new + changed)


def _store_rulings(actor: Actor, items: Sequence[Item], tally: Tally) -> None:
    stored, rulings, ruled, changed = _stored(items), _rulings(items), {}, {}
    for item in items:
        ruling = rulings.setdefault(item.source_id, CatalogueRuling(source_id=item.source_id))
        if is_changed := _assign(ruling, item.fields):
            ruling.save()
            ruled[ruling.pk] = ruling
        entry = stored.get((item.source, item.source_id))
        if entry and _assign(entry, _classified(ruling)):
            changed[entry.pk] = entry
        tally.note(item, UPDATED if is_changed else UNCHANGED, is_waiting=entry is None)
    _save(actor, [], list(changed.values()), list(ruled.values()))


def _save(
    actor: Actor,
    new: list[CatalogueEntry],
    changed: list[CatalogueEntry],
    rulings: Sequence[CatalogueRuling] = (),
) -> None:
    for entry in new + changed:
        entry.sector = sector_of(entry.sectors)
        said = (entry.source_id, entry.title, entry.description, entry.subdomain)
        lists = entry.harms + entry.systems + entry.deployer_names + entry.developer_names
        entry.words = folded("\n".join((*said, *lists, *entry.sectors)))
    CatalogueEntry.objects.bulk_create(new)
    for entry in changed:
        entry.save(update_fields=[*entry.aspects["content"], *_DERIVED])
    if new or changed or rulings:
        events.record(
            actor,
            CATALOGUE_IMPORTED,
            created=[*new, *rulings],
            changed=[(entry, "content") for entry in changed],
            data={"added": len(new), "updated": len(changed), "rulings": len(rulings)},
        )
        queue.enqueue("embed_catalogue")
        queue.enqueue("match_catalogue", delay=MATCH_DELAY)  # even if the encoder is down


def _link_organisations(actor: Actor, entries: Sequence[CatalogueEntry]) -> None:
    """Link entries to the organisations that they name, adding those that are new."""
    for role, names_field in _ROLES.items():
        named = [
            (entry.pk, name_key(name), name)
            for entry in entries
            for given in getattr(entry, names_field)
            for name in organisations_in(given)
        ]
        known: dict[str, int] = {}
        for keys in batches({key for _, key, _ in named}):
            known |= Alias.objects.filter(key__in=keys).values_list("key", "organisation")
        for _, key, name in named:
            if key and key not in known:
                known[key] = ensure_organisation(actor=actor, name=name).pk
        link = getattr(CatalogueEntry, role).through
        link.objects.filter(catalogueentry__in=entries).delete()
        pairs = dict.fromkeys((pk, known[key]) for pk, key, _ in named if key)
        link.objects.bulk_create(link(catalogueentry_id=a, organisation_id=b) for a, b in pairs)


def text_of(entry: CatalogueEntry) -> str:
    """Build the text to embed for an entry.

    It is one sentence, since the encoder takes twice the work for a text of several.
    """
    sentences = re.split(r"[.!?]\s+|\s*\n\s*", f"{entry.title}\n{entry.description[:400]}")
    return "; ".join(filter(None, sentences))


def folded(text: str) -> str:
    """Normalise text for search: ignore case, accents and the kind of apostrophe."""
    plain = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return "".join(c for c in plain if not unicodedata.combining(c))
