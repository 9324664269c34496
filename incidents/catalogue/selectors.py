"""Reading the catalogues. They are public, so only what starts from an incident takes a viewer."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

from django.conf import settings
from django.db.models import Count, F, Q, QuerySet

from core.actors import Actor
from core.errors import Conflict
from core.models import Organisation
from incidents.catalogue.services import folded
from incidents.models import Incident, Publication, Report
from incidents.models.catalogue import (
    Catalogue,
    CatalogueEntry,
    CatalogueRuling,
    PublicationVector,
)
from incidents.reports import access
from incidents.triage.search import LONGEST, terms

LIKE = 0.55  # the least cosine at which an entry is shown beside something
Entries = QuerySet[CatalogueEntry]


def entries() -> Entries:
    found = CatalogueEntry.objects.defer("vector", "words")
    newest = (F(name).desc(nulls_last=True) for name in ("year", "occurred_on"))
    return found.order_by(*newest, "source", "-source_id")


def listed() -> Entries:
    """The catalogues' entries, without those that their own editors marked as duplicates."""
    return entries().filter(duplicate_of=None)


def embedded() -> Entries:
    return CatalogueEntry.objects.filter(encoder=settings.ENCODER)


def unembedded() -> Entries:
    return CatalogueEntry.objects.exclude(encoder=settings.ENCODER)


def counts() -> dict[Catalogue, int]:
    counted = dict(listed().order_by().values_list("source").annotate(Count("pk")))
    return {source: counted[source] for source in Catalogue if source in counted}


def true_ids() -> dict[str, str]:
    """Map each AIID duplicate's id to its original's. Duplicates in a circle have none."""
    step = dict(
        CatalogueRuling.objects.exclude(duplicate_of="").values_list("source_id", "duplicate_of")
    )
    ends = {}
    for start in step:
        at, seen = start, set()
        while at in step and at not in seen:
            seen.add(at)
            at = step[at]
        if at not in seen:
            ends[start] = at
    return ends


def same_event(entry: CatalogueEntry) -> Entries:
    first = entry.same_as_id or entry.pk
    return entries().filter(Q(pk=first) | Q(same_as=first)).exclude(pk=entry.pk)


def naming(found: Entries, organisation: Organisation) -> Entries:
    return found.filter(
        Q(pk__in=organisation.catalogued_as_deployer.values("pk"))
        | Q(pk__in=organisation.catalogued_as_developer.values("pk"))
    )


def merely_named() -> Iterable[int]:
    """Organisations in entries that have no member, product, model or report here."""
    roles = (CatalogueEntry.deployers.through, CatalogueEntry.developers.through)
    named = Q(*(Q(pk__in=role.objects.values("organisation")) for role in roles), _connector=Q.OR)
    idle = Organisation.objects.filter(named, memberships=None, deployments=None, ai_models=None)
    reported = Report.objects.exclude(organisation=None).values("organisation")
    return idle.exclude(pk__in=reported).order_by().values_list("pk", flat=True)


def by_words(found: Entries, query: str) -> Entries:
    """Keep the entries that contain every word, or "quoted phrase", of the query."""
    for term in terms(query):
        found = found.filter(words__folded__contains=folded(term))
    return found


def by_meaning(found: Entries, query: str, count: int = 50) -> list[CatalogueEntry]:
    from incidents.grouping import encoding

    if not embedded().exists():
        raise Conflict("No entry is embedded yet, so only search by words works.")
    try:
        [vector] = encoding.encoder().encode([query[:LONGEST]])
    except (OSError, ValueError):
        raise Conflict("The encoder is not available, so only search by words works.") from None
    return _closest(found, vector.tobytes(), count, least=-1)


def _closest(found: Entries, vector: Any, count: int, least: float = LIKE) -> list[CatalogueEntry]:
    rows = list(found.filter(encoder=settings.ENCODER).values_list("pk", "vector"))
    if not rows:
        return []
    from incidents.engine.clustering.similarity import unit
    from incidents.grouping import describing, encoding

    reference = encoding.reference()
    vectors = unit(describing.centres([vector, *(row[1] for row in rows)]))
    vectors = unit(vectors - reference.mean)
    scores = vectors[1:] @ vectors[0]
    ids = [rows[at][0] for at in (-scores).argsort(kind="stable")[:count] if scores[at] >= least]
    by_id = found.in_bulk(ids)
    return [by_id[pk] for pk in ids]


def like_entry(entry: CatalogueEntry) -> list[CatalogueEntry]:
    if entry.encoder != settings.ENCODER:
        return []
    others = listed().filter(same_as=None).exclude(pk__in={entry.pk, entry.same_as_id or entry.pk})
    return _closest(others, entry.vector, 5)


def like_incident(viewer: Actor, incident: Incident) -> list[CatalogueEntry]:
    """The catalogue entries most like an incident.

    Its centroid comes from reporters' words, so those who may not read them get matches for its
    published text.
    """
    is_described = incident.centroid and incident.encoder == settings.ENCODER
    if is_described and access.is_insider(viewer, incident.deployment):
        return _closest(listed().filter(same_as=None), incident.centroid, 3)
    return like_published(incident)


def like_published(incident: Incident) -> list[CatalogueEntry]:
    if (publication := incident.publication) is None:
        return []
    current = PublicationVector.objects.filter(
        encoder=settings.ENCODER, digest=digest_of(publication)
    )
    meaning = current.filter(publication=publication).first()
    return _closest(listed().filter(same_as=None), meaning.vector, 3) if meaning else []


def publications_owed() -> Iterator[Publication]:
    done = dict(
        PublicationVector.objects.filter(encoder=settings.ENCODER).values_list("pk", "digest")
    )
    for publication in Publication.objects.filter(pk__in=access.published().values("publication")):
        if done.get(publication.pk) != digest_of(publication):
            yield publication


def digest_of(publication: Publication) -> str:
    return hashlib.sha256(f"{publication.title}\n{publication.summary}".encode()).hexdigest()
