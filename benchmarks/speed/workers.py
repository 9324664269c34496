"""Two Celery workers against one, each with one thread, on a backlog of reports."""

import json
from collections.abc import Iterator
from time import perf_counter

import psycopg

from benchmarks.speed import intake, sites, texts
from benchmarks.speed.results import Result

COUNT, DEPLOYMENTS = 3200, 4
WAITING = "incidents_report WHERE status = 'waiting'"
HOLD_JOBS = """
CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN NEW.run_after = ''infinity''; RETURN NEW; END';
CREATE TRIGGER hold BEFORE INSERT ON core_job FOR EACH ROW EXECUTE FUNCTION hold()
"""


def measure() -> Iterator[Result]:
    one, two = _rate(1), _rate(2)
    yield Result(
        "Two workers, throughput", two / one, f"{two:.0f} : {one:.0f} reports/s", least=1.5
    )


def _rate(workers: int) -> float:
    """From when the jobs of stored reports fall due, until the last has its incident."""
    variables = {"HARMTRACE_INTAKE_RATE": "100000/second", "OMP_NUM_THREADS": "1"}
    with sites.scratch(production=True, **variables) as site:
        site.run("migrate")
        for number in range(DEPLOYMENTS):
            site.run("add_deployment", f"app-{number}", "--deployer", "Acme")
        port = site.serve(sites.ROOT / "manage.py", "serve")
        own = texts.real(COUNT + 400)
        bodies = [
            json.dumps({"deployment": f"app-{at % DEPLOYMENTS}", "text": text})
            for at, text in enumerate(own)
        ]
        celery = ("-m", "celery", "--quiet", "-A", "harmtrace")
        for number in range(workers):
            site.start(*celery, "worker", "-n", f"worker-{number}")
        site.start(*celery, "beat")
        intake.rate(port, "/api/v1/reports/", bodies[COUNT:])  # each worker loads the encoder
        sites.wait_for(lambda: not site.count(WAITING))
        with psycopg.connect(site.environment["DATABASE_URL"], autocommit=True) as connection:
            connection.execute(HOLD_JOBS)
            intake.rate(port, "/api/v1/reports/", bodies[:COUNT])
            connection.execute("DROP FUNCTION hold CASCADE; UPDATE core_job SET run_after = now()")
        start = perf_counter()
        sites.wait_for(lambda: not site.count(WAITING))
        return COUNT / (perf_counter() - start)
