"""Group commit: what several threads have to store meanwhile goes into one transaction."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Condition
from typing import Generic, TypeVar

from django.db import connection

T = TypeVar("T")


@dataclass
class _Turn(Generic[T]):
    item: T
    is_stored: bool | None = None  # None while it waits


class GroupCommit(Generic[T]):
    """Calling it returns once the item is committed. No thread waits for others to arrive."""

    def __init__(self, store: Callable[[list[T]], None]) -> None:
        self._store = store  # all of them or none
        self._changed = Condition()
        self._waiting: list[_Turn[T]] = []
        self._is_storing = False

    def __call__(self, item: T) -> None:
        turn = _Turn(item)
        # Others' items must not share the fate of a transaction that the caller has open.
        if not connection.in_atomic_block and (batch := self._wait(turn)):
            self._lead(batch)
        if not turn.is_stored:
            self._store([item])  # alone, so that an error reaches only the thread that caused it

    def _wait(self, turn: _Turn[T]) -> list[_Turn[T]]:
        """Gives the batch, if it falls to this thread to store it."""
        with self._changed:
            self._waiting.append(turn)
            self._changed.wait_for(lambda: turn.is_stored is not None or not self._is_storing)
            if turn.is_stored is not None:
                return []
            batch, self._waiting, self._is_storing = self._waiting, [], True
            return batch

    def _lead(self, batch: list[_Turn[T]]) -> None:
        is_stored = False
        try:
            self._store([turn.item for turn in batch])
            is_stored = True
        except Exception:
            if len(batch) == 1:
                raise
        finally:
            with self._changed:
                for turn in batch:
                    turn.is_stored = is_stored
                self._is_storing = False
                self._changed.notify_all()
