"""Reading tiers, the make-up of users, and what is owed. Tiers are public, and need no viewer."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Case, IntegerField, Max, OuterRef, QuerySet, Subquery, When
from django.db.models.functions import Coalesce

from core.actors import Actor, Right
from core.models import Organisation
from supplychain import selectors as registry
from supplychain.duties import questions, tiers
from supplychain.models import Deployment
from supplychain.models.duties import Assessment, BaseRates, Disclosure, Source, Tier


@dataclass(frozen=True)
class Owed:
    """One thing that an organisation has still to do."""

    what: str
    url: str  # where to do it
    deployment: Deployment | None = None
    due_at: datetime | None = None


owed_sources: list[Callable[[Actor, Organisation], Iterable[Owed]]] = []
"""Each takes the viewer (a member, or the operator) and the organisation. Add from `tasks.py`."""


def tier_sql(path: str = "") -> Coalesce:
    """The tier in a query of deployments, or of rows that lead to one by `path`."""
    prefix = f"{path}__" if path else ""
    last = Assessment.objects.filter(deployment=OuterRef(path or "pk")).order_by("-pk")
    is_high = When(**{f"{prefix}sector__in": tiers.HIGH_BY_DEFAULT}, then=Tier.HIGH.value)
    default = Case(is_high, default=Tier.MODERATE.value)
    return Coalesce(Subquery(last.values("tier")[:1]), default, output_field=IntegerField())


def tier_of(deployment: Deployment) -> Tier:
    last = deployment.assessments.last()
    return Tier(last.tier) if last and last.tier else tiers.by_default(deployment.sector)


def answer_days(deployment: Deployment) -> int:
    return tiers.days(tier_of(deployment))


def required_evaluations(deployment: Deployment) -> list[tiers.Cell]:
    return tiers.evaluations(tier_of(deployment))


def served_by(provider: Organisation) -> QuerySet[Deployment]:
    """Its own deployments, and those that have run its models or their descendants."""
    running = registry.releases_supplied_by([provider.pk]).values("deployment")
    return Deployment.objects.filter(pk__in=running) | Deployment.objects.filter(deployer=provider)


def provider_tier(provider: Organisation) -> Tier:
    return Tier(served_by(provider).aggregate(top=Max(tier_sql()))["top"] or Tier.LOW)


def may_read_base_rates(viewer: Actor, deployment: Deployment) -> bool:
    """Auditors within their grant, jobs, and those who may enter them."""
    return deployment.pk in viewer.granted or viewer.may(Right.RELEASE, deployment.deployer_id)


def base_rate_versions(viewer: Actor, deployment: Deployment) -> QuerySet[BaseRates]:
    versions = deployment.base_rates.all()
    return versions if may_read_base_rates(viewer, deployment) else versions.none()


def base_rates(
    viewer: Actor, deployment: Deployment, *, at: datetime | None = None
) -> BaseRates | None:
    """The make-up in force, now or `at` a time: `shares`, `source`, `version`, `recorded_at`.

    The operator's figures stand over the deployer's, who could otherwise raise a group's share
    until no excess of reports showed.
    """
    versions = base_rate_versions(viewer, deployment)
    if at:
        versions = versions.filter(recorded_at__lte=at)
    return versions.filter(source=Source.OPERATOR).last() or versions.last()


class Duty(NamedTuple):
    """One disclosure that a tier asks for. With no question, it is the make-up of users."""

    subject: questions.Subject
    question: questions.Question | None
    is_met: bool


def disclosure_duties(organisation: Organisation) -> list[Duty]:
    last = Disclosure.objects.filter(deployment=OuterRef("pk")).order_by("-version")
    deployments: QuerySet[Any] = organisation.deployments.annotate(
        tier=tier_sql(), texts=Subquery(last.values("texts")[:1]), rates=Max("base_rates")
    )
    subjects = [(item, item.tier, item.texts or {}) for item in deployments.order_by("name")]
    duties = [
        Duty(item, None, bool(item.rates))
        for item, tier, _ in subjects
        if tier >= questions.BASE_RATES_FROM
    ]
    if organisation.ai_models.exists():
        own = organisation.disclosures.last()
        subjects.insert(0, (organisation, provider_tier(organisation), own.texts if own else {}))
    return [
        Duty(subject, question, question.name in texts)
        for subject, tier, texts in subjects
        for question in questions.asked_of(subject)
        if tier >= question.owed_from
    ] + duties


class Disclosed(NamedTuple):
    given: int
    owed: int


def disclosed(organisation: Organisation) -> Disclosed:
    """How many of the fields that it owes are given, to whatever audience. This is public."""
    duties = disclosure_duties(organisation)
    return Disclosed(sum(duty.is_met for duty in duties), len(duties))
