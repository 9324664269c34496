import base64
import pickle
from datetime import date

import pytest
from django.core.cache import cache
from django.db import connection

from core import tasks


def query(statement, *values):
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall() if cursor.description else None


class Call:
    """Unpickling it fails the test."""

    def __reduce__(self):
        return pytest.fail, ("A row of the database ran code.",)


def encoded(value):
    return base64.b64encode(pickle.dumps(value)).decode()


@pytest.mark.parametrize(
    "row",
    [encoded(Call()), encoded(bytes(32) + pickle.dumps(Call())), encoded(7), "", "é"],
    ids=["code", "code with a wrong MAC", "a number", "empty", "not base64"],
)
def test_a_row_that_the_site_did_not_write_is_missing_and_runs_no_code(db, row):
    cache.set("day", [date(2026, 1, 2)])
    assert cache.get("day") == [date(2026, 1, 2)]
    query("UPDATE core_cache SET value = %s", row)
    assert cache.get("day") is None


def test_one_entry_cannot_be_copied_over_another(db):
    cache.set("the operator's", 1)
    [(value,)] = query("SELECT value FROM core_cache")
    cache.set("a deployer's", 2)
    query("UPDATE core_cache SET value = %s", value)
    assert cache.get_many(["the operator's", "a deployer's"]) == {"the operator's": 1}


def test_a_sign_in_limit_forgets_its_client_when_it_ends(db):
    cache.set("ended", 1, timeout=-5)
    cache.set("running", 2, timeout=60)
    assert cache.get("ended") is None
    cache.set("never asked for again", 3, timeout=-5)
    tasks.forget_clients.handler("")
    assert query("SELECT COUNT(*) FROM core_cache") == [(1,)]
    assert cache.get("running") == 2
