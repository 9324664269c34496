"""Reading tiers, the make-up of users, and what is owed. Tiers are public, and need no viewer."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Case, Exists, F, IntegerField, Max, OuterRef, QuerySet, Subquery, When
from django.db.models.functions import Coalesce

from core import clock
from core.actors import Actor
from core.models import Organisation
from core.rights import Right
from supplychain.duties import questions, tiers
from supplychain.lineage import graph
from supplychain.models import Deployment
from supplychain.models.duties import Assessment, BaseRates, Disclosure, Source, Tier
from supplychain.registry import selectors as registry


@dataclass(frozen=True)
class Owed:
    """One thing that an organisation has still to do."""

    what: str
    url: str  # where to do it
    deployment: Deployment | None = None
    due_at: datetime | None = None

    @property
    def heading(self) -> str:
        return "With a due date" if self.due_at else str(self.deployment or "The organisation")

    @property
    def is_overdue(self) -> bool:
        return self.due_at is not None and self.due_at < clock.now()


@dataclass(frozen=True)
class OwedSource:
    """Adds to what an organisation owes. The viewer is one of its members, or the operator."""

    find: Callable[[Actor, Organisation], Iterable[Owed]]


def tier_sql(path: str = "") -> Coalesce:
    """The tier in a query of deployments, or of rows that lead to one by `path`."""
    prefix = f"{path}__" if path else ""
    last = Assessment.objects.filter(deployment=OuterRef(path or "pk")).order_by("-pk")
    is_high = When(**{f"{prefix}sector__in": tiers.HIGH_BY_DEFAULT}, then=Tier.HIGH.value)
    default = Case(is_high, default=Tier.MODERATE.value)
    return Coalesce(Subquery(last.values("tier")[:1]), default, output_field=IntegerField())


def tier_of(deployment: Deployment) -> Tier:
    return standing(deployment).tier


def answer_days(deployment: Deployment) -> int:
    return tiers.days(tier_of(deployment))


def required_evaluations(deployment: Deployment) -> list[tiers.Cell]:
    return tiers.evaluations(tier_of(deployment))


@dataclass(frozen=True)
class Standing:
    """A deployment's tier, and why."""

    tier: Tier
    basis: str  # default | rule | operator
    answers: Assessment | None
    points: int | None
    by_rule: Tier | None
    reason: str

    @property
    def answer_days(self) -> int:
        return tiers.days(self.tier)

    @property
    def required_evaluations(self) -> list[tiers.Cell]:
        return tiers.evaluations(self.tier)


def standing(deployment: Deployment) -> Standing:
    last = deployment.assessments.last() or Assessment()
    by_rule = tiers.by_rule(last)
    return Standing(
        tier=Tier(last.tier or tiers.by_default(deployment.sector)),
        basis="operator" if last.is_overruled else "rule" if by_rule else "default",
        answers=last if by_rule else None,
        points=tiers.points(last) if by_rule else None,
        by_rule=by_rule,
        reason=last.reason if last.is_overruled else "",
    )


def lately_lowered() -> QuerySet[Assessment]:
    """Where a deployer's own answers lowered its tier this month, and no one has ruled since."""
    ruled = Assessment.objects.filter(
        deployment=OuterRef("deployment"), source=Source.OPERATOR, pk__gt=OuterRef("pk")
    )
    lowered = Assessment.objects.filter(
        ~Exists(ruled),
        source=Source.DEPLOYER,
        tier__lt=F("tier_before"),
        recorded_at__gt=clock.now() - timedelta(days=30),
    )
    return lowered.select_related("deployment__deployer").reverse()


def served_by(provider: Organisation) -> QuerySet[Deployment]:
    """Find an organisation's deployments, and those that have run its models or descendants."""
    running = graph.releases_supplied_by([provider.pk]).values("deployment")
    return Deployment.objects.filter(pk__in=running) | Deployment.objects.filter(deployer=provider)


def provider_tier(provider: Organisation) -> Tier:
    return Tier(served_by(provider).aggregate(top=Max(tier_sql()))["top"] or Tier.LOW)


def subject_tier(subject: questions.Subject) -> Tier:
    return tier_of(subject) if isinstance(subject, Deployment) else provider_tier(subject)


def may_read_base_rates(viewer: Actor, deployment: Deployment) -> bool:
    """Whether the viewer may read the make-up of a deployment's users.

    Auditors may within their grant, as may jobs and those who can enter it.
    """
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
    if registry.is_provider(organisation):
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


def discloser(slug: str) -> Organisation | None:
    """A provider, or an organisation that disclosed while it was one."""
    found = Organisation.objects.filter(slug=slug).first()
    return found if found and (registry.is_provider(found) or found.disclosures.exists()) else None
