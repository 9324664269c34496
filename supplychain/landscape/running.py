"""Which release a deployment runs."""

from collections.abc import Sequence
from datetime import date

from supplychain.models import Release


def live_on(releases: Sequence[Release], day: date) -> Release | None:
    """The release that runs when the day is over, among a deployment's, which come oldest first.

    So one that is rolled back stops counting at once, though harm on its last day is still its own.
    """
    for release in reversed(releases):
        if (release.starts_on or date.min) <= day < (release.ends_on or date.max):
            return release
    return None
