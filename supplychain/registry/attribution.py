"""Deciding which release a report is about, and which models it traces to.

Nothing is attributed against what the report says. Where that cannot be squared with the registry,
the report carries a conflict.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from django.db import connection, models, transaction

from supplychain import model_names, versions
from supplychain.models import AIModel, Amendment, ModelSet, Release
from supplychain.periods import Period, periods_of

TIME_ZONES = timedelta(days=1)  # by which a reporter's day can differ from a release's


class Basis(models.TextChoices):
    VERSION = "version", "the report names this version"
    DATE = "date", "it was live on the day of the harm"
    ONLY_RELEASE = "only_release", "it was the deployment's only release"
    MODEL = "model", "no other ran the model that the report names"
    UNKNOWN = "unknown", "what the report says fits no single release"


class Mismatch(models.TextChoices):
    VERSION = "version", "It names a version that the registry does not list."
    DATE = "date", "No release was live on the day of the harm."
    EARLY = "early", "It names a version that was released after the day of the harm."
    MODEL = "model", "It names a model that the registry does not list for that version or day."


@dataclass(frozen=True)
class Claim:
    """What a report says of where it happened."""

    received_at: datetime
    version: str = ""
    occurred_on: date | None = None
    model: str = ""
    is_relayed: bool = False

    @property
    def span(self) -> tuple[datetime | None, datetime]:
        """When the harm can have been. A server relays as it happens, and a day means its end."""
        if self.occurred_on:
            moment = min(datetime.combine(self.occurred_on, time.max, UTC), self.received_at)
            return moment, moment
        return self.received_at if self.is_relayed else None, self.received_at


class Attribution(NamedTuple):
    release_id: int | None
    basis: str
    model_set_id: str | None
    conflict: str


@dataclass(eq=False)
class _Listed:
    """A release, lighter than its model's instance, since intake reads every one."""

    pk: int
    version: str
    starts_on: date | None
    ends_on: date | None
    recorded_at: datetime
    model_changes: list[dict[str, Any]]
    model_ids: set[int] = field(default_factory=set)

    @property
    def first_day(self) -> date:
        return self.starts_on or date.min

    @cached_property
    def periods(self) -> list[Period]:
        return periods_of(self.model_changes, self.model_ids)


class History:
    """A deployment's releases and their models, read in one query, to attribute reports by."""

    def __init__(self, deployment_id: int) -> None:
        columns = ("pk", "version", "starts_on", "ends_on", "recorded_at", "model_changes")
        rows = Release.objects.filter(deployment=deployment_id).values_list(
            *columns, "uses__ai_model", "uses__ai_model__name"
        )
        self._by_id: dict[int, _Listed] = {}
        self._names: dict[int, str] = {}
        for *own, model_id, name in rows:
            release = self._by_id.setdefault(own[0], _Listed(*own))
            if model_id:
                release.model_ids.add(model_id)
                self._names[model_id] = name
        self._releases = list(self._by_id.values())
        self._keys: dict[frozenset[int], str | None] = {}
        self._meanings: dict[str, set[int]] = {}
        self._choices: dict[object, tuple[list[_Listed], Basis, str]] = {}

    def attribute(self, claim: Claim) -> Attribution:
        candidates, basis, conflict = self._candidates(claim)
        release = candidates[0] if len(candidates) == 1 and basis != Basis.UNKNOWN else None
        if conflict == Mismatch.EARLY and claim.occurred_on:  # the version or the day is wrong
            candidates = candidates + self._live_on(claim.occurred_on)
        since, until = claim.span
        runs = [
            (item, period.model_ids)
            for item in candidates
            for period in item.periods
            if period.overlaps(since, until)
        ]
        traced = frozenset.intersection(*(ids for _, ids in runs)) if runs else frozenset()
        if claim.model:
            named = self._meant(claim.model)
            fitting = {item for item, ids in runs if ids & named}
            if fitting:
                named = {pk for _, ids in runs for pk in ids & named}
                if len(fitting) == 1 and not (release or conflict):
                    [release], basis = fitting, basis if basis == Basis.VERSION else Basis.MODEL
            elif runs and all(ids for _, ids in runs):
                release, conflict = release if basis == Basis.VERSION else None, Mismatch.MODEL
            # Only the deployer's own word can lay a report at the door of another provider.
            is_trusted = bool(fitting) or claim.is_relayed
            traced = frozenset(named if is_trusted and len(named) == 1 else named & traced)
        basis = basis if release else Basis.UNKNOWN
        return Attribution(release.pk if release else None, basis, self._key(traced), conflict)

    def revise(self, stored: Attribution, received_at: datetime) -> Attribution:
        """Correct an erased report's attribution, only where the registry now contradicts it."""
        if stored.release_id is None:
            return stored
        if (release := self._by_id.get(stored.release_id)) is None:
            return Attribution(None, Basis.UNKNOWN, None, "")
        traced = ModelSet.ids_in(stored.model_set_id)
        if stored.conflict or (traced and any(traced <= p.model_ids for p in release.periods)):
            return stored
        [then] = (p for p in release.periods if p.overlaps(received_at, received_at))
        return stored._replace(model_set_id=self._key(then.model_ids))

    def _candidates(self, claim: Claim) -> tuple[list[_Listed], Basis, str]:
        """The releases that it may be about, why, and any conflict."""
        if claim.occurred_on is None:
            return self._choose(claim)
        key = claim.version, claim.occurred_on
        if key not in self._choices:
            self._choices[key] = self._choose(claim)
        return self._choices[key]

    def _choose(self, claim: Claim) -> tuple[list[_Listed], Basis, str]:
        day, version = claim.occurred_on, claim.version.strip()
        if not self._releases:
            return [], Basis.UNKNOWN, ""
        timely = self._live_on(day) if day else self._out_by(claim.received_at)
        if named := versions.releases_meant(self._releases, version) if version else []:
            named = [item for item in named if item in timely] or named
            is_early = day and all(_is_after(item, day, bool(timely)) for item in named)
            return named, Basis.VERSION, Mismatch.EARLY if is_early else ""
        basis = Basis.DATE if day else Basis.ONLY_RELEASE
        if versions.is_vague(version, (item.version for item in self._releases)):
            return timely, basis, Mismatch.DATE if day and not timely else ""
        below = [item for item in self._releases if versions.is_older(item.version, version)]
        if (unversioned := [item for item in timely if not item.version]) and (day or not below):
            return unversioned, basis, ""
        return self._around(version, below, timely, day), Basis.UNKNOWN, Mismatch.VERSION

    def _around(
        self, version: str, below: list[_Listed], timely: list[_Listed], day: date | None
    ) -> list[_Listed]:
        """List the neighbouring and live releases, whose models an unlisted version shares."""
        above = [item for item in self._releases if versions.is_older(version, item.version)]
        if not timely or (above and not below and not day):  # from before the registry's time
            return []
        neighbours = [item for item in (versions.highest(below), versions.lowest(above)) if item]
        if day:
            return [*timely, *(item for item in neighbours if item.first_day <= day)]
        return neighbours or timely

    def _live_on(self, day: date) -> list[_Listed]:
        """List the releases that were live on a day.

        The latest to have started. A backport does not end the higher version before it.
        """
        running = [r for r in self._releases if r.first_day <= day <= (r.ends_on or date.max)]
        main = versions.highest(running)
        return list(dict.fromkeys([main, running[-1]])) if main else []

    def _out_by(self, moment: datetime) -> list[_Listed]:
        """List the releases that were out at a moment.

        One recorded later that day counts only if there is no other, so that the report keeps a
        trace.
        """
        out = [item for item in self._releases if item.first_day <= moment.date()]
        return [r for r in out if (r.first_day, r.recorded_at) <= (moment.date(), moment)] or out

    def _meant(self, said: str) -> set[int]:
        """Find the ids of the models that a name means: the deployment's own, or else any."""
        if said not in self._meanings:
            found = model_names.models_meant(said, self._names)
            if not found and (stem := model_names.stem(said)):
                listed = AIModel.objects.filter(name__icontains=f"/{stem}", withdrawn_at=None)
                former = Amendment.objects.filter(kind=Amendment.Kind.NAME)
                for names in (
                    listed.values_list("pk", "name"),
                    former.values_list("ai_model", "before"),
                ):
                    found = found or model_names.models_meant(said, dict(names))
            self._meanings[said] = found
        return self._meanings[said]

    def _key(self, model_ids: Collection[int]) -> str | None:
        ids = frozenset(model_ids)
        if ids not in self._keys:
            self._keys[ids] = _stored_set(ids) if ids else None
        return self._keys[ids]


def _is_after(release: _Listed, day: date, has_rival: bool) -> bool:
    """Whether a release surely started after a day.

    A deployer's first release is dated when it was recorded, so that date proves nothing.
    """
    is_dated = has_rival or release.starts_on != release.recorded_at.date()
    return is_dated and release.first_day - day > TIME_ZONES


def _stored_set(model_ids: Iterable[int]) -> str:
    key = ",".join(map(str, sorted(model_ids)))
    with connection.cursor() as cursor:  # building this query would add a tenth to intake
        cursor.execute("SELECT 1 FROM supplychain_modelset WHERE id = %s", [key])
        is_stored = cursor.fetchone()
    if not is_stored:
        member = ModelSet.ai_models.through
        members = [member(modelset_id=key, aimodel_id=pk) for pk in sorted(model_ids)]
        with transaction.atomic():
            ModelSet.objects.bulk_create([ModelSet(pk=key)], ignore_conflicts=True)
            member.objects.bulk_create(members, ignore_conflicts=True)
    return key
