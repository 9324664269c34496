"""Which models a release runs and since when: changing them from a day on, and correcting them."""

from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, time

from django.db import transaction

from core import clock
from core.actors import Actor
from core.errors import Conflict, Refused
from core.models.audited import plain
from supplychain.lineage import services as lineage
from supplychain.lineage.amendments import amend
from supplychain.models import AIModel, Amendment, Release
from supplychain.periods import Period
from supplychain.registry import releases

Kind = Amendment.Kind


def names_of(model_ids: Collection[int]) -> str:
    found = AIModel.objects.filter(pk__in=model_ids).values_list("name", flat=True)
    return ", ".join(found) or "no known model"


def as_changes(periods: Sequence[Period]) -> list[dict[str, object]]:
    """Convert periods to `Release.model_changes`, joining neighbours with the same models."""
    kept = [p for n, p in enumerate(periods) if not n or p.model_ids != periods[n - 1].model_ids]
    changes = [
        plain({"since": p.since, "models": sorted(p.model_ids), "recorded_at": p.recorded_at})
        for p in kept
    ]
    return changes if len(changes) > 1 else []


def _moment(day: date) -> datetime:
    """Turn the day of a change of model into a time.

    Today means now, so that the reports which came earlier today stay with the old model.
    """
    return clock.now() if day == clock.today() else datetime.combine(day, time(), UTC)


@transaction.atomic
def change_models(
    *, actor: Actor, release: Release, models: Sequence[str], since: date | None = None
) -> Release:
    """From a day on, and until any later change, the release runs these models and no others."""
    release = releases.for_change(actor, release)
    releases.check_dates(starts_on=since)
    wanted = releases.ensure_models(actor, models)
    ids, periods = frozenset(model.pk for model in wanted), release.periods
    day = since or clock.today()
    if ids == release.period_on(day).model_ids:
        return release
    if not release.ai_models.exists():  # nothing was known, so nothing has changed
        return correct_models(actor=actor, release=release, models=models)
    # A call that repeats the release's own first day does not say when the model changed.
    moment = _moment(day if day > (release.starts_on or date.min) else clock.today())
    earlier = [p for p in periods if p.since is None or p.since < moment]
    later = [p for p in periods if p.since and p.since > moment]
    changes = as_changes([*earlier, Period(moment, None, ids, clock.now()), *later])
    if changes == release.model_changes or earlier[-1].model_ids == ids:
        return release
    release.model_changes = changes
    amend(
        actor,
        release,
        Kind.CHANGE,
        "models",
        before=names_of(earlier[-1].model_ids),
        after=f"{names_of(ids)}, from {moment.date()}",
        created=releases.add_uses(actor, release, wanted),
    )
    return release


@transaction.atomic
def correct_models(
    *, actor: Actor, release: Release, models: Sequence[str], reason: str = ""
) -> Release:
    """The release has run these models, and no others, all its life."""
    release = releases.for_change(actor, release)
    wanted, periods = releases.ensure_models(actor, models), release.periods
    ids = {model.pk for model in wanted}
    if [period.model_ids for period in periods] == [ids]:
        return release
    for use in release.uses.exclude(ai_model__in=ids):
        lineage.remove_link(actor=actor, link=use, reason=reason)
    before = "; then ".join(
        names_of(p.model_ids) + (f", from {p.since.date()}" if p.since else "") for p in periods
    )
    release.model_changes = []
    amend(
        actor,
        release,
        Kind.MODELS,
        "models",
        before=before,
        after=names_of(ids),
        reason=reason,
        created=releases.add_uses(actor, release, wanted),
    )
    return release


@transaction.atomic
def redate_change(*, actor: Actor, release: Release, day: date, reason: str = "") -> Release:
    """Correct the day of the release's latest change of model."""
    release = releases.for_change(actor, release)
    releases.check_dates(model_changed_on=day)
    *earlier, last = release.periods
    if last.since is None:
        raise Conflict("This release has had no change of model.", field="model_changed_on")
    if day == last.since.date():
        return release
    previous = earlier[-1].since
    if day <= (floor := previous.date() if previous else release.starts_on or date.min):
        message = f"Give a day after {floor}, since when the model before it ran."
        raise Refused(message, field="model_changed_on")
    moved = last._replace(since=_moment(day), recorded_at=clock.now())
    release.model_changes = as_changes([*earlier, moved])
    before = str(last.since.date())
    amend(actor, release, Kind.REDATED, "models", before=before, after=str(day), reason=reason)
    return release
