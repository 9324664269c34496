"""Hiding small counts so that no total gives them away. Nothing here imports Django."""

from collections.abc import Mapping

MIN_COUNT = 11


def suppress(counts: Mapping[str, int], total: int) -> dict[str, int | None]:
    """The counts that may be shown, of groups that do not overlap, among `total` reporters.

    Assume that the total is known. Those who gave no answer are never shown, and zeros are hidden
    like other small counts. So while at least MIN_COUNT reporters are in no shown group, any hidden
    count could be anything below MIN_COUNT, and no shown group holds everyone.
    """
    shown = {group: count for group, count in counts.items() if count >= MIN_COUNT}
    if shown and total - sum(shown.values()) < MIN_COUNT:
        del shown[min(shown, key=lambda group: shown[group])]
    return {group: shown.get(group) for group in counts}
