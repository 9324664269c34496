"""The watches under Celery beat, on PostgreSQL."""

import psycopg
import pytest

from monitoring.signals.tasks import WATCHES
from tests.servers import wait_for

KINDS = [*(watch.name for watch in WATCHES), "watch_clocks"]
LIST_LONG_AGO = """
from tests.monitoring.watching import listed
listed(slug="watched", deployer="Watched", model="watched/one")
"""


@pytest.mark.slow
def test_beat_schedules_every_watch_and_a_worker_raises_a_surge(production, pytestconfig):
    script = f"import sys; sys.path.append({str(pytestconfig.rootpath)!r}){LIST_LONG_AGO}"
    production.run("shell", "-c", script)
    for number in range(10):
        production.file("watched", f"It read my private message {number} out loud.")
    with psycopg.connect(production.environment["DATABASE_URL"], autocommit=True) as database:

        def owed():
            query = "SELECT id FROM core_job WHERE kind = ANY(%s) AND key = ''"
            ids = [pk for (pk,) in database.execute(query, [KINDS])]
            return ids if len(ids) >= len(KINDS) else []

        first = wait_for(owed)
        database.execute("UPDATE core_job SET run_after = now() WHERE id = ANY(%s)", [first])
        # A job is deleted once it has succeeded, and beat then owes the next.
        wait_for(lambda: (again := owed()) and set(again).isdisjoint(first))
        raised = database.execute(
            "SELECT kind FROM monitoring_signal JOIN supplychain_deployment d "
            "ON d.id = deployment_id WHERE slug = 'watched' AND incident_id IS NULL"
        )
        assert raised.fetchall() == [("surge",)]
