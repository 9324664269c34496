from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from core.jobs import queue, runner
from core.models import Job


@pytest.fixture
def probe(site, monkeypatch):
    """A kind of job that notes each run, and then does whatever the test has put in `during`."""
    monkeypatch.setattr(runner, "kinds", {})
    runs, during = [], []

    def handler(key):
        runs.append(key)
        if during:
            during.pop(0)()

    kind = runner.kinds["probe"] = queue.Kind("probe", handler, "default", "probe", 2, None, None)
    return kind, runs, during


def fail():
    raise ValueError("no luck")


def test_a_job_is_owed_only_if_its_change_commits(probe):
    kind, runs, _ = probe
    with pytest.raises(ValueError, match="no luck"), transaction.atomic():
        kind.enqueue("lost")
        fail()
    kind.enqueue("kept")
    runner.drain()
    assert runs == ["kept"]
    assert not Job.objects.exists()


def test_waiting_twins_run_once_but_one_owed_during_the_run_runs_again(probe):
    kind, runs, during = probe
    kind.enqueue(1)
    kind.enqueue(1)
    during.append(lambda: kind.enqueue(1))
    runner.drain()
    assert runs == ["1", "1"]


def test_one_lane_runs_one_job_at_a_time_and_holds_up_no_other(probe):
    kind, runs, during = probe

    def rival_worker():
        kind.enqueue("a")
        kind.enqueue("b")
        assert runner.run_next()
        assert not runner.run_next()

    kind.enqueue("a")
    during.append(rival_worker)
    runner.drain()
    assert runs == ["a", "b", "a"]
    assert not Job.objects.exists()


def test_a_failing_job_waits_then_stops_and_is_kept(probe):
    kind, runs, during = probe
    during += [fail, fail]
    kind.enqueue()
    runner.drain()
    assert (len(runs), Job.objects.get().error) == (1, "ValueError: no luck")
    Job.objects.update(run_after=timezone.now())
    runner.drain()
    assert Job.objects.get().state == Job.State.FAILED
    runner.hurry(runner.troubled())
    runner.drain()
    assert (len(runs), Job.objects.count()) == (3, 0)


def test_a_worker_that_lost_its_lease_cannot_mark_the_job_done(probe):
    kind, _, during = probe

    def stall():
        Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
        runner.sweep()

    kind.enqueue()
    during.append(stall)
    runner.run_next()
    assert Job.objects.get().state == Job.State.PENDING


def test_a_dead_broker_loses_no_job(probe, monkeypatch, django_capture_on_commit_callbacks):
    kind, runs, _ = probe
    monkeypatch.setattr(queue, "wakers", [lambda name: fail()])
    with django_capture_on_commit_callbacks(execute=True) as callbacks:
        kind.enqueue("x")
    runner.drain()
    assert (len(callbacks), runs) == (1, ["x"])
