"""Each release's stored site must open under this code, and move to PostgreSQL."""

import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.release.store import SITES
from tests.servers import Site, new_database

STORED = sorted(SITES.glob("*.zip"))


def unpacked(backup, folder):
    with zipfile.ZipFile(backup) as archive:
        archive.extractall(folder / "data")
    site = Site(folder)
    site.run("migrate")
    return site


def open_whole(site, backup):
    command = [sys.executable, "-m", "tests.release.opening", backup.with_suffix(".json")]
    root = Path(__file__).parents[2]
    done = subprocess.run(command, env=site.environment, cwd=root, capture_output=True, check=False)
    assert done.stdout.startswith(b"Opened"), done.stderr.decode()


@pytest.mark.slow
@pytest.mark.parametrize("backup", STORED, ids=lambda path: path.stem)
def test_a_stored_site_migrates_verifies_and_opens_whole(backup, tmp_path):
    site = unpacked(backup, tmp_path)
    assert "The log is intact" in site.run("verify_log").stdout
    open_whole(site, backup)


@pytest.mark.slow
@pytest.mark.parametrize("backup", STORED, ids=lambda path: path.stem)
def test_a_stored_backup_restores(backup, tmp_path):
    assert "verify" in Site(tmp_path).run("restore", backup, "--without-erasures").stdout


@pytest.mark.slow
def test_a_site_moves_to_postgresql_whole_or_not_at_all(tmp_path):
    site = unpacked(STORED[-1], tmp_path)
    file = tmp_path / "data/db.sqlite3"

    def refusal():
        done = site.run("move_to_postgres", check=False)
        assert done.returncode == 1
        return done.stderr

    def alter(sql):
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            database.execute(sql)

    with new_database() as url, psycopg.connect(url, autocommit=True) as target:
        site.environment["DATABASE_URL"] = url
        with closing(sqlite3.connect(file)) as serving:
            serving.execute("PRAGMA journal_mode=WAL")
            serving.execute("SELECT 1 FROM core_job").fetchall()
            assert "Stop the site first" in refusal()

        target.execute("CREATE TABLE theirs AS SELECT 1")
        assert "not empty: theirs has rows" in refusal()
        target.execute("DROP TABLE theirs")

        alter("UPDATE incidents_report SET text = '!' || text WHERE id = 1")
        assert "Nothing was moved. Report 1" in refusal()
        assert target.execute("SELECT count(*) FROM core_event").fetchone() == (0,)
        alter("UPDATE incidents_report SET text = substr(text, 2) WHERE id = 1")

        # As if the newest reports' rows had gone: their ids must not be given out again.
        alter("UPDATE sqlite_sequence SET seq = 5000 WHERE name = 'incidents_report'")
        assert "The log verifies" in site.run("move_to_postgres").stdout
        open_whole(site, STORED[-1])
        assert target.execute("SELECT max(id) FROM incidents_report").fetchone() == (5001,)
        with pytest.raises(psycopg.IntegrityError, match="append-only"):
            target.execute("DELETE FROM core_checkpoint")
    del site.environment["DATABASE_URL"]
    assert "moved to PostgreSQL" in site.run("verify_log", check=False).stderr
