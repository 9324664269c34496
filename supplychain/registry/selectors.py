"""Finding and listing the registry's records."""

from django.db.models import Count, Exists, OuterRef, Prefetch, Q, QuerySet

from core.accounts.names import name_key
from core.errors import Refused
from core.models import Alias, Membership, Organisation
from supplychain.lineage.selectors import ai_models
from supplychain.models import AIModel, Deployment, ModelUse, Release


def deployments() -> QuerySet[Deployment]:
    """List deployments, with those from an inventory last.

    Otherwise a list that is cut short would hold nothing else.
    """
    found = Deployment.objects.select_related("deployer").alias(is_listed=Q(inventory_key=""))
    return found.order_by("-is_listed", "name", "pk")


def releases(*, with_withdrawn: bool = False) -> QuerySet[Release]:
    uses = ModelUse.objects.select_related("ai_model__provider", "host", "asserted_by")
    rows = Release.with_withdrawn if with_withdrawn else Release.objects
    found = rows.select_related("deployment__deployer")
    return found.prefetch_related("ai_models", Prefetch("uses", uses.order_by("pk")))


def organisations() -> QuerySet[Organisation]:
    """List organisations, each annotated with `claimed` and `provides`.

    These agree with `is_claimed` and `is_provider`.
    """
    outer = OuterRef("pk")
    return Organisation.objects.annotate(
        claimed=Exists(Membership.objects.filter(organisation=outer)),
        provides=Exists(AIModel.objects.filter(provider=outer, withdrawn_at=None))
        | Exists(providing_uses().filter(release__deployment__deployer=outer)),
    )


def organisations_counted() -> QuerySet[Organisation]:
    return organisations().annotate(
        product_count=Count("deployments", distinct=True),
        model_count=Count("ai_models", distinct=True),
    )


def organisation_at(slug: str) -> Organisation | None:
    """The organisation at this address, or the one that it was merged into."""
    return organisations().filter(Q(slug=slug) | Q(absorbed__slug=slug)).first()


def providing_uses() -> QuerySet[ModelUse]:
    """Where a deployer has substantially modified a model, or offers it to others."""
    return ModelUse.objects.filter(Q(is_substantial=True) | Q(is_offered=True))


def is_provider(organisation: Organisation) -> bool:
    """Whether it has a provider's duties: for a model of its own, or for one that it deploys."""
    own = providing_uses().filter(release__deployment__deployer=organisation)
    return organisation.ai_models.filter(withdrawn_at=None).exists() or own.exists()


def deployment_named(slug: str) -> Deployment:
    if deployment := deployments().filter(slug=slug.strip().lower()).first():
        return deployment
    raise Refused(f"There is no deployment with the slug “{slug[:80]}”.", field="deployment")


def _words(query: str) -> list[str]:
    return query.replace("\0", "")[:200].split()[:8]


def deployments_matching(query: str) -> QuerySet[Deployment]:
    found = deployments()
    for word in _words(query):
        found = found.filter(
            Q(name__folded__contains=word)
            | Q(slug__icontains=word)
            | Q(deployer__name__folded__contains=word)
        )
    return found


def models_matching(query: str) -> QuerySet[AIModel]:
    found = ai_models().filter(withdrawn_at=None)
    for word in _words(query):
        found = found.filter(
            Q(name__folded__contains=word) | Q(provider__name__folded__contains=word)
        )
    return found


def organisations_matching(query: str) -> QuerySet[Organisation]:
    found = organisations()
    for word in _words(query):
        spelled = Alias.objects.filter(key__contains=name_key(word) or word).values("organisation")
        found = found.filter(Q(name__folded__contains=word) | Q(pk__in=spelled))
    return found
