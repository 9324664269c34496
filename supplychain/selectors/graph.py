"""Walking the lineage, up from a release and down from a model."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from supplychain.models import AIModel, Lineage, Release


@dataclass(frozen=True)
class Trace:
    """A release's models, and everything that they derive from, nearest first."""

    ai_models: list[AIModel]
    lineage: list[Lineage]

    @property
    def upstream(self) -> list[AIModel]:
        return list(dict.fromkeys(link.parent for link in self.lineage))


class Traces(dict[int | None, Trace]):
    """Traces by release id, each looked up once."""

    def __missing__(self, release_id: int | None) -> Trace:
        used = list(AIModel.objects.filter(releases=release_id)) if release_id else []
        self[release_id] = Trace(used, ancestry(model.pk for model in used))
        return self[release_id]


def _walk(ids: Iterable[int], start: str, end: str) -> list[Lineage]:
    links: list[Lineage] = []
    seen = frontier = set(ids)
    while frontier:
        step = Lineage.objects.filter(**{f"{start}__in": frontier}).order_by("pk")
        found = list(step.select_related("child", "parent"))
        links += found
        frontier = {getattr(link, end) for link in found} - seen
        seen = seen | frontier
    return links


def ancestry(model_ids: Iterable[int]) -> list[Lineage]:
    return _walk(model_ids, "child_id", "parent_id")


def descent(model_ids: Iterable[int]) -> list[Lineage]:
    return _walk(model_ids, "parent_id", "child_id")


def releases_on(model_ids: Iterable[int]) -> QuerySet[Release]:
    """Releases that run any of these models, or a model derived from one."""
    ids = set(model_ids)
    ids |= {link.child_id for link in descent(ids)}
    return Release.objects.filter(ai_models__in=ids).distinct()


def releases_supplied_by(organisation_ids: Iterable[int]) -> QuerySet[Release]:
    own = AIModel.objects.filter(provider__in=organisation_ids)
    return releases_on(own.values_list("pk", flat=True))
