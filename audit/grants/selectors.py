"""Reading audit grants, and what they open."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet

from audit.models import Grant, Scope
from core import clock
from core.actors import Actor
from core.models import Organisation, User
from supplychain.lineage import graph
from supplychain.models import AIModel, Deployment, ModelUse
from supplychain.registry import selectors as registry


def current(user: User) -> QuerySet[Grant]:
    return Grant.objects.filter(auditor=user, until__gte=clock.today(), revoked_at=None)


def _opened(scopes: QuerySet[Scope]) -> set[int]:
    """The deployments that these scopes give access to.

    A model opens each deployment that has, in any release, run it or a descendant of it.
    """
    named = list(scopes.values_list("deployment_id", "ai_model_id"))
    opened = {deployment for deployment, _ in named if deployment}
    if models := {model for _, model in named if model}:
        opened |= set(graph.releases_on(models).values_list("deployment_id", flat=True))
    return opened


def _audited(scopes: QuerySet[Scope]) -> QuerySet[Organisation]:
    deployers = Deployment.objects.filter(pk__in=_opened(scopes)).values("deployer")
    providers = scopes.values("ai_model__provider")
    return Organisation.objects.filter(Q(pk__in=deployers) | Q(pk__in=providers))


def granted_deployments(user: User) -> Iterable[int]:
    return _opened(Scope.objects.filter(grant__in=current(user)))


def granted_organisations(user: User) -> Iterable[int]:
    return _audited(Scope.objects.filter(grant__in=current(user))).values_list("pk", flat=True)


def deployments_of(grant: Grant) -> QuerySet[Deployment]:
    return registry.deployments().filter(pk__in=_opened(grant.scopes.all()))


def organisations_of(grant: Grant) -> QuerySet[Organisation]:
    """Whom it audits: the deployers of what it opens, and the providers of the models named."""
    return _audited(grant.scopes.all())


def _touching(organisation_ids: list[int]) -> QuerySet[Scope]:
    uses = ModelUse.objects.filter(release__deployment__deployer__in=organisation_ids)
    run = set(uses.values_list("ai_model_id", flat=True))
    run |= {link.parent_id for link in graph.ancestry(run)}
    return Scope.objects.filter(
        Q(deployment__deployer__in=organisation_ids)
        | Q(ai_model__provider__in=organisation_ids)
        | Q(ai_model__in=run)
    )


def grants(viewer: Actor) -> QuerySet[Grant]:
    """The grants that the viewer may see: as operator, auditor or audited organisation."""
    found = Grant.objects.select_related("auditor")
    if viewer.is_operator:
        return found
    audited = Q(pk__in=_touching(viewer.organisations()).values("grant"))
    return found.filter(audited | Q(auditor=viewer.user)) if viewer.user else found.filter(audited)


def grants_on(viewer: Actor, organisation: Organisation) -> QuerySet[Grant]:
    return grants(viewer).filter(pk__in=_touching([organisation.pk]).values("grant"))


def is_party(viewer: Actor, grant: Grant) -> bool:
    """Whether the viewer is one of those who made the grant, and so sees all of it."""
    return viewer.is_operator or viewer.user == grant.auditor


def name_scopes(viewer: Actor, shown: Iterable[Grant]) -> list[Grant]:
    """Give each grant `named`. An audited organisation does not learn who else is audited."""
    listed = list(shown)
    scopes = Scope.objects.filter(grant__in=listed).select_related("deployment", "ai_model")
    own = set(_touching(viewer.organisations()).values_list("pk", flat=True))
    named: dict[int, list[Deployment | AIModel]] = {grant.pk: [] for grant in listed}
    whole = {grant.pk for grant in listed if is_party(viewer, grant)}
    for scope in scopes:
        if (item := scope.deployment or scope.ai_model) and (
            scope.grant_id in whole or scope.pk in own
        ):
            named[scope.grant_id].append(item)
    for grant in listed:
        grant.named = named[grant.pk]
    return listed
