"""Taking a deployment's reports through embedding and settling, with a progress bar."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from core.errors import Refused
from core.jobs import queue, waiting
from incidents.reports import backlog
from incidents.reports.backlog import BLOCK, owe_embedding


def bar() -> Progress:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=Console(stderr=True), redirect_stdout=False)


def group_all(deployment_ids: Sequence[int], progress: Progress, *, unrouted: bool = False) -> None:
    """Return when every report of these deployments is masked, assessed, grouped and settled."""
    which = Q(deployment__in=deployment_ids) | (Q(deployment=None) if unrouted else Q())
    owed = backlog.unread().filter(which)
    ids = list(owed.values_list("pk", flat=True))
    with transaction.atomic():
        owe_embedding(ids)
    task = progress.add_task("Embedding", total=len(ids))
    causes = []
    try:
        waiting.finish(
            Q(kind="embed", key__in={str(pk // BLOCK) for pk in ids}),
            lambda: progress.update(task, completed=len(ids) - owed.count()),
        )
    except Refused as error:  # those that could be embedded are still grouped
        causes.append(str(error))
    task = progress.add_task("Grouping", total=4)
    keys = [str(pk) for pk in deployment_ids]
    for pk in set(backlog.unsettled()) & set(deployment_ids):
        queue.enqueue("settle", pk)
    try:
        for step in (
            Q(kind="settle", key__in=keys),
            Q(kind="group", key__in=keys),
            Q(kind="patterns"),
        ):
            waiting.finish(step)
            progress.advance(task)
        queue.enqueue("seal")
        waiting.finish(Q(kind="seal"))
        progress.advance(task)
    except Refused as error:
        causes.append(str(error))
    if causes:
        raise Refused(
            f"The reports are stored, but not all are grouped yet. {causes[0]} "
            "Grouping catches up while the site runs, or when this command is run again."
        )
