"""Moving an embedded site's rows to PostgreSQL. Its key and uploads stay in the data folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from django.db.utils import ConnectionHandler

from core.errors import Refused
from core.log import tree, verify
from harmtrace.environment import MOVED_MARK

SOURCE = "embedded"  # the alias of the SQLite database
CHUNK = 200  # rows in memory at once
SEEDED = ("auth_permission", "django_content_type")  # `migrate` fills these, with other ids
quote = connection.ops.quote_name


def move(*, accept_faults: bool, tell: Callable[[str], None]) -> tuple[int, str]:
    """Copy and verify in one transaction. Gives the number of rows, and any fault accepted."""
    folder = settings.DATA_DIR
    if connection.vendor != "postgresql":
        raise Refused("Set DATABASE_URL to the new, empty PostgreSQL database.")
    if (folder / MOVED_MARK).exists():
        raise Refused(f"The site in {folder} has moved already.")
    with _sole_use(folder / "db.sqlite3"):
        _require_empty()
        call_command("migrate", verbosity=0)
        with _checkpoint_copied(folder / "checkpoint.txt"), transaction.atomic():
            rows = _copy_all(tell)
            tell("Verifying the log")
            fault = verify.first_fault()
            if fault and not accept_faults:
                raise Refused(f"Nothing was moved. {fault} To move it so, add --accept-faults.")
        (folder / MOVED_MARK).write_text("This site is in PostgreSQL. db.sqlite3 is stale.\n")
    return rows, fault


@contextmanager
def _sole_use(file: Path) -> Iterator[None]:
    """Open SQLite so that nothing else can: a report taken meanwhile would be left behind."""
    if not file.exists():
        raise Refused(f"There is no {file}. Set HARMTRACE_DATA to the embedded site's folder.")
    options = {"timeout": 2, "init_command": "PRAGMA locking_mode=EXCLUSIVE"}
    given = {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "OPTIONS": options}
    source = connections[SOURCE] = ConnectionHandler({"default": {}, SOURCE: given})[SOURCE]
    try:
        try:
            source.cursor().execute("BEGIN EXCLUSIVE")
        except OperationalError as error:
            raise Refused(f"Cannot take {file} ({error}). Stop the site first.") from None
        executor = MigrationExecutor(source)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            raise Refused("Upgrade the site first: run `harmtrace migrate` without DATABASE_URL.")
        yield
    finally:
        source.close()


def _require_empty() -> None:
    """Refuse a target database that holds rows.

    Tables alone are no obstacle, so that a move that failed can be run again.
    """
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT 1 FROM {quote(table)} LIMIT 1")
            if cursor.fetchone() and table not in (*SEEDED, "django_migrations"):
                raise Refused(f"The database is not empty: {table} has rows. Make a new one.")


@contextmanager
def _checkpoint_copied(old: Path) -> Iterator[None]:
    """Each database has its own exported checkpoint, and the copy must extend the old one."""
    new = tree.export_path()
    new.unlink(missing_ok=True)  # of a move that was killed: the database is empty
    if old.exists():
        new.write_bytes(old.read_bytes())
    try:
        yield
    except BaseException:
        new.unlink(missing_ok=True)
        raise


def _copy_all(tell: Callable[[str], None]) -> int:
    models = apps.get_models(include_auto_created=True)
    with connections[SOURCE].cursor() as cursor:
        # Not each table's largest id: a deleted record's id is in the log, and is never reused.
        last_ids = dict(cursor.execute("SELECT name, seq FROM sqlite_sequence").fetchall())
    rows = 0
    with connection.cursor() as cursor:
        for table in SEEDED:
            cursor.execute(f"DELETE FROM {table}")
        for model in (m for m in models if m._meta.managed and not m._meta.proxy):
            table = model._meta.db_table
            if count := _copy(model):
                tell(f"{table}: {count:,} rows")
                rows += count
            if last_ids.get(table):
                cursor.execute(
                    "SELECT setval(pg_get_serial_sequence(%s, %s), %s)",
                    [quote(table), model._meta.pk.column, last_ids[table]],
                )
            cursor.execute(f"ANALYZE {quote(table)}")
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
    return rows


def _copy(model: type[Model]) -> int:
    table = model._meta.db_table
    fields = [field for field in model._meta.local_concrete_fields if not field.generated]
    columns = ", ".join(quote(field.column) for field in fields)
    rows = model._base_manager.using(SOURCE).order_by("pk")
    count = 0
    try:
        with (
            connection.cursor() as cursor,
            cursor.copy(f"COPY {quote(table)} ({columns}) FROM STDIN") as copy,
        ):
            for row in rows.values_list(*(field.attname for field in fields)).iterator(CHUNK):
                pairs = zip(fields, row, strict=True)
                copy.write_row([field.get_db_prep_save(v, connection) for field, v in pairs])
                count += 1
    except psycopg.Error as error:
        cause = error.diag.message_primary or error
        raise Refused(f"Nothing was moved. PostgreSQL refused {table}: {cause}") from None
    return count
