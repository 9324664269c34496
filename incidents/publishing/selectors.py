"""Finding the published incidents that are like a new report."""

import re
from collections import Counter

from core.db.folding import fold
from incidents.models import Incident
from incidents.reports import access
from supplychain.models import Deployment


def similar_published(deployment: Deployment, text: str, count: int = 3) -> list[Incident]:
    """Find published incidents that share word stems with a text.

    It uses no embeddings, since intake never waits for the encoder.
    """

    def stems(words: str) -> set[str]:
        return {word[:5] for word in re.findall(r"\w{4,}", fold(words))}

    asked = stems(text)
    incidents = list(access.published().filter(deployment=deployment)[:200])
    own = {
        item: stems(f"{item.publication.title} {item.publication.summary}") & asked
        for item in incidents
        if item.publication
    }
    shared = Counter(stem for found in own.values() for stem in found)
    weight = {item: sum(1 / shared[stem] for stem in found) for item, found in own.items() if found}
    return sorted(weight, key=lambda item: -weight[item])[:count]
