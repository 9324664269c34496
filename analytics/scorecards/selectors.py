"""An organisation's conduct, as anyone may see it. No count of reports leaves this module."""

from collections import Counter
from dataclasses import dataclass, replace

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Lower

from analytics import loop
from analytics.models.scorecards import ScorecardReply
from analytics.statistics import Share, Waits
from core.models import Membership, Organisation
from incidents.choices import Dismissal
from incidents.models import Downgrade, Fix, Report
from incidents.models.referrals import Referral
from incidents.states import State
from supplychain.duties.selectors import Disclosed, disclosed
from supplychain.models import AIModel, Deployment

MIN_CASES, MIN_ENDED = 5, 3


@dataclass(frozen=True)
class Score:
    name: str
    label: str
    unit: str  # days or share
    status: str = "measured"  # or too_few, or under_half for a median that is not reached yet
    value: float | None = None
    low: float | None = None
    high: float | None = None
    evidence: str = ""


@dataclass(frozen=True)
class Scorecard:
    organisation: Organisation
    has_joined: bool
    as_deployer: list[Score]
    as_provider: list[Score]
    unranked: list[Score]
    disclosures: Disclosed
    reply: ScorecardReply | None

    @property
    def roles(self) -> list[tuple[str, list[Score]]]:
        both = [("deployer", self.as_deployer), ("provider", self.as_provider)]
        return [(role, scores) for role, scores in both if scores]


def organisations(query: str = "") -> QuerySet[Organisation]:
    """Deployers and providers of the registry, those that have joined first."""
    own = OuterRef("pk")
    found = Organisation.objects.filter(
        Exists(Deployment.objects.filter(deployer=own))
        | Exists(AIModel.objects.filter(provider=own)),
        name__folded__contains=query,
    )
    joined = Exists(Membership.objects.filter(organisation=own))
    return found.annotate(has_joined=joined).order_by("-has_joined", Lower("name"))


def scorecard(organisation: Organisation) -> Scorecard:
    """Compute an organisation's scorecard.

    One that has not joined is not scored: whatever was done, the operator did it.
    """
    joined = organisation.is_claimed
    return Scorecard(
        organisation=organisation,
        has_joined=joined,
        as_deployer=_as_deployer(organisation)
        if joined and organisation.deployments.exists()
        else [],
        as_provider=_as_provider(organisation)
        if joined and organisation.ai_models.exists()
        else [],
        unranked=_unranked(organisation) if joined else [],
        disclosures=disclosed(organisation),
        reply=ScorecardReply.objects.filter(organisation=organisation).order_by("pk").last(),
    )


def _wait(name: str, label: str, waits: Waits) -> Score:
    if len(waits) < MIN_CASES:
        return Score(name, label, "days", "too_few")
    if waits.median is None:
        return Score(name, label, "days", "under_half")
    if len(waits.ended) < MIN_ENDED:  # the end of the one longest wait lifts a curve to 100%
        return Score(name, label, "days", "too_few")
    return Score(name, label, "days", "measured", waits.median, *waits.median_interval)


def _share(name: str, label: str, part: int, whole: int) -> Score:
    if whole < MIN_CASES:
        return Score(name, label, "share", "too_few")
    share = Share(part, whole)
    # Rounded, or the interval would give the number of incidents away exactly.
    value, low, high = (round(figure or 0, 2) for figure in (share.value, *share.interval))
    return Score(name, label, "share", "measured", value, low, high)


def _fixes(fixes: QuerySet[Fix]) -> list[Score]:
    counts = loop.decided(fixes)
    held = _share("held", "Fixes shown to hold", counts[loop.Outcome.HELD], counts.total())
    if held.value:
        said = (f"{kind} ({n / counts.total():.0%})" for kind, n in loop.grounds(fixes).items())
        held = replace(held, evidence="; ".join(said))
    return [
        held,
        _share("failed", "Fixes that failed", counts[loop.Outcome.FAILED], counts.total()),
    ]


def _as_deployer(organisation: Organisation) -> list[Score]:
    """Score an organisation as a deployer, on first-hand reports alone.

    What it relays or imports can neither hurt nor help its score.
    """
    reports = Report.objects.filter(
        deployment__deployer=organisation, channel=Report.Channel.FIRST_HAND, incident__isnull=False
    )
    travelled = loop.journeys(reports)
    times = loop.times(travelled)
    dismissed = reports.filter(incident__state=State.DISMISSED).distinct()
    reasons = Counter(
        reason for _, reason in dismissed.values_list("incident", "incident__dismissal")
    )
    answered, not_ai = len(times["answer"].ended), reasons[Dismissal.NOT_AI_HARM]
    return [
        _wait("answer", "Time to answer", times["answer"]),
        _wait("fix", "Time to fix", times["fix"]),
        *_fixes(loop.fixes_for(reports)),
        _share("not_ai", "Dismissed as no harm from AI", not_ai, answered),
        _share("dismissed", "Dismissed for another reason", reasons.total() - not_ai, answered),
        *_downgrades(organisation, reports),
    ]


def _counted(organisation: Organisation, reports: QuerySet[Report]) -> QuerySet[Downgrade]:
    """Count a downgrade that was overturned too, but none that the deployer took back itself."""
    return Downgrade.objects.filter(
        Q(ended_at=None) | Q(contest__upheld=True),
        deployment__deployer=organisation,
        report__in=reports,
    )


def _downgrades(organisation: Organisation, reports: QuerySet[Report]) -> list[Score]:
    made = _counted(organisation, reports).values("report__incident")
    is_danger, whole = Q(to=Downgrade.To.NO_DANGER), reports.values("incident").distinct().count()
    kind, danger = (made.filter(q).distinct().count() for q in (~is_danger, is_danger))
    return [
        _share("downgraded", "Reclassed as service or no problem", kind, whole),
        _share("no_danger", "Taken off the safety list", danger, whole),
    ]


def _unranked(organisation: Organisation) -> list[Score]:
    """Its downgrades of what it relays or imports, if it made any.

    It chooses those reports, so the shares describe no wider whole, and have no interval.
    """
    reports = Report.objects.filter(deployment__deployer=organisation, incident__isnull=False)
    others = reports.exclude(channel=Report.Channel.FIRST_HAND)
    if not _counted(organisation, others).exists():
        return []
    return [replace(score, low=None, high=None) for score in _downgrades(organisation, others)]


def _as_provider(organisation: Organisation) -> list[Score]:
    """Score an organisation as a provider, leaving out its referrals to itself."""
    referrals = Referral.objects.filter(
        Q(withdrawn_at=None) | ~Q(answer=""), ai_model__provider=organisation
    ).exclude(incident__deployment__deployer=organisation)
    rows = list(referrals.select_related("upstream_fix"))
    if not rows and organisation.deployments.exists():
        return []  # it only tunes models for its own products
    answers = Counter(row.answer for row in rows if row.answer)
    to_fix = loop.waits(
        (row.referred_at, row.upstream_fix.announced_at if row.upstream_fix else None)
        for row in rows
        if row.answer != Referral.Answer.DISPUTED
    )
    to_answer = loop.waits((row.referred_at, row.answered_at) for row in rows)
    carried = Fix.objects.filter(uptake__upstream_fix__fixed_model__provider=organisation)
    return [
        _wait("answer", "Time to answer a referral", to_answer),
        _wait("fix", "Time to ship a fix", to_fix),
        *_fixes(carried),
        _share(
            "disputed", "Referrals disputed", answers[Referral.Answer.DISPUTED], answers.total()
        ),
    ]
