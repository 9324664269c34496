"""Deciding which release a report is about."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime

from django.db import models

from supplychain.models import Release


class Basis(models.TextChoices):
    VERSION = "version", "the report names this version"
    DATE = "date", "it was live on the day of the harm"
    ONLY_RELEASE = "only_release", "it was the deployment's only release"
    UNKNOWN = "unknown", "the report gives no version or date that matches a release"


def version_key(version: str) -> str:
    """The same for "v2.1", "Version 2.1" and "2.1"."""
    return re.sub(r"^(version|v\.?)\s*(?=\d)", "", version.strip().casefold())


def release_named(releases: Iterable[Release], version: str) -> Release | None:
    key = version_key(version)
    return next((release for release in releases if version_key(release.version) == key), None)


def _came_after(release: Release, moment: datetime) -> bool:
    return (release.starts_on or date.min, release.recorded_at) > (moment.date(), moment)


def attribute(
    releases: Sequence[Release], version: str, occurred_on: date | None, received_at: datetime
) -> tuple[Release | None, Basis]:
    """Choose among a deployment's releases, which come oldest first."""
    if version and (named := release_named(releases, version)):
        return named, Basis.VERSION
    if occurred_on:
        for release in reversed(releases):
            if (release.starts_on or date.min) <= occurred_on <= (release.ends_on or date.max):
                return release, Basis.DATE
    # A release that came after the report must not cost the report its trace.
    earlier = [release for release in releases if not _came_after(release, received_at)]
    if len(possible := earlier or releases) == 1:
        return possible[0], Basis.ONLY_RELEASE
    return None, Basis.UNKNOWN
