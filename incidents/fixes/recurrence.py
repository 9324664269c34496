"""Deciding which versions have a fix, and whether a report shows that its harm has come back."""

from datetime import date
from functools import cached_property

from core.models import Event
from incidents.fixes.events import FIX_BACKPORTED
from incidents.models import Evidence, Fix, Report
from supplychain import versions
from supplychain.models import Amendment, Release
from supplychain.registry.attribution import Basis

Recurrence = Evidence.Recurrence


class Carriers:
    """The versions that have a landed fix: its release's, the later ones, and its backports."""

    def __init__(self, fix: Fix) -> None:
        self.fix = fix

    @cached_property
    def backports(self) -> set[int]:
        """The releases that were shipped with it after it had landed. Only the log holds them."""
        shipped = Event.objects.filter(
            entries__model=Fix._meta.label_lower,
            entries__record_id=self.fix.pk,
            entries__kind=FIX_BACKPORTED,
        )
        return {data["release"] for data in shipped.values_list("data", flat=True)}

    @cached_property
    def _former_versions(self) -> list[str]:
        found = Amendment.objects.filter(release=self.fix.release_id, kind=Amendment.Kind.VERSION)
        since = found.filter(made_at__gte=self.fix.landing_recorded_at)
        return list(since.values_list("before", flat=True))

    def include(self, release: Release) -> bool:
        fixed = self.fix.release
        if fixed is None or release == fixed:
            return True
        # A fix that went into a backport is in no higher version that was out before it.
        was_out = release.starts_on and fixed.starts_on and release.starts_on < fixed.starts_on
        return not (was_out or release.precedes(fixed)) or release.pk in self.backports

    def include_version(self, version: str, named: Release | None) -> bool | None:
        """For a report's version, and the release that it names. None: nobody can tell."""
        fixed = self.fix.release
        if named:
            has_fix = self.include(named)
        elif fixed is None or not fixed.version or versions.is_vague(version, [fixed.version]):
            return True
        elif (order := versions.compare(version, fixed.version)) is None:
            return None
        else:
            has_fix = order >= 0
        # Giving the fix's release a higher version must not turn later reports into old ones.
        if not has_fix and any(
            versions.compare(version, v) in (0, 1) for v in self._former_versions
        ):
            return None
        return has_fix


def recurrence(report: Report, fix: Fix, carriers: Carriers | None = None) -> str:
    """Decide whether a report shows that the harm recurred after the fix.

    Goes by when and on which version the harm occurred. No harm follows its own report.
    """
    if fix.landed_at is None or report.received_at <= fix.landed_at:
        return ""
    landed_on = fix.landed_at.date()
    if report.occurred_on and report.occurred_on < landed_on:
        return ""
    named = report.release if report.attribution == Basis.VERSION else None
    has_fix = (carriers or Carriers(fix)).include_version(report.version, named)
    if has_fix is False:
        return ""
    if has_fix is None or report.occurred_on is None:
        return Recurrence.POSSIBLE
    is_new_version = named and fix.release and (named.starts_on or date.min) >= landed_on
    return (
        Recurrence.YES if report.occurred_on > landed_on or is_new_version else Recurrence.POSSIBLE
    )
