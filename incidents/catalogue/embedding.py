"""Embedding entries and published summaries, and suggesting each entry's kind of harm."""

from collections import defaultdict

from django.conf import settings
from django.db import transaction

from core.db.batches import batches
from core.jobs import queue
from incidents.catalogue import selectors
from incidents.catalogue.services import text_of
from incidents.grouping import describing, encoding
from incidents.models.catalogue import CatalogueEntry, PublicationVector
from incidents.reports import access

AT_ONCE = 128  # a few seconds, after which other jobs get their turn


def embed_next() -> None:
    """Embed some entries, and owe the rest. One that the encoder fails on holds up no other."""
    entries = list(selectors.unembedded().order_by("pk")[:AT_ONCE])
    failures = []
    if entries:
        encoding.encoder()  # if it cannot load, there is no point in trying each entry
        encoding.reference()  # pages need it, and must not wait for it
        if _failure(entries):
            failures = [error for entry in entries if (error := _failure([entry]))]
    if len(failures) < len(entries) == AT_ONCE:
        queue.enqueue("embed_catalogue")
        return
    queue.enqueue("match_catalogue")
    queue.enqueue("classify_catalogue")
    if failures:
        raise failures[0]


def _failure(entries: list[CatalogueEntry]) -> Exception | None:
    try:
        _embed(entries)
    except Exception as error:
        return error
    return None


def _embed(entries: list[CatalogueEntry]) -> None:
    vectors = encoding.encoder().encode([text_of(entry) for entry in entries])
    with transaction.atomic():
        for entry, vector in zip(entries, vectors, strict=True):
            # If an import has changed its words meanwhile, it stays owed.
            same = {"pk": entry.pk, "title": entry.title, "description": entry.description}
            CatalogueEntry.objects.filter(**same).update(
                vector=vector.tobytes(), encoder=settings.ENCODER
            )


def classify() -> None:
    """Suggest a domain for every entry; and for every incident, with what the entries now teach."""
    rows = list(selectors.embedded().values_list("pk", "vector"))
    if not rows:
        return
    suggestions = describing.classifier().suggest(describing.centres([row[1] for row in rows]))
    by_domain = defaultdict(list)
    for (pk, _), (domain, _) in zip(rows, suggestions, strict=True):
        by_domain[domain].append(pk)
    for domain, ids in by_domain.items():
        for batch in batches(ids):
            stale = CatalogueEntry.objects.filter(pk__in=batch).exclude(suggested_domain=domain)
            stale.update(suggested_domain=domain)
    queue.enqueue("suggest_domains")
    queue.enqueue("embed_publications")


def embed_publications() -> None:
    PublicationVector.objects.exclude(
        publication__in=access.published().values("publication")
    ).delete()
    if not selectors.embedded().exists():
        return
    for publication in selectors.publications_owed():
        [vector] = encoding.encoder().encode([f"{publication.title}\n{publication.summary}"])
        digest, name = selectors.digest_of(publication), settings.ENCODER
        PublicationVector.objects.update_or_create(
            publication=publication,
            defaults={"digest": digest, "encoder": name, "vector": vector.tobytes()},
        )
