"""Reading the registry. All of it is public, so these selectors need no viewer."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher

from django.db.models import Q, QuerySet

from core.accounts.names import name_key
from core.errors import Refused
from core.models import Organisation
from supplychain.models import AIModel, Deployment, Lineage, ModelUse, Release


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


def deployments() -> QuerySet[Deployment]:
    return Deployment.objects.select_related("deployer")


def ai_models() -> QuerySet[AIModel]:
    return AIModel.objects.select_related("provider")


def releases() -> QuerySet[Release]:
    return Release.objects.select_related("deployment").prefetch_related("ai_models")


def deployment_named(slug: str) -> Deployment:
    if deployment := deployments().filter(slug=slug.strip().lower()).first():
        return deployment
    raise Refused(f"There is no deployment with the slug “{slug[:80]}”.", field="deployment")


def deployments_matching(query: str) -> QuerySet[Deployment]:
    found = deployments()
    for word in query.split()[:8]:
        found = found.filter(
            Q(name__icontains=word) | Q(slug__icontains=word) | Q(deployer__name__icontains=word)
        )
    return found


def _likeness(typed: str, name: str) -> float:
    key = name_key(name)
    if min(len(typed), len(key)) >= 3 and typed != key and (typed in key or key in typed):
        return 0.9
    matcher = SequenceMatcher(None, typed, key)
    return matcher.ratio() if matcher.real_quick_ratio() > 0.7 else 0


def places_like(text: str) -> list[tuple[Deployment | Organisation, bool]]:
    """Products and organisations that someone may mean, and whether each is named exactly."""
    typed = name_key(text)
    if not typed:
        return []
    scored: list[tuple[float, Deployment | Organisation]] = []
    for item in deployments():
        own = max(_likeness(typed, item.name), _likeness(typed, item.slug))
        scored.append((max(own, 0.85 * _likeness(typed, item.deployer.name)), item))
    scored += [(0.99 * _likeness(typed, item.name), item) for item in Organisation.objects.all()]
    scored.sort(key=lambda pair: -pair[0])
    return [(item, score >= 0.99) for score, item in scored[:6] if score > 0.7]


def providing_uses() -> QuerySet[ModelUse]:
    """Where a deployer has substantially modified a model, or offers it to others."""
    return ModelUse.objects.filter(Q(is_substantial=True) | Q(is_offered=True))


def is_provider(organisation: Organisation) -> bool:
    """Whether it has a provider's duties: for a model of its own, or for one that it deploys."""
    own = providing_uses().filter(release__deployment__deployer=organisation)
    return organisation.ai_models.exists() or own.exists()
