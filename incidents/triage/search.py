"""Finding reports by their words or their meaning. Both go by the masked text alone."""

import heapq
import re
from collections.abc import Iterable

from django.conf import settings
from django.db.models import Q, QuerySet

from core.actors import Actor
from core.db.batches import batches
from core.db.folding import fold
from core.errors import Conflict
from core.web.pages import ids_in
from incidents.models import Report
from incidents.models.masked import matching
from incidents.reports import access
from supplychain.registry import selectors as registry

MAX_WORDS = 12
LONGEST = 500
SCANNED = 5000  # up to this many reports, each vector is compared
SHORTLISTS = (1000, 20_000)


def terms(query: str) -> list[str]:
    """Split a query into words and "quoted phrases", accepting curly quotation marks."""
    found = re.findall(r'"([^"]+)"|([^\s"]+)', fold(query[:LONGEST].replace("\0", "")))
    return [phrase or word for phrase, word in found[:MAX_WORDS]]


def word_filter(query: str, *fields: str) -> Q:
    """Build a filter that needs every term, whatever its case, accents and apostrophes."""
    wanted = Q()
    for term in terms(query):
        wanted &= Q(*((f"{field}__folded__contains", term) for field in fields), _connector=Q.OR)
    return wanted


def by_words(reports: QuerySet[Report], query: str) -> QuerySet[Report]:
    """Find reports by their words, or by a number such as "12", "#12" or "report 12"."""
    numbered = Q(pk__in=ids_in([query.strip().casefold().removeprefix("report")]))
    worded = word_filter(query, "words", "gist", "conversation")
    return (matching(reports, worded, or_else=numbered) if worded else reports).order_by("-pk")


def by_meaning(viewer: Actor, reports: QuerySet[Report], query: str, count: int = 50) -> list[int]:
    """The ids of the closest among the given reports, closest first."""
    from incidents.engine.clustering import sketches
    from incidents.engine.clustering.similarity import unit
    from incidents.grouping import encoding, index
    from incidents.grouping.voices import matrix

    embedded = reports.filter(embedding__encoder=settings.ENCODER, embedding__says_nothing=False)
    if not embedded.exists():
        return []
    try:
        reference = encoding.reference()
        asked = encoding.encoder().encode([query[:LONGEST]])
    except (OSError, ValueError):
        raise Conflict("The encoder is not available, so only search by words works.") from None
    rows = embedded.order_by().values_list("pk", "embedding__vector")
    found: Iterable[tuple[int, bytes]] = rows.iterator(SCANNED)
    if reports.order_by()[SCANNED:].exists():
        readable = registry.deployments() if viewer.is_researcher else access.deployments(viewer)
        indexes, sketch = index.of_each(readable), sketches.of(asked, reference)
        for size in SHORTLISTS:  # the narrower the filter, the fewer of a shortlist pass it
            shortlist = list(rows.filter(pk__in=index.nearest(indexes, sketch, size)))
            if len(shortlist) >= 5 * count:
                found = shortlist
                break
    [wanted] = unit(asked - reference.mean)
    best: list[tuple[float, int]] = []
    for batch in batches(found, SCANNED):
        vectors = matrix((row[1] for row in batch), len(wanted))
        scores = unit(vectors - reference.mean) @ wanted
        scored = zip(scores.tolist(), (row[0] for row in batch), strict=True)
        best = heapq.nlargest(count, [*best, *scored])
    return [pk for _, pk in best]
