"""The list of erasures, kept outside the database so that a restore can apply them again."""

import codecs
import heapq
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from core import keys
from core.actors import Actor
from core.db.batches import batches
from core.errors import Refused
from core.models.audited import plain
from incidents.models import Report
from incidents.reports.erased import Cause
from incidents.reports.locking import fresh_report
from incidents.retention import services

ERASED, REQUESTED = "erased", "requested"

# The time of receipt tells a report from a later one that got its id after a restore.
Line = tuple[int, str, str]


def path() -> Path:
    return Path(settings.ERASURE_LIST or settings.DATA_DIR / "erasures.txt")


def _heading() -> str:
    return f"HarmTrace erasures of site {keys.derive('erasure list').hex()[:16]}"


def read(file: Path) -> Iterator[Line]:
    try:
        with file.open("rb") as raw:
            is_wide = raw.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        with file.open(encoding="utf-16" if is_wide else "utf-8-sig", errors="replace") as rows:
            if rows.readline(200).strip() != _heading():
                raise Refused(f"{file} is not this site's list of erasures.")
            for number, row in enumerate(rows, 2):
                if row.strip():
                    yield _parsed(row, f"{file}, line {number}")
    except OSError as error:
        raise Refused(f"Cannot read {file}: {error.strerror}.") from None


def _parsed(row: str, place: str) -> Line:
    with suppress(ValueError, OverflowError):
        pk, received_at, state = row.split()
        if state in (ERASED, REQUESTED) and 0 < int(pk) < 2**63:
            return int(pk), plain(datetime.fromisoformat(received_at)), state
    raise Refused(f"{place}: expected an id, a time and “{ERASED}”.")


def _stored(reports: QuerySet[Report], state: str) -> Iterator[Line]:
    for pk, at in reports.order_by("pk").values_list("pk", "received_at").iterator():
        yield pk, plain(at), state


def rows(*more: Path) -> Iterator[str]:
    """Give the lines of the list of erasures, merged from the database and the existing lists."""
    files = [*more, path()] if path().exists() else more
    merged = heapq.merge(
        _stored(Report.objects.exclude(erased_at=None), ERASED),
        _stored(Report.objects.filter(erasure_request__isnull=False), REQUESTED),
        *map(read, files),
    )
    yield f"{_heading()}\n"
    for (pk, at, state), _ in groupby(merged):
        yield f"{pk} {at} {state}\n"


def write(*more: Path) -> None:
    draft = path().with_suffix(f".{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.writelines(rows(*more))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path())
    finally:
        draft.unlink(missing_ok=True)


def apply(*, actor: Actor, files: Sequence[Path]) -> int:
    """Erase again what was erased, whatever holds the restored database has. Gives how many."""
    actor.require_operator()
    write(*files)  # first, so that a fault in any line stops it before it has erased anything
    living, count = Report.objects.filter(erased_at=None), 0
    for lines in batches(read(path())):
        times = dict(
            living.filter(pk__in=[pk for pk, *_ in lines]).values_list("pk", "received_at")
        )
        named = [(pk, state) for pk, at, state in lines if plain(times.get(pk)) == at]
        erased = {pk for pk, state in named if state == ERASED}
        count += services.erase_each(living.filter(pk__in=erased).all, Cause.RESTORE, actor)
        for pk in [pk for pk, _ in named if pk not in erased]:
            with transaction.atomic():
                services.defer_erasure(actor, fresh_report(pk))
    return count
