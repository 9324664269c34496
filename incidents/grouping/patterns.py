"""Linking incidents of different deployments into patterns."""

from collections import Counter, defaultdict
from itertools import chain

import numpy as np
from django.db import transaction

from core.actors import SYSTEM
from core.db.batches import batches
from core.log import events
from incidents.engine.clustering import grouping
from incidents.grouping import encoding
from incidents.grouping.describing import centres, with_centres
from incidents.grouping.events import PATTERNS_FOUND
from incidents.models import Incident, Pattern
from supplychain.locking import lock

MAX_INCIDENTS = 20_000  # those with the latest reports; older ones keep their pattern


def find_patterns() -> None:
    """Group incidents of different deployments into patterns.

    A pattern's id stays with most of its incidents. If nothing changes, nothing is logged.
    """
    latest = with_centres().order_by("-last_report_at", "pk")[:MAX_INCIDENTS]
    rows = sorted(latest.values_list("pk", "deployment", "centroid"))
    groups = defaultdict(list)
    if len({row[1] for row in rows}) > 1:
        owners = np.array([row[1] for row in rows], dtype=np.int64)
        labels = grouping.link(centres([row[2] for row in rows]), owners, encoding.reference())
        for (pk, *_), label in zip(rows, labels.tolist(), strict=True):
            if label >= 0:
                groups[label].append(pk)
    _store(sorted(groups.values(), key=len, reverse=True), {row[0] for row in rows})


@transaction.atomic
def _store(groups: list[list[int]], seen: set[int]) -> None:
    before = dict(Incident.objects.exclude(pattern=None).values_list("pk", "pattern"))
    live = with_centres().exclude(pattern=None).values_list("pk", flat=True)
    kept = {before.pop(pk) for pk in set(live) & before.keys() - seen}
    after: dict[int, int] = {}
    created, taken = [], set()
    for members in groups:
        votes = Counter(before[pk] for pk in members if pk in before and before[pk] not in taken)
        if not votes:
            created.append(Pattern.objects.create())
        pattern_id = votes.most_common(1)[0][0] if votes else created[-1].pk
        taken.add(pattern_id)
        after |= dict.fromkeys(members, pattern_id)
    moved = defaultdict(list)
    for pk in {*before, *after}:
        if before.get(pk) != after.get(pk):
            moved[after.get(pk)].append(pk)
    owners: set[int] = set()
    for batch in batches(chain(*moved.values())):
        owners.update(Incident.objects.filter(pk__in=batch).values_list("deployment", flat=True))
    for deployment_id in sorted(owners):
        lock(deployment_id)
    for target, ids in moved.items():
        for batch in batches(ids):
            Incident.objects.filter(pk__in=batch).update(pattern=target)
    heirs = {old: after[pk] for pk, old in before.items() if old not in taken and pk in after}
    heirs = {old: heir for old, heir in heirs.items() if old not in kept}
    absorbed = list(Pattern.objects.filter(pk__in=heirs))
    for pattern in absorbed:
        pattern.merged_into_id = heirs[pattern.pk]
        pattern.store("redirect")
    if moved:
        events.record(
            SYSTEM,
            PATTERNS_FOUND,
            created=created,
            changed=[(pattern, "redirect") for pattern in absorbed],
            data={str(pattern or "none"): sorted(ids) for pattern, ids in moved.items()},
        )
