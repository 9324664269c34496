from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from core.db.group_commit import GroupCommit
from tests.servers import wait_for


@pytest.mark.parametrize("items", [[1, 2, 3], [1, "bad", 3]])
def test_those_who_wait_share_a_write_and_a_bad_one_fails_alone(items):
    written, started, go = [], Event(), Event()

    def store(batch):
        started.set()
        go.wait()
        if "bad" in batch:
            raise ValueError
        written.append(sorted(batch))

    together = GroupCommit(store)
    with ThreadPoolExecutor(4) as pool:
        first = pool.submit(together, 0)
        started.wait()
        calls = [pool.submit(together, item) for item in items]
        wait_for(lambda: len(together._waiting) == 3)
        assert not any(call.done() for call in [first, *calls])
        go.set()
    assert sorted(written) == ([[0], [1], [3]] if "bad" in items else [[0], [1, 2, 3]])
    assert [bool(call.exception()) for call in calls] == [item == "bad" for item in items]
