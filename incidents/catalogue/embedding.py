"""Embedding entries and published summaries, and suggesting each entry's kind of harm."""

from django.conf import settings
from django.db import transaction

from core.jobs import queue
from incidents.catalogue import selectors
from incidents.catalogue.services import text_of
from incidents.engine.encoding import reader
from incidents.grouping import encoding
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
    queue.enqueue("embed_publications")
    if failures:
        raise failures[0]


def _failure(entries: list[CatalogueEntry]) -> Exception | None:
    try:
        _embed(entries)
    except Exception as error:
        return error
    return None


def _embed(entries: list[CatalogueEntry]) -> None:
    texts = [text_of(entry) for entry in entries]
    vectors, readings = encoding.encoder().encode(texts), reader.load().read(texts)
    with transaction.atomic():
        for entry, vector, reading in zip(entries, vectors, readings, strict=True):
            # If an import has changed its words meanwhile, it stays owed.
            same = {"pk": entry.pk, "title": entry.title, "description": entry.description}
            CatalogueEntry.objects.filter(**same).update(
                vector=vector.tobytes(), encoder=settings.ENCODER, suggested_domain=reading.domain
            )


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
