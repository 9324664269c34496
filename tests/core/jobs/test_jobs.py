import subprocess
import sys
import threading
from datetime import timedelta
from queue import SimpleQueue

import pytest
from django.db import IntegrityError, transaction
from django.dispatch import Signal
from django.utils import timezone

from core.jobs import queue, runner
from core.jobs.waking import Coalescer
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

    kind = runner.kinds["probe"] = queue.JobKind("probe", handler, attempts=2)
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
    monkeypatch.setattr(queue, "owed", Signal())
    queue.owed.connect(lambda **kwargs: fail(), weak=False)
    with django_capture_on_commit_callbacks(execute=True) as callbacks:
        kind.enqueue("x")
    runner.drain()
    assert (len(callbacks), runs) == (1, ["x"])


def test_thousands_of_twins_cost_the_queries_of_one(probe, django_assert_max_num_queries):
    _, runs, _ = probe
    Job.objects.bulk_create(Job(kind="probe", key="1", lane="probe:1") for _ in range(5000))
    with django_assert_max_num_queries(6):
        assert runner.run_next()
    assert (runs, Job.objects.count()) == (["1"], 0)


def test_a_jobs_error_is_stored_whatever_its_characters_but_never_a_refused_row(probe, caplog):
    kind, _, during = probe
    caplog.set_level("CRITICAL", runner.__name__)  # xdist cannot send on a lone surrogate

    def garble():
        raise ValueError("a\0b \ud800")

    def refuse():
        raise IntegrityError("Failing row contains (my diagnosis)")

    during += [garble, refuse]
    kind.enqueue(1)
    kind.enqueue(2)
    runner.drain()
    assert list(Job.objects.order_by("key").values_list("error", flat=True)) == [
        "ValueError: ab ?",
        "The database refused a row (IntegrityError).",
    ]


def test_calls_to_wake_wait_for_no_broker_and_share_a_message_that_follows_the_last():
    sent, answered = SimpleQueue(), threading.Event()

    def slow_broker(name):
        sent.put(name)
        answered.wait(30)

    wake = Coalescer(slow_broker)
    wake("grouping")
    assert sent.get(timeout=30) == "grouping"
    for _ in range(1000):
        wake("grouping")
    answered.set()
    assert sent.get(timeout=30) == "grouping"
    wake.flush()
    assert sent.empty()


def test_a_command_that_ends_at_once_still_wakes_a_worker():
    script = "from core.jobs.waking import Coalescer; w = Coalescer(print); w('a'); w('b')"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert sorted(done.stdout.split()) == [b"a", b"b"]
