"""Walking the lineage, up from a report and down from a model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from supplychain.models import AIModel, Lineage, ModelSet, Release


@dataclass(frozen=True)
class Trace:
    """A report's models, and everything that they derive from, nearest first."""

    ai_models: list[AIModel]
    lineage: list[Lineage]

    @property
    def upstream(self) -> list[AIModel]:
        return list(dict.fromkeys(link.parent for link in self.lineage))


def trace_of(used: Iterable[AIModel]) -> Trace:
    used = list(used)
    return Trace(used, ancestry(model.pk for model in used))


class Traces(dict[str | None, Trace]):
    """Traces by a report's `model_set_id`, each looked up once."""

    def __missing__(self, key: str | None) -> Trace:
        self[key] = trace_of(AIModel.objects.filter(pk__in=ModelSet.ids_in(key)))
        return self[key]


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


def with_descendants(model_ids: Iterable[int]) -> set[int]:
    ids = set(model_ids)
    return ids | {link.child_id for link in descent(ids)}


def releases_on(model_ids: Iterable[int]) -> QuerySet[Release]:
    """Releases that run any of these models, or a model derived from one."""
    return Release.objects.filter(ai_models__in=with_descendants(model_ids)).distinct()


def releases_supplied_by(organisation_ids: Iterable[int]) -> QuerySet[Release]:
    own = AIModel.objects.filter(provider__in=organisation_ids)
    return releases_on(own.values_list("pk", flat=True))


def traced_to(model_ids: Iterable[int]) -> Q:
    """The condition on reports that they trace to any of these models, or to a descendant."""
    members = ModelSet.ai_models.through.objects.filter(aimodel__in=with_descendants(model_ids))
    return Q(model_set__in=members.values("modelset"))


def traced_to_providers(organisation_ids: Iterable[int]) -> Q:
    own = AIModel.objects.filter(provider__in=organisation_ids)
    return traced_to(own.values_list("pk", flat=True))


def trace_of_reports(reports: QuerySet[Any]) -> Trace:
    """All that any of these reports traces to."""
    keys = reports.order_by().values_list("model_set", flat=True).distinct()
    ids = {pk for key in keys for pk in ModelSet.ids_in(key)}
    return trace_of(AIModel.objects.filter(pk__in=ids).select_related("provider"))
