"""Counting reporters by group, for the fixed tables of datasets. The caller hides small counts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from incidents.attributes import QUESTIONS, _opened
from incidents.models import Report


@dataclass(frozen=True)
class GroupCounts:
    deployment_id: int
    harm: int | None  # as the reporters chose it, never by incident, which a triager can change
    reporters: int
    groups: dict[str, dict[str, int]]  # by attribute, then by answer


def count(start: datetime, end: datetime) -> Iterator[GroupCounts]:
    """Of first-hand reports filed in the period. The first of several copies speaks for them."""
    reports = Report.objects.filter(
        channel=Report.Channel.FIRST_HAND,
        received_at__gte=start,
        received_at__lt=end,
        erased_at=None,
    ).exclude(status=Report.Status.QUARANTINED)
    strata: dict[tuple[int, int], dict[str, int]] = defaultdict(dict)
    rows = reports.order_by("pk").values_list("deployment", "domain", "voice", "pk")
    for deployment_id, harm, voice, pk in rows.iterator(5000):
        if deployment_id:
            strata[deployment_id, harm or 0].setdefault(voice, pk)
    for (deployment_id, harm), voices in sorted(strata.items()):
        given = Counter(pair for own in _opened(voices.values()).values() for pair in own.items())
        groups = {
            name: {answer: given[name, answer] for answer in answers}
            for name, (_, answers) in QUESTIONS.items()
        }
        yield GroupCounts(deployment_id, harm or None, len(voices), groups)
