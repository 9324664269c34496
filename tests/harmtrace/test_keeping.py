"""Erasure and backups on real sites, judged by the bytes on disk."""

import base64
import json
import os
import sqlite3
import urllib.request
import uuid
import zipfile
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from django.contrib.sessions.backends.db import SessionStore
from django.core import signing
from django.core.management import CommandError, call_command

from core.errors import Refused
from harmtrace.backups import archive
from tests.erasure import KEPT, WORDS, found_in, traces
from tests.servers import Site, running, wait_for

ROOT = str(Path(__file__).parents[2])


def play(site, call):
    site.environment["PYTHONPATH"] = ROOT
    return site.run("shell", "-v0", "-c", f"from tests import erasure; erasure.{call}").stdout


def rows(folder, query):
    with closing(sqlite3.connect(folder / "data/db.sqlite3", timeout=20)) as database:
        return database.execute(query).fetchall()


def encoded_traces(folder):
    """Sessions and the cache are stored encoded, so a search of the bytes would miss them."""
    key = (folder / "data/keys/site.key").read_text()
    sessions = rows(folder, "SELECT session_data FROM django_session")
    opened = [signing.loads(data, key, salt=SessionStore().key_salt) for (data,) in sessions]
    cached = [base64.b64decode(value) for (value,) in rows(folder, "SELECT value FROM core_cache")]
    assert opened and cached
    return found_in(repr([opened, cached]).encode())


@pytest.mark.slow
def test_a_served_site_keeps_no_byte_of_an_erased_report_and_nor_does_its_restored_backup(
    tmp_path, receiver
):
    data, waiting = tmp_path / "data", "SELECT kind FROM core_job WHERE kind IN {}"
    with running(Site(tmp_path, HARMTRACE_WEBHOOK_ALLOW="127.0.0.1/32")) as site:
        site.serve()
        receipt, _ = json.loads(play(site, f"furnish({receiver.url!r})"))
        wait_for(lambda: not rows(tmp_path, waiting.format(("embed", "group", "mail"))), 400)
        [(derived,)] = rows(
            tmp_path, "SELECT working_title || terms FROM incidents_incident LIMIT 1"
        )
        assert found_in(derived.encode()) and rows(tmp_path, "SELECT 1 FROM core_delivery")
        assert set().union(*traces(data).values()) == set(WORDS) - {"outgrabe"}  # it is encrypted
        assert any(name.endswith(".log") for name in traces(data))
        site.run("backup", tmp_path / "backup.zip", "--plain")

        with closing(sqlite3.connect(data / "db.sqlite3")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM incidents_report").fetchall()
            asked = urllib.request.Request(f"{site.url}/api/v1/receipt/", method="DELETE")
            asked.add_header("Authorization", f"Receipt {receipt}")
            assert urllib.request.urlopen(asked).status == 204
            wait_for(lambda: rows(tmp_path, waiting.format("('empty_log')")))
            assert traces(data)  # an open reader holds the old pages, and the job tries again
        owed = ("compact", "empty_log", "find_copies", "list_erasures", "group")
        wait_for(lambda: not rows(tmp_path, waiting.format(owed)))
        assert traces(data) == {} and not encoded_traces(tmp_path)
        assert not found_in(site.log("serve").encode())
        assert len(list((data / "uploads").glob("*.*"))) == 1
        for table, left in ("contact", 0), ("groupattributes", 0), ("embedding", 1), ("report", 2):
            assert len(rows(tmp_path, f"SELECT 1 FROM incidents_{table}")) == left
        site.run("verify_log")

    (new := tmp_path / "new").mkdir()
    said = Site(new).run("restore", tmp_path / "backup.zip", "--erasures", data / "erasures.txt")
    assert "erased again: 1. The log and files verify" in said.stdout
    assert traces(new / "data") == {}
    assert KEPT in rows(new, "SELECT text FROM incidents_report ORDER BY id")[0][0]
    for name in "keys/site.key", *(f"uploads/{p.name}" for p in (data / "uploads").glob("*.*")):
        assert (new / "data" / name).read_bytes() == (data / name).read_bytes()
    assert (new / "data/checkpoint.txt").exists()


@pytest.fixture
def new_database():
    if not (server := os.environ.get("HARMTRACE_TEST_POSTGRES")):
        pytest.skip("Set HARMTRACE_TEST_POSTGRES=postgres://USER@127.0.0.1/postgres.")
    names = []
    with psycopg.connect(server, autocommit=True) as admin:

        def create():
            names.append(f"harmtrace_{uuid.uuid4().hex}")
            admin.execute(f"CREATE DATABASE {names[-1]}")
            return f"{server.rpartition('/')[0]}/{names[-1]}"

        yield create
        for name in names:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def stored(url):
    """The database's rows as text, and the bytes of its tables and indexes."""
    with psycopg.connect(url, autocommit=True) as database:
        tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        names = [name for (name,) in tables.fetchall()]
        text = [database.execute(f'SELECT t::text FROM "{name}" t').fetchall() for name in names]
        database.execute("CHECKPOINT")
        files = database.execute(
            "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class "
            "WHERE NOT relisshared AND pg_relation_filepath(oid) IS NOT NULL"
        )
        return repr(text).encode(), b"".join(content for (content,) in files)


@pytest.mark.slow
def test_on_postgresql_rows_go_at_once_bytes_by_a_job_and_a_restore_erases_again(
    tmp_path, new_database
):
    site = Site(tmp_path, DATABASE_URL=(url := new_database()))
    play(site, "back_up_then_erase()")
    text, files = stored(url)
    assert not found_in(text) and traces(tmp_path / "data") == {}
    assert found_in(files)  # dead rows
    with psycopg.connect(url) as reader:
        reader.execute("SELECT pg_current_xact_id()")
        with psycopg.connect(url) as writer:  # a later one ends first
            writer.execute("SELECT pg_current_xact_id()")
        assert "open transaction" in play(site, "compact_impatiently()")
    with psycopg.connect(url) as reader:
        reader.execute("LOCK incidents_report IN ACCESS SHARE MODE")
        assert json.loads(play(site, "run_compaction()")) == [["incidents_report", ""]]
    assert found_in(stored(url)[1])
    assert json.loads(play(site, "run_compaction()")) == []
    assert not found_in(stored(url)[1])
    site.run("erasures", "--compact")

    (new := tmp_path / "new").mkdir()
    restore = ("restore", tmp_path / "backup.zip", "--erasures", tmp_path / "data/erasures.txt")
    assert "not empty" in Site(new, DATABASE_URL=url).run(*restore, check=False).stderr
    said = Site(new, DATABASE_URL=(url := new_database())).run(*restore)
    assert "erased again: 1. The log and files verify" in said.stdout
    text, files = stored(url)
    assert KEPT.encode() in text and not found_in(text + files) and traces(new / "data") == {}
    assert (new / "data" / f"checkpoint-{url.rpartition('/')[2]}.txt").exists()


@pytest.mark.slow
def test_on_postgresql_two_erasures_with_mail_owed_do_not_deadlock(tmp_path, new_database):
    site = Site(tmp_path, DATABASE_URL=new_database())
    assert play(site, "erase_two_at_once()").strip() == "[True, True]"


@pytest.mark.parametrize("name", ["../outside", "/outside", "uploads/../../outside", "keys/other"])
def test_an_archive_with_a_name_that_no_backup_has_is_not_unpacked(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as packed:
        for member in archive.database_name(), archive.KEY, archive.ERASURES, name:
            packed.writestr(member, "x")
    (folder := tmp_path / "in").mkdir()
    with pytest.raises(Refused, match="which no backup does"):
        archive.unpack(tmp_path / "backup.zip", folder)
    assert {path.name for path in tmp_path.rglob("*")} == {"backup.zip", "in"}


def test_a_damaged_archive_is_refused(tmp_path):
    with zipfile.ZipFile(file := tmp_path / "backup.zip", "w") as packed:
        for member in archive.database_name(), archive.KEY, archive.ERASURES:
            packed.writestr(member, "content")
    for damaged in file.read_bytes().replace(b"content", b"changed"), b"PK cut short":
        file.write_bytes(damaged)
        with pytest.raises(Refused, match="damaged"):
            archive.unpack(file, tmp_path)


def test_backup_and_restore_overwrite_nothing_and_restore_asks_for_later_erasures(site, tmp_path):
    (file := tmp_path / "precious").write_text("kept")
    for command, message in (
        (["backup", file, "--plain"], "exists already"),
        (["backup", tmp_path / "new.zip", "--plain"], "outside the data folder"),
        (["restore", file], "bring back every report erased since"),
        (["restore", file, "--without-erasures"], "is in the way"),
    ):
        with pytest.raises(CommandError, match=message):
            call_command(*map(str, command))
    assert file.read_text() == "kept"
