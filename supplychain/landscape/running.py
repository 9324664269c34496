"""Which release a deployment runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from core import clock
from supplychain import selectors as registry
from supplychain.models import AIModel, Deployment, Release


def live_on(releases: Sequence[Release], day: date) -> Release | None:
    """The release that runs when the day is over, among a deployment's, which come oldest first.

    So one that is rolled back stops counting at once, though harm on its last day is still its own.
    """
    for release in reversed(releases):
        if (release.starts_on or date.min) <= day < (release.ends_on or date.max):
            return release
    return None


def live_now(deployment: Deployment, releases: Sequence[Release]) -> Release | None:
    is_retired = deployment.stage == Deployment.Stage.RETIRED
    return None if is_retired else live_on(releases, clock.today())


@dataclass(frozen=True)
class Run:
    deployment: Deployment
    release: Release | None  # the live one, if that is built on the model


def runs_of(model: AIModel) -> list[Run]:
    """Each deployment with a release built on the model. Those that run it now come first."""
    built = registry.releases_on([model.pk])
    ids, histories = set(built.values_list("pk", flat=True)), defaultdict(list)
    releases = Release.objects.filter(deployment__in=built.values("deployment"))
    for release in releases.select_related("deployment__deployer"):
        histories[release.deployment].append(release)
    live = {deployment: live_now(deployment, history) for deployment, history in histories.items()}
    runs = [Run(item, now if now and now.pk in ids else None) for item, now in live.items()]
    return sorted(runs, key=lambda run: (run.release is None, run.deployment.name))
