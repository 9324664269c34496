"""The log under what one test transaction cannot show: migrations, and rival writers."""

import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import psycopg
import pytest

import core

REPOSITORY = Path(core.__file__).parents[1]
SETTINGS = """
from harmtrace.settings import *
MIGRATION_MODULES = {"core": "later"}
"""
REBUILD = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = [("core", "{last}")]
    operations = [migrations.AlterField("event", "kind", models.CharField(max_length=61))]
"""
START = """
import django, threading
django.setup()
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from core.accounts.events import USER_ADDED, USER_CHANGED
from core.actors import COMMAND
from core.log import events, guards, notes, proofs, merkle, tree, verify
from core.models import Checkpoint, Event, Node
"""
MIGRATE = """
from django.db.migrations.executor import MigrationExecutor
call_command("migrate", "core", "{last}", verbosity=0)
with transaction.atomic():
    events.record(COMMAND, USER_ADDED)
executor = MigrationExecutor(connection)
executor.migrate([("core", "9999_rebuild")])  # the bare migration, as if it had then crashed
assert guards.unguarded() == ["core_event"]
call_command("migrate", "core", "{last}", verbosity=0)  # undoing it rebuilds the table too
assert guards.unguarded() == []
try:
    Event.objects.update(actor="x")
except IntegrityError as error:
    print(error)
"""
WRITERS = """
call_command("migrate", verbosity=0)

def thread(work):
    def run():
        try:
            work()
        finally:
            connection.close()
    started = threading.Thread(target=run)
    started.start()
    return started

written, release, done = threading.Event(), threading.Event(), threading.Event()

def slow():
    with transaction.atomic():
        events.record(COMMAND, USER_CHANGED)
        written.set()
        release.wait()

def quick():
    for n in range(25):
        with transaction.atomic():
            events.record(COMMAND, USER_ADDED)
            transaction.set_rollback(n % 5 == 0)

def sealer():
    while not done.wait(0.005):
        tree.seal()

faults = []
threading.excepthook = faults.append
first = thread(slow)
written.wait()
sealers = [thread(sealer) for _ in range(2)]
for writer in [thread(quick) for _ in range(4)]:
    writer.join()
tree.seal()
release.set()
first.join()
done.set()
for running in sealers:
    running.join()
tree.seal()
assert not faults, faults

leaves = list(Node.objects.filter(level=0).order_by("index").values_list("event", flat=True))
assert sorted(leaves) == list(Event.objects.values_list("pk", flat=True))
assert leaves[-1] == min(leaves) == Event.objects.get(kind=USER_CHANGED).pk
heads = [notes.read_checkpoint(c.note, tree.verifier_key()) for c in Checkpoint.objects.all()]
size, root = max(heads)
for old, old_root in heads:
    proof = [notes.decode(item) for item in proofs.consistency(old, size)]
    assert merkle.is_consistent(old, size, proof, old_root, root)
print(verify.verify().sealed)
"""


def run(script, folder, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    given = {
        "DJANGO_SETTINGS_MODULE": "harmtrace.settings",
        "HARMTRACE_DATA": str(folder / "data"),
        "PYTHONPATH": f"{folder}{os.pathsep}{REPOSITORY}",
    }
    done = subprocess.run(
        [sys.executable, "-c", START + script],
        env=inherited | given | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_triggers_outlast_a_migration_that_rebuilds_the_table_on_sqlite(tmp_path):
    later = shutil.copytree(REPOSITORY / "core/migrations", tmp_path / "later")
    last = max(later.glob("0*.py")).stem
    (later / "9999_rebuild.py").write_text(REBUILD.format(last=last))
    (tmp_path / "later_settings.py").write_text(SETTINGS)
    said = run(MIGRATE.format(last=last), tmp_path, DJANGO_SETTINGS_MODULE="later_settings")
    assert said == "The log is append-only."


def test_writers_that_commit_out_of_order_leave_every_event_in_the_tree_once(tmp_path):
    if not (postgres := os.environ.get("HARMTRACE_TEST_POSTGRES")):
        pytest.skip("Set HARMTRACE_TEST_POSTGRES=postgres://USER@127.0.0.1/postgres.")
    name = f"harmtrace_{uuid.uuid4().hex}"
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            sealed = run(WRITERS, tmp_path, DATABASE_URL=f"{postgres.rpartition('/')[0]}/{name}")
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
    assert sealed == "81"  # the slow one, and 20 of each quick writer's 25
