"""The eight kinds of evaluation, for one model or release. That one exists is public."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import product

from django.db.models import Q, QuerySet
from django.urls import reverse

from core import clock
from core.actors import Actor
from core.models import Organisation
from incidents.models import Report
from incidents.reports import access
from monitoring.evaluations import selectors
from monitoring.evaluations.services import Subject
from monitoring.models.evaluations import Data, Evaluation, Level, Party, Stage, name_of
from supplychain.duties.selectors import Owed, required_evaluations
from supplychain.lineage import graph
from supplychain.lineage.graph import traced_to
from supplychain.models import AIModel, Deployment, Release
from supplychain.versions import highest

Kind = tuple[str, str, str]
REPORTS: Kind = (Stage.AFTER, Data.NATURAL, Party.OUTSIDER)


@dataclass(frozen=True)
class Listed:
    evaluation: Evaluation
    is_open: bool  # the viewer may read its title and results


@dataclass
class Cell:
    stage: Stage
    data: Data
    party: Party
    is_required: bool
    current: list[Listed] = field(default_factory=list)
    stale: list[Listed] = field(default_factory=list)  # of an earlier release, or a base model
    upstream: list[Listed] = field(default_factory=list)  # of a release's models; they fill nothing

    def __str__(self) -> str:
        return f"{self.stage.label}, on {self.data} data, by {self.party}s"

    @property
    def holds_reports(self) -> bool:
        return (self.stage, self.data, self.party) == REPORTS

    @property
    def level(self) -> str:
        reached = [item.evaluation.level for item in self.current]
        reached += [Level.SYSTEM] * self.holds_reports
        return Level(max(reached)).label if reached else ""

    @property
    def state(self) -> str:
        return "filled" if self.level else "stale" if self.stale else "empty"

    @property
    def is_owed(self) -> bool:
        return self.is_required and self.state != "filled"


@dataclass(frozen=True)
class Grid:
    subject: Subject
    cells: list[Cell]
    replaced_by: Release | None
    countable: QuerySet[Report] | None  # None for a viewer who may not count its reports

    @cached_property
    def reports(self) -> int | None:
        """Count the reports' distinct voices. Only a page that shows the number pays for it."""
        return None if self.countable is None else self.countable.values("voice").distinct().count()

    @property
    def name(self) -> str:
        return name_of(self.subject)

    @property
    def url(self) -> str:
        return address(self.subject)

    @property
    def filled(self) -> int:
        return sum(cell.state == "filled" for cell in self.cells)

    @property
    def owed(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.is_owed]


def address(subject: Subject) -> str:
    kind = "model" if isinstance(subject, AIModel) else "release"
    return reverse("evaluation_grid", args=[kind, subject.pk])


def live_release(releases: list[Release]) -> Release | None:
    """The release that is live now. Before any has started, the only one, if there is one."""
    today = clock.today()
    running = [r for r in releases if (r.starts_on or date.min) <= today <= (r.ends_on or date.max)]
    is_awaited = len(releases) == 1 and (releases[0].ends_on or today) >= today
    return highest(releases if is_awaited else running)


def _place(cells: dict[Kind, Cell], viewer: Actor, **shelves: Q) -> None:
    """Sort evaluations into the grid's cells. Retests are too narrow to fill one."""
    standing = Evaluation.objects.filter(retracted_at=None).exclude(method=Evaluation.Method.RETEST)
    for shelf, which in shelves.items():
        found: QuerySet[Evaluation] = standing.filter(which).defer("content", "summary")
        opened = set(selectors.evaluations(viewer).filter(which).values_list("pk", flat=True))
        for item in found.select_related("ai_model", "release__deployment").order_by("-pk"):
            cell = cells[item.stage, item.data, item.party]
            getattr(cell, shelf).append(Listed(item, item.pk in opened))


def grid(viewer: Actor, subject: Subject) -> Grid:
    required, replaced_by = set(), None
    if isinstance(subject, AIModel):
        bases = [link.parent_id for link in graph.ancestry([subject.pk])]
        shelves = {"current": Q(ai_model=subject), "stale": Q(ai_model__in=bases)}
        reported = traced_to([subject.pk])
        may_count = subject.provider_id in viewer.organisations()
    else:
        releases = list(subject.deployment.releases.all())
        live = live_release(releases)
        replaced_by = live if live and subject.precedes(live) else None
        asked = [] if replaced_by else required_evaluations(subject.deployment)
        required = {(cell.timing, cell.data, cell.by.removesuffix("s")) for cell in asked}
        shelves = {
            "current": Q(release=subject),
            "stale": Q(release__in=[item for item in releases if item.precedes(subject)]),
            "upstream": Q(ai_model__in=subject.current_models),
        }
        reported, may_count = Q(release=subject), access.is_insider(viewer, subject.deployment)
    cells: dict[Kind, Cell] = {k: Cell(*k, k in required) for k in product(Stage, Data, Party)}
    _place(cells, viewer, **shelves)
    reports = None
    if may_count or viewer.is_operator or viewer.is_researcher:
        reports = access.counted_reports(viewer).filter(reported)
    return Grid(subject, list(cells.values()), replaced_by, reports)


def of_deployment(viewer: Actor, deployment: Deployment) -> Grid | None:
    """The grid of a deployment's live release."""
    live = live_release(list(deployment.releases.all()))
    return grid(viewer, live) if live else None


def owed(viewer: Actor, organisation: Organisation) -> Iterator[Owed]:
    for deployment in organisation.deployments.exclude(releases=None):
        if found := of_deployment(viewer, deployment):
            for cell in found.owed:
                verb = "Repeat on the live release" if cell.stale else "Record"
                what = f"{verb} an evaluation {str(cell).lower()}"
                yield Owed(what, found.url, deployment)
