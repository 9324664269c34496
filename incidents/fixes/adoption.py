"""Who has adopted an upstream fix, and who is still exposed. All follows from public releases."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from django.db.models import Q, QuerySet

from core import clock
from core.errors import Conflict
from incidents.fields import EARLIEST
from incidents.models import Fix
from incidents.models.referrals import UpstreamFix
from supplychain.lineage import graph
from supplychain.lineage.graph import with_descendants
from supplychain.lineage.running import live_now, live_on
from supplychain.models import AIModel, Deployment, Release
from supplychain.registry import selectors as registry

EXPOSED, ADOPTED, LEFT = STATES = ("exposed", "adopted", "left")


def upstream_fixes() -> QuerySet[UpstreamFix]:
    """All upstream fixes. They are public, as the registry is."""
    found = UpstreamFix.objects.select_related("fixed_model__provider")
    return found.prefetch_related("affected").order_by("-announced_at", "-pk")


def affecting(model_ids: Collection[int]) -> list[UpstreamFix]:
    """The fixes that any of these models lacks."""
    line = {*model_ids, *(link.parent_id for link in graph.ancestry(model_ids))}
    found = upstream_fixes().filter(affected__in=line).distinct()
    return [fix for fix in found if not Reach(fix).affected.isdisjoint(model_ids)]


@dataclass(frozen=True)
class Standing:
    """Where one deployment stands towards one fix."""

    deployment: Deployment
    state: str
    release: Release | None  # the first to carry the fix if adopted, else the one that runs now
    affected: list[AIModel]  # what exposes it
    adopted_on: date | None
    planned: Release | None  # a future release that carries the fix
    told_at: datetime | None
    days: int | None  # from being told until adopting or, while exposed, until today

    @property
    def recorded_at(self) -> datetime | None:
        """When the release, or the change of model, that adopted the fix was entered."""
        if not (self.release and self.adopted_on):
            return None
        return self.release.period_on(self.adopted_on).recorded_at or self.release.recorded_at

    @property
    def is_backdated(self) -> bool:
        return bool(
            self.recorded_at and self.adopted_on and self.adopted_on < self.recorded_at.date()
        )


class Reach:
    """The models that have a fix and those that lack it, and what that means for deployments."""

    def __init__(self, fix: UpstreamFix) -> None:
        self.fix = fix
        named = {model.pk for model in fix.affected.all()}
        # The fault passes down every path but through the fix, so a merge with the fix keeps it.
        links = [link for link in graph.descent(named) if link.child_id != fix.fixed_model_id]
        self.affected = step = named
        while step := {link.child_id for link in links if link.parent_id in step} - self.affected:
            self.affected = self.affected | step
        self.mended = with_descendants([fix.fixed_model_id]) - self.affected

    def lacking(self, release: Release | None) -> list[AIModel]:
        return [m for m in release.current_models if m.pk in self.affected] if release else []

    def is_carried_by(self, release: Release | None, day: date | None = None) -> bool:
        """Whether a release has the fix, now or on a day.

        One that runs an affected model beside the fixed one is still exposed.
        """
        if release is None:
            return False
        ids = release.period_on(day).model_ids if day else {m.pk for m in release.current_models}
        return self.affected.isdisjoint(ids) and not self.mended.isdisjoint(ids)

    @cached_property
    def _told(self) -> dict[int, datetime]:
        return dict(self.fix.exposures.values_list("deployment", "told_at"))

    def standings(self) -> list[Standing]:
        """The standing of each deployment that is exposed or was told so, the exposed first."""
        ran = Release.objects.filter(ai_models__in=self.affected).values("deployment")
        concerned = Q(deployment__in=ran) | Q(
            deployment__in=self.fix.exposures.values("deployment")
        )
        histories = defaultdict(list)
        for release in registry.releases().filter(concerned).select_related("deployment__deployer"):
            histories[release.deployment].append(release)
        found = [self._standing(deployment, history) for deployment, history in histories.items()]
        kept = [item for item in found if item.state == EXPOSED or item.told_at]
        return sorted(kept, key=lambda item: (STATES.index(item.state), item.deployment.name))

    def standing(self, deployment: Deployment) -> Standing:
        return self._standing(deployment, list(registry.releases().filter(deployment=deployment)))

    def _standing(self, deployment: Deployment, history: Sequence[Release]) -> Standing:
        today, told_at = clock.today(), self._told.get(deployment.pk)
        release, adopted_on = live_now(deployment, history), None
        state = EXPOSED if self.lacking(release) else LEFT
        if self.is_carried_by(release):
            state, (release, adopted_on) = ADOPTED, self._first_carrier(history, today)
        coming = (
            item
            for item in history
            if item.starts_on and item.starts_on > today and live_on([item], item.starts_on)
        )
        waited = (adopted_on or today) - (told_at or self.fix.announced_at).date()
        return Standing(
            deployment=deployment,
            state=state,
            release=release,
            affected=self.lacking(release),
            adopted_on=adopted_on,
            planned=next(filter(self.is_carried_by, coming), None) if state == EXPOSED else None,
            told_at=told_at,
            days=None if state == LEFT else max(waited.days, 0),
        )

    def _first_carrier(self, history: Sequence[Release], today: date) -> tuple[Release, date]:
        """The release, and the day, since which the fix has run without a break."""
        changes = {day for item in history for day in (item.starts_on or date.min, item.ends_on)}
        changes |= {p.since.date() for item in history for p in item.periods if p.since}
        for day in sorted((day for day in changes if day and day <= today), reverse=True):
            release = live_on(history, day)
            if not (release and self.is_carried_by(release, day)):
                break
            first, since = release, day
        return first, since if since >= EARLIEST else self.fix.announced_at.date()


def carrier(fix: Fix, release: Release | None, day: date) -> Release | None:
    """The release with which a deployment's copy of an upstream fix may land on a day."""
    reach = Reach(fix.uptake.upstream_fix)
    standing, model = reach.standing(fix.deployment), reach.fix.fixed_model
    if standing.adopted_on is None or (release and not reach.is_carried_by(release)):
        raise Conflict(f"This fix lands only with a live release that runs {model}.")
    if day < standing.adopted_on:
        message = f"{model} has run here only since {standing.adopted_on}."
        raise Conflict(message, field="landed_at")
    return release or standing.release
