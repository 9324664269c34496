"""A pytest plugin that migrates SQLite once, and marks which databases a test must run on.

CI runs each test that is marked `database` on PostgreSQL, and again on SQLite if marked `sqlite`.
"""

import hashlib
import shutil
from pathlib import Path

import django
import pytest
from django.db import connection
from filelock import FileLock

from tests.servers import Site

TESTS = Path(__file__).parent
# The tests of code that differs by database, and those that try every route.
ALSO_ON_SQLITE = [
    "core/db",
    "core/jobs",
    "core/log",
    "core/test_rates.py",
    "core/test_released_log.py",
    "core/web",
    "faults",
    "harmtrace/test_backups.py",
    "harmtrace/test_keeping.py",
    "harmtrace/test_operation.py",
    "harmtrace/test_who_sees_what.py",
    "incidents/attachments",
    "incidents/grouping/test_large_deployments.py",
    "incidents/reports",
    "incidents/retention",
    "incidents/routing/test_attribution.py",
    "incidents/triage/test_search.py",
    "monitoring/signals/test_subgroups.py",
    "monitoring/signals/test_surges.py",
    "release",
]


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite: CI runs it on SQLite as well as on PostgreSQL")
    if gone := [name for name in ALSO_ON_SQLITE if not (TESTS / name).exists()]:
        raise pytest.UsageError(f"ALSO_ON_SQLITE in {__file__} names what is gone: {gone}")


def pytest_itemcollected(item):
    if "db" in item.fixturenames:
        item.add_marker("database")
        if any(item.path.is_relative_to(TESTS / name) for name in ALSO_ON_SQLITE):
            item.add_marker("sqlite")


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    """An empty site's database file, to copy. It is kept until a migration changes."""
    digest = hashlib.sha256(django.__version__.encode())
    for path in sorted(TESTS.parent.glob("*/migrations/*.py")):
        digest.update(path.name.encode() + path.read_bytes())
    kept = TESTS.parent / ".pytest_cache" / f"migrated-{digest.hexdigest()[:16]}.sqlite3"
    kept.parent.mkdir(exist_ok=True)
    with FileLock(kept.with_suffix(".lock")):
        if not kept.exists():
            site = Site(tmp_path_factory.mktemp("migrated"))
            site.run("migrate")
            draft = shutil.copy(site.folder / "data/db.sqlite3", kept.with_suffix(".draft"))
            Path(draft).rename(kept)
    return kept


@pytest.fixture(scope="session")
def django_db_keepdb(request, django_db_modify_db_settings):
    """Have pytest-django start from a copy of `migrated_sqlite`, and not migrate from nothing."""
    if connection.vendor != "sqlite":
        return request.config.getvalue("reuse_db")
    test_file = connection.settings_dict["TEST"]["NAME"]
    shutil.copy(request.getfixturevalue("migrated_sqlite"), test_file)
    return True
