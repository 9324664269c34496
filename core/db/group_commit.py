"""Group commit: store the items of several concurrent threads in one transaction."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Condition
from typing import Generic, TypeVar

from django.db import connection

T = TypeVar("T")


@dataclass
class _Pending(Generic[T]):
    item: T
    is_stored: bool | None = None  # None while it waits


class GroupCommit(Generic[T]):
    """A callable that stores an item, and returns once it is committed.

    Items that arrive during one commit share the next. No thread waits for a batch to fill.
    """

    def __init__(self, store: Callable[[list[T]], None]) -> None:
        self._store = store  # all of them or none
        self._changed = Condition()
        self._waiting: list[_Pending[T]] = []
        self._is_storing = False

    def __call__(self, item: T) -> None:
        pending = _Pending(item)
        # Others' items must not share the fate of a transaction that the caller has open.
        if not connection.in_atomic_block and (batch := self._wait(pending)):
            self._store_batch(batch)
        if not pending.is_stored:
            self._store([item])  # alone, so that an error reaches only the thread that caused it

    def _wait(self, pending: _Pending[T]) -> list[_Pending[T]]:
        """Queue an item. Return the batch if this thread must store it, else an empty list."""
        with self._changed:
            self._waiting.append(pending)
            self._changed.wait_for(lambda: pending.is_stored is not None or not self._is_storing)
            if pending.is_stored is not None:
                return []
            batch, self._waiting, self._is_storing = self._waiting, [], True
            return batch

    def _store_batch(self, batch: list[_Pending[T]]) -> None:
        is_stored = False
        try:
            self._store([pending.item for pending in batch])
            is_stored = True
        except Exception:
            if len(batch) == 1:
                raise
        finally:
            with self._changed:
                for pending in batch:
                    pending.is_stored = is_stored
                self._is_storing = False
                self._changed.notify_all()
