"""Deciding which release a report is about."""

import re
from collections.abc import Sequence
from datetime import date

from django.db import models

from supplychain.models import Release


class Basis(models.TextChoices):
    VERSION = "version", "the report names this version"
    DATE = "date", "it was live on the day of the harm"
    ONLY_RELEASE = "only_release", "it is the deployment's only release"
    UNKNOWN = "unknown", "the report gives no version or date that matches a release"


def version_key(version: str) -> str:
    """The same for "v2.1", "Version 2.1" and "2.1"."""
    return re.sub(r"^(version|v\.?)\s*(?=\d)", "", version.strip().casefold())


def attribute(
    releases: Sequence[Release], version: str, occurred_on: date | None
) -> tuple[Release | None, Basis]:
    """Choose among a deployment's releases, which come oldest first."""
    if key := version_key(version):
        for release in releases:
            if version_key(release.version) == key:
                return release, Basis.VERSION
    if occurred_on:
        for release in reversed(releases):
            if (release.starts_on or date.min) <= occurred_on <= (release.ends_on or date.max):
                return release, Basis.DATE
    if len(releases) == 1:
        return releases[0], Basis.ONLY_RELEASE
    return None, Basis.UNKNOWN
