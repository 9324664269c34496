"""The language model's work, a request at a time: its trial, then reading and matching."""

import time
from collections.abc import Collection

from django.conf import settings
from django.db.models import Q
from rich.progress import Progress

from core.actors import SYSTEM
from core.jobs import queue, waiting
from incidents.engine.language_model.chat import Failed, Unavailable, Unusable
from incidents.grouping import progress
from incidents.language_model import backlog, selectors, services, state
from incidents.models import LanguageModel, Report

# A command waits out pauses up to this long, until the model has failed so often in a row.
MAX_WAIT = 60
MAX_FAILURES = 3


def _owed(model: LanguageModel) -> list[backlog.Ids]:
    return [backlog.unread(model), backlog.unmatched(model)]


def is_due() -> bool:
    if not settings.LLM_URL:
        return False
    model = state.current()
    if state.pause_left(model) or state.is_spent():
        return False
    return not model.tried_at or any(reports.exists() for reports in _owed(model))


def step() -> None:
    """Make one request, or the whole trial. A failure is noted, and is no failure of the job."""
    from incidents.engine.language_model import trial
    from incidents.grouping import encoding
    from incidents.language_model import matching, reading

    model, _ = LanguageModel.objects.get_or_create(key=state.key())
    reports: list[Report] = []
    try:
        if not model.tried_at:
            services.record_trial(model, trial.run(state.chat(), encoding.encoder()))
            return
        newest = max((pk for owed in _owed(model) for pk in owed[:1]), default=None)
        if newest is None:
            return
        deployment_id = Report.objects.values_list("deployment", flat=True).get(pk=newest)
        # Reading finds dangers, so it comes first, unless much that is read waits to be matched.
        unmatched = backlog.unmatched(model, Q(deployment=deployment_id))
        is_behind = unmatched[matching.WINDOW - 1 :].exists()
        if not is_behind and (reports := reading.next_batch(model, deployment_id)):
            reading.read(model, reports)
        elif reports := matching.next_batch(model, deployment_id):
            matching.match(model, reports)
    except (Unavailable, Unusable) as error:
        if len(reports) == 1 and isinstance(error, Unusable | Failed):
            backlog.note_attempt([reports[0].pk])
        state.note_failure(model, error, len(reports))
    else:
        if reports:
            state.note_success(model)


def finish(deployment_ids: Collection[int], bar: Progress) -> None:
    """Return when the model has done these deployments, or is not answering, and say which."""
    if not settings.LLM_URL:
        return
    state.row(state.current()).update(paused_until=None, failures=0)
    task = bar.add_task("Language model", total=None)
    own, most = Q(deployment__in=deployment_ids), 0
    while not state.is_spent():
        model = state.current()
        unread, unmatched = (
            backlog.unread(model, own).count(),
            backlog.unmatched(model, own).count(),
        )
        left = unread * (1 + (LanguageModel.Use.MATCHING in model.uses)) + unmatched
        most = max(most, left)
        bar.update(task, total=most or None, completed=most - left)
        pause = state.pause_left(model)
        if (model.tried_at and not left) or model.failures >= MAX_FAILURES or pause > MAX_WAIT:
            break
        time.sleep(pause)
        queue.enqueue("summarise")
        waiting.finish(Q(kind="summarise"))
    bar.remove_task(task)
    if most:
        progress.group_all(list(deployment_ids), bar)
    bar.console.out(selectors.status(SYSTEM).sentence, highlight=False)
