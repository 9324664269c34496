"""Parts of a production site fail during intake. Every acknowledged report must survive."""

import os
import signal
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from tests.faults import machines
from tests.faults.reporters import Reporters, picture, send_form
from tests.faults.worker import POISON, SWITCH
from tests.servers import BIN, Site, wait_for

pytestmark = pytest.mark.slow

CELERY = (BIN / "celery", "-A", "tests.faults.worker")
NAMES = ("web", "worker", "redis", "postgres", "twice", "poison", "disk")


class Cluster(Site):
    def __init__(self, folder, postgres, redis):
        super().__init__(
            folder,
            DATABASE_URL=postgres.url,
            REDIS_URL=redis.url,
            HARMTRACE_SETTLE_SECONDS="3",
            PYTHONPATH=str(Path(__file__).parents[2]),
        )
        self.postgres, self.redis, self.workers = postgres, redis, {}
        self.uploads = folder / "data/uploads"

    def start_worker(self, name):
        command = ("env", f"PGAPPNAME={name}", *CELERY, "worker", "-n", name)
        self.workers[name] = self.start(name, *command, "--without-mingle", "--without-gossip")

    def column(self, query, *values):
        with psycopg.connect(self.postgres.url) as connection:
            return [row[0] for row in connection.execute(query, values)]

    def texts(self, slug, condition="TRUE"):
        return self.column(
            "SELECT text FROM incidents_report r JOIN supplychain_deployment d "
            f"ON d.id = r.deployment_id WHERE d.slug = %s AND {condition}",
            slug,
        )

    def ungrouped(self, slug):
        return self.texts(slug, "incident_id IS NULL")

    @contextmanager
    def holding_vectors(self):
        """A worker that has encoded its batch stops inside the transaction that stores it."""
        with psycopg.connect(self.postgres.url) as connection:
            connection.execute("LOCK TABLE incidents_embedding IN EXCLUSIVE MODE")
            yield

    def held_workers(self):
        query = "SELECT application_name FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
        return [name for name in self.column(query) if name in self.workers]


def kill(process):
    for pid in list(machines.family(process.pid)):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as cleanup:
        postgres = machines.Postgres()
        cleanup.callback(postgres.remove)
        postgres.start()
        redis = machines.Redis(folder)
        redis.start()
        cleanup.callback(redis.crash)
        site = Cluster(folder, postgres, redis)
        cleanup.enter_context(machines.small_disk(site.uploads, 4))
        cleanup.callback(lambda: [kill(p) for p in site.processes if p.poll() is None])
        site.web = site.serve()
        for name in ("one", "two"):
            site.start_worker(name)
        site.start("beat", *CELERY, "beat")
        add = "call_command('add_deployment', name, '--deployer', 'Acme')"
        script = f"from django.core.management import call_command\nfor name in {NAMES}: {add}"
        site.run("shell", "-c", script)
        yield site


def check_nothing_is_lost(site, reporters, *others):
    wait_for(lambda: not site.ungrouped(reporters.slug))
    assert sorted(site.texts(reporters.slug)) == sorted([*reporters.acknowledged, *others])
    for text, answer in reporters.acknowledged.items():
        _, told = site.request("/api/v1/receipt/", Authorization=f"Receipt {answer['receipt']}")
        assert (told["id"], told["text"]) == (answer["id"], text)
    wait_for(lambda: not site.column("SELECT 1 FROM core_unsealed"))
    assert "The log is intact" in site.run("verify_log").stdout


def test_the_web_server_is_killed(cluster):
    reporters = Reporters(cluster, "web")
    with reporters.filing():
        kill(cluster.web)
        cluster.web = cluster.serve()
    assert set(reporters.setbacks) == {"no answer"}
    check_nothing_is_lost(cluster, reporters)


def test_a_job_is_delivered_twice(cluster):
    reporters = Reporters(cluster, "twice")
    wait_for(lambda: not cluster.column("SELECT 1 FROM core_job WHERE kind = 'embed'"))

    def both_workers_run_it():
        cluster.column(  # as if its worker had missed its renewals
            "UPDATE core_job SET lease_until = now() - interval '1 second' "
            "WHERE kind = 'embed' AND attempts = 1 RETURNING id"
        )
        return set(cluster.held_workers()) == {"one", "two"}

    with cluster.holding_vectors():
        reporters.file()
        wait_for(cluster.held_workers)
        wait_for(both_workers_run_it)
    reporters.file()
    assert not reporters.setbacks
    check_nothing_is_lost(cluster, reporters)


def test_one_report_makes_the_encoder_fail(cluster):
    reporters, text = Reporters(cluster, "poison"), f"{POISON}: it gave me the wrong dose."
    (cluster.folder / SWITCH).touch()
    with reporters.filing():
        bad = reporters.file(text)
    wait_for(lambda: cluster.ungrouped("poison") == [text])
    errors = wait_for(lambda: cluster.column("SELECT error FROM core_job WHERE error != ''"))
    assert str(bad["id"]) in "".join(errors)
    assert POISON not in "".join([*errors, cluster.log("one"), cluster.log("two")])
    (cluster.folder / SWITCH).unlink()
    assert not reporters.setbacks
    check_nothing_is_lost(cluster, reporters)


def test_redis_is_stopped_and_then_flushed(cluster):
    reporters = Reporters(cluster, "redis")
    with reporters.filing():
        cluster.redis.crash()
        reporters.wait_for_more()
        cluster.redis.start()
    wait_for(lambda: not cluster.ungrouped("redis"))
    with reporters.filing():
        for _ in range(3):
            cluster.redis.client.flushall()
            reporters.wait_for_more(2)
    cluster.redis.client.flushall()  # no later report wakes a worker for the last ones
    assert not reporters.setbacks
    check_nothing_is_lost(cluster, reporters)


def test_the_disk_that_holds_uploads_is_full(cluster):
    reporters = Reporters(cluster, "disk")
    form = {"text": reporters.words(), "product": "disk", "key": uuid.uuid4()}
    with reporters.filing(), machines.full(cluster.uploads, cluster.web):
        status, page = send_form(cluster, [picture()], **form)
        assert status == 507 and "no room" in page and form["text"] in page
        assert not list(cluster.uploads.glob("*.png"))
        reporters.wait_for_more()
    assert "We have your report" in send_form(cluster, [picture()], **form)[1]
    assert len(list(cluster.uploads.glob("*.png"))) == 1
    assert not reporters.setbacks
    check_nothing_is_lost(cluster, reporters, form["text"])


def test_postgres_crashes_and_restarts(cluster):
    reporters = Reporters(cluster, "postgres")
    form = {"text": reporters.words(), "product": "postgres", "key": uuid.uuid4()}
    with reporters.filing():
        cluster.postgres.crash()
        try:
            wait_for(lambda: reporters.setbacks)
            pages = [
                send_form(cluster, cookies=cookies, **form)
                for cookies in (None, {"sessionid": "a" * 32})
            ]
            opened = cluster.request("/report/")
        finally:
            cluster.postgres.start()
    for status, page in pages:
        assert status == 503 and "Try again in a minute" in page
        assert form["text"] in page and str(form["key"]) in page
    assert opened[0] == 503
    assert set(reporters.setbacks) == {503}
    assert "We have your report" in send_form(cluster, **form)[1]
    check_nothing_is_lost(cluster, reporters, form["text"])


def test_a_worker_is_killed_in_the_middle_of_a_batch(cluster):
    reporters = Reporters(cluster, "worker")
    wait_for(lambda: not cluster.column("SELECT 1 FROM core_job WHERE kind = 'embed'"))
    with cluster.holding_vectors():
        for _ in range(8):
            reporters.file()
        name = wait_for(cluster.held_workers)[0]
        kill(cluster.workers[name])
        assert len(cluster.ungrouped("worker")) == 8
    for _ in range(4):
        reporters.file()
    assert not reporters.setbacks
    check_nothing_is_lost(cluster, reporters)  # by the other worker alone
    cluster.start_worker(name)
