"""Finding the entries that tell of one event: duplicates in AIID, and matches across catalogues."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from urllib.parse import urlsplit

import numpy as np
from django.conf import settings
from django.db import transaction

from core.db.batches import batches
from incidents.catalogue import selectors
from incidents.catalogue.items import TERMS, host_of
from incidents.models.catalogue import Catalogue, CatalogueEntry

Entries = Sequence[CatalogueEntry]
Pairs = Iterator[tuple[CatalogueEntry, CatalogueEntry]]

# Cosines, after each catalogue's own manner of writing is subtracted. docs/catalogues.md has the
# precision. A pair must stand clear of the next best, or be closer and name one organisation.
CLOSE, LEAD, CLOSER = 0.52, 0.06, 0.62
PRIOR = 20  # entries' worth of general text in a catalogue's mean, which steadies a small one
_CITED = re.compile(r"incidentdatabase\.ai/(?:\w\w/)?cite/0*(\d+)", re.IGNORECASE)
_FIELDS = ["duplicate_of", "same_as", "match_basis"]


def match() -> None:
    """Recompute all matches between entries, so that the order of imports makes no difference."""
    everything = CatalogueEntry.objects.exclude(source=Catalogue.SAMPLE).order_by("pk")
    entries = list(
        everything.defer("description", "words").prefetch_related("deployers", "developers")
    )
    before = {entry: _links(entry) for entry in entries}
    true_id = selectors.true_ids()
    aiid = {entry.source_id: entry for entry in entries if entry.source == Catalogue.AIID}
    by_source = defaultdict(list)
    for entry in entries:
        is_copy = entry.source == Catalogue.AIID and entry.source_id in true_id
        entry.duplicate_of = aiid.get(true_id[entry.source_id]) if is_copy else None
        entry.same_as, entry.match_basis = None, ""
        if not entry.duplicate_of:
            by_source[entry.source].append(entry)
    for entry in entries:
        cited = {true_id.get(n, n) for n in _CITED.findall(" ".join(entry.references))}
        if len(cited) == 1 and (other := aiid.get(cited.pop())):  # several are mere background
            entry.same_as, entry.match_basis = other, CatalogueEntry.Basis.REFERENCE
    for basis, find in (("link", _by_link), ("meaning", _by_meaning)):
        for earlier, later in combinations(Catalogue, 2):
            for entry, other in find(by_source[later], by_source[earlier]):
                if not entry.same_as:
                    entry.same_as, entry.match_basis = other, basis
    for entry in entries:
        if entry.same_as and entry.same_as.same_as:
            entry.same_as = entry.same_as.same_as
    for batch in batches((e for e in entries if _links(e) != before[e]), 200):
        with transaction.atomic():
            CatalogueEntry.objects.bulk_update(batch, _FIELDS)


def _links(entry: CatalogueEntry) -> tuple[object, ...]:
    return entry.duplicate_of_id, entry.same_as_id, entry.match_basis


def _by_page(entries: Entries) -> dict[str, CatalogueEntry]:
    """Map each cited page to the one entry that cites it.

    A page that several entries cite, such as a model's card, points to none of them.
    """
    citing = defaultdict(set)
    for entry in entries:
        for url in {entry.link, *entry.references} - {TERMS[entry.source].home}:
            parts = urlsplit(url)
            query = "&".join(part for part in parts.query.split("&") if not part.startswith("utm_"))
            if path := parts.path.rstrip("/"):
                citing[f"{host_of(url)}{path}?{query}"].add(entry)
    return {page: found.pop() for page, found in citing.items() if len(found) == 1}


def _by_link(later: Entries, earlier: Entries) -> Pairs:
    ours, theirs = _by_page(later), _by_page(earlier)
    return ((ours[page], theirs[page]) for page in sorted(ours.keys() & theirs.keys()))


def _by_meaning(later: Entries, earlier: Entries) -> Pairs:
    """Match entries by their embeddings.

    Each must be the other's closest, and they must be at most a year apart.
    """
    later, earlier = (
        [e for e in side if e.encoder == settings.ENCODER] for side in (later, earlier)
    )
    if not (later and earlier):
        return
    scores = _centred(later) @ _centred(earlier).T
    for row, column in enumerate(scores.argmax(axis=1)):
        entry, other, score = later[row], earlier[column], scores[row, column]
        if score < CLOSE or not (entry.year and other.year) or abs(entry.year - other.year) > 1:
            continue
        rivals = np.delete(scores[row], column), np.delete(scores[:, column], row)
        lead = score - max(side.max(initial=0) for side in rivals)
        if lead >= LEAD or (lead > 0 and score >= CLOSER and _named(entry) & _named(other)):
            yield entry, other


def _named(entry: CatalogueEntry) -> set[object]:
    return {*entry.deployers.all(), *entry.developers.all()}


def _centred(entries: Entries) -> np.ndarray:
    from incidents.engine.clustering.similarity import unit
    from incidents.grouping import describing, encoding

    vectors = describing.centres([entry.vector for entry in entries])
    mean = (vectors.sum(axis=0) + PRIOR * encoding.reference().mean) / (len(entries) + PRIOR)
    return unit(vectors - mean)
