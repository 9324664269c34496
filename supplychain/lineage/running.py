"""Which release a deployment runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.db.models import prefetch_related_objects

from core import clock
from supplychain.lineage import graph
from supplychain.lineage.graph import with_descendants
from supplychain.models import AIModel, Deployment, Release
from supplychain.versions import highest


def live_on(releases: Sequence[Release], day: date) -> Release | None:
    """The release that runs when the day is over, among a deployment's, which come oldest first.

    So one that is rolled back stops counting at once, though harm on its last day is still its own.
    A backport does not take the place of the higher version.
    """
    running = (r for r in releases if (r.starts_on or date.min) <= day < (r.ends_on or date.max))
    return highest(running)


def live_now(deployment: Deployment, releases: Sequence[Release]) -> Release | None:
    is_retired = deployment.stage == Deployment.Stage.RETIRED
    return None if is_retired else live_on(releases, clock.today())


@dataclass(frozen=True)
class Run:
    deployment: Deployment
    release: Release | None  # the live one, if that is built on the model


def runs_of(model: AIModel) -> list[Run]:
    """Each deployment with a release built on the model. Those that run it now come first."""
    built = graph.releases_on([model.pk])
    ids, histories = with_descendants([model.pk]), defaultdict(list)
    releases = Release.objects.filter(deployment__in=built.values("deployment"))
    for release in releases.select_related("deployment__deployer"):
        histories[release.deployment].append(release)
    live = {deployment: live_now(deployment, history) for deployment, history in histories.items()}
    prefetch_related_objects([now for now in live.values() if now], "ai_models")
    runs = [
        Run(item, now if now and now.period_on(clock.today()).model_ids & ids else None)
        for item, now in live.items()
    ]
    return sorted(runs, key=lambda run: (run.release is None, run.deployment.name))
