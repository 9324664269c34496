"""The jobs of the catalogues."""

from core.jobs.queue import job
from incidents.catalogue import selectors
from incidents.publishing.events import INCIDENT_PUBLISHED, INCIDENT_UNPUBLISHED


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
    """Does nothing. A site of 0.1.0 may still hold jobs of this name."""


@job("embed_publications", queue="settling", on=[INCIDENT_PUBLISHED, INCIDENT_UNPUBLISHED])
def embed_publications(key: str) -> None:
    from incidents.catalogue import embedding

    embedding.embed_publications()
