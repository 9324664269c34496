"""Reading the safety list."""

from datetime import timedelta

from django.db.models import Count, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from core.accounts.selectors import triagers
from core.actors import Actor
from core.db.counting import Counted, count
from core.models import User
from core.rights import Right
from incidents.models import Report, SafetyEntry
from incidents.models.masked import BEING_MASKED
from incidents.reports import access

Verdict = SafetyEntry.Verdict
FIRST_LOOK_WITHIN = timedelta(days=1)
MAX_COUNTED = 999


def entries(viewer: Actor, *, with_ended: bool = False) -> QuerySet[SafetyEntry]:
    """The present entries of the viewer's products. The operator also has those of no product."""
    found = SafetyEntry.objects.all() if with_ended else SafetyEntry.objects.filter(ended_at=None)
    if viewer.is_operator:
        return found
    return found.filter(deployment__in=access.deployments(viewer).order_by().values("pk"))


def may_judge(viewer: Actor, entry: SafetyEntry) -> bool:
    return viewer.may(Right.TRIAGE, entry.deployment.deployer_id if entry.deployment else None)


def with_copies(entry: SafetyEntry) -> QuerySet[SafetyEntry]:
    """The entry, and those on its list that have the same words and the same verdict."""
    return SafetyEntry.objects.filter(
        ended_at=None,
        copy_key=entry.copy_key,
        verdict=entry.verdict,
        deployment=entry.deployment_id,
    )


def _alike() -> QuerySet[SafetyEntry]:
    same = SafetyEntry.objects.filter(
        ended_at=None, copy_key=OuterRef("copy_key"), verdict=OuterRef("verdict")
    )
    held = same.alias(holder=Coalesce("deployment", 0))
    return held.filter(holder=Coalesce(OuterRef("deployment"), 0))


def without_copies(found: QuerySet[SafetyEntry]) -> QuerySet[SafetyEntry]:
    """Keep the most urgent of each set of copies. Each costs one step in an index."""
    first = _alike().order_by("-urgency", "pk").values("pk")[:1]
    return found.alias(first=Subquery(first)).filter(first=F("pk"))


def for_rows(found: QuerySet[SafetyEntry]) -> QuerySet[SafetyEntry]:
    """With all that a row shows. `alike` counts each entry and its copies."""
    alike = _alike().values("copy_key").annotate(count=Count("pk")).values("count")
    related = ("report__deployment__deployer", "deployment", "judged_by", "owner")
    return found.select_related(*related).annotate(alike=Subquery(alike))


def count_waiting(viewer: Actor) -> Counted:
    return count(without_copies(entries(viewer).filter(verdict=Verdict.WAITING)), MAX_COUNTED)


def unread(viewer: Actor) -> QuerySet[Report]:
    """The reports with words that the built-in model has yet to read, which the list may lack."""
    own = Report.objects.all() if viewer.is_operator else access.inside_reports(viewer)
    return own.filter(BEING_MASKED)


def operators() -> QuerySet[User]:
    return User.objects.filter(is_active=True, is_operator=True).order_by("name", "email")


def possible_owners(entry: SafetyEntry) -> QuerySet[User]:
    return triagers(entry.deployment.deployer) if entry.deployment else operators()
