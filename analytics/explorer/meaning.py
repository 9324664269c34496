"""Laying cases out on a plane by their meaning. Only the two coordinates leave this module."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

import numpy as np
from django.conf import settings

from analytics.explorer.selectors import SITE, Case, Selection
from incidents.reports import access

MAX_POINTS = 1000
FEW = 10  # too few for neighbourhoods, so their principal components are drawn


def place(selection: Selection) -> tuple[list[tuple[Case, tuple[float, float]]], int]:
    """Cases with their coordinates, and how many could have been placed.

    A place is derived from text, so an incident's comes only from reports that the viewer may read.
    """
    reports = access.reports(selection.viewer).filter(
        pk__in=selection.reports, embedding__encoder=settings.ENCODER
    )
    entries = selection.entries.filter(encoder=settings.ENCODER, vector__isnull=False)
    known = {(True, pk) for pk in reports.values_list("incident", flat=True).distinct()}
    known |= {(False, pk) for pk in entries.values_list("pk", flat=True)}
    cases = [case for case in selection.cases if _key(case) in known]
    chosen = _thinned(cases)
    ids = {
        own: [case.record.pk for case in chosen if _key(case)[0] == own] for own in (True, False)
    }
    sums: dict[tuple[bool, int], Any] = defaultdict(int)
    for own, rows in {
        True: reports.filter(incident__in=ids[True]).values_list("incident", "embedding__vector"),
        False: entries.filter(pk__in=ids[False]).values_list("pk", "vector"),
    }.items():
        for pk, vector in rows.iterator(2000):
            sums[own, pk] += np.frombuffer(vector or b"", dtype=np.float32)
    chosen = [case for case in chosen if _key(case) in sums]
    vectors = b"".join(sums[_key(case)].tobytes() for case in chosen)
    return list(zip(chosen, _project(vectors, len(chosen)), strict=True)), len(cases)


def _key(case: Case) -> tuple[bool, int]:
    return case.source == SITE, case.record.pk


def _thinned(cases: list[Case]) -> list[Case]:
    """The site's largest incidents, and an even spread of the entries."""
    own = [case for case in cases if case.source == SITE]
    entries = cases[len(own) :]
    own = own[: max(MAX_POINTS - len(entries), MAX_POINTS // 2)]
    room = min(MAX_POINTS - len(own), len(entries))
    return own + [entries[n * len(entries) // room] for n in range(room)]


@lru_cache(maxsize=8)  # the page, its CSV and its API call ask for the same map
def _project(vectors: bytes, count: int) -> list[tuple[float, float]]:
    if count < 2:
        return [(0.0, 0.0)] * count
    from sklearn.manifold import TSNE
    from sklearn.preprocessing import normalize

    rows = normalize(np.frombuffer(vectors, dtype=np.float32).reshape(count, -1))
    left, spread, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    points = (left * spread)[:, :50]
    if count > FEW and spread[1] > 1e-6:
        layout = TSNE(perplexity=min(30, count / 4), max_iter=500, random_state=0)
        points = layout.fit_transform(normalize(points))
    return [(round(float(x), 2), round(float(y), 2)) for x, y in points[:, :2]]
