"""The jobs of the catalogues, and the imports that the upload page offers."""

from core.imports import mentions
from core.imports.importers import register
from core.jobs.queue import job, subscribe
from incidents.catalogue import selectors, uploads

register(uploads.REPORTS)
register(uploads.CATALOGUE)
mentions.sources.append(selectors.merely_named)


# None of these is in the queue that places new reports, which must not wait for a catalogue.
@job("embed_catalogue", queue="settling", when=lambda: selectors.unembedded().exists())
def embed_catalogue(key: str) -> None:
    from incidents.catalogue import embedding

    embedding.embed_next()


@job("match_catalogue", queue="settling")
def match_catalogue(key: str) -> None:
    from incidents.catalogue import matching

    matching.match()


@job("classify_catalogue", queue="settling")
def classify_catalogue(key: str) -> None:
    from incidents.catalogue import embedding

    embedding.classify()


@job("embed_publications", queue="settling")
def embed_publications(key: str) -> None:
    from incidents.catalogue import embedding

    embedding.embed_publications()


for kind in ("incident.published", "incident.unpublished"):
    subscribe(kind, embed_publications, lambda event: "")
