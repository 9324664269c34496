"""The list of erasures, kept outside the database so that a restore can apply them again."""

import codecs
import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db import transaction

from core import keys
from core.actors import Actor
from core.batches import batches
from core.errors import Refused
from core.models.audited import plain
from incidents.models import Report
from incidents.retention import services
from incidents.retention.erasing import Cause
from incidents.services.locking import fresh_report

ERASED, REQUESTED = "erased", "requested"

# The time of receipt tells a report from a later one that got its id after a restore.
Line = tuple[int, str, str]


def path() -> Path:
    return Path(settings.ERASURE_LIST or settings.DATA_DIR / "erasures.txt")


def _heading() -> str:
    return f"HarmTrace erasures of site {keys.derive('erasure list').hex()[:16]}"


def read(file: Path) -> set[Line]:
    try:
        raw = file.read_bytes()
    except OSError as error:
        raise Refused(f"Cannot read {file}: {error.strerror}.") from None
    is_wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    rows = raw.decode("utf-16" if is_wide else "utf-8-sig", errors="replace").splitlines()
    if not rows or rows[0].strip() != _heading():
        raise Refused(f"{file} is not this site's list of erasures.")
    lines = set()
    for number, row in enumerate(rows[1:], 2):
        if row.strip():
            try:
                pk, received_at, state = row.split()
                lines.add((int(pk), plain(datetime.fromisoformat(received_at)), state))
            except (ValueError, OverflowError):
                state = ""
            if state not in (ERASED, REQUESTED):
                raise Refused(f"{file}, line {number}: expected an id, a time and “{ERASED}”.")
    return lines


def text(more: Iterable[Line] = ()) -> str:
    """What the database knows, and what the list held already: nothing ever leaves it."""
    lines = {*more, *(read(path()) if path().exists() else ())}
    for state, reports in (
        (ERASED, Report.objects.exclude(erased_at=None)),
        (REQUESTED, Report.objects.filter(erasure_request__isnull=False)),
    ):
        lines |= {(pk, plain(at), state) for pk, at in reports.values_list("pk", "received_at")}
    return "\n".join([_heading(), *(" ".join(map(str, line)) for line in sorted(lines)), ""])


def write(more: Iterable[Line] = ()) -> None:
    draft = path().with_suffix(f".{os.getpid()}")
    with draft.open("w", encoding="utf-8") as file:
        file.write(text(more))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path())


def apply(*, actor: Actor, lines: set[Line]) -> int:
    """Erase again what was erased, whatever holds the restored database has. Gives how many."""
    actor.require_operator()
    living = Report.objects.filter(erased_at=None)
    times = [(pk, plain(at)) for pk, at in living.values_list("pk", "received_at").iterator()]
    for pk in [pk for pk, at in times if (pk, at, REQUESTED) in lines]:
        with transaction.atomic():
            services.defer_erasure(actor, fresh_report(pk))
    return sum(
        services.erase_each(living.filter(pk__in=ids).all, Cause.RESTORE, actor)
        for ids in batches(pk for pk, at in times if (pk, at, ERASED) in lines)
    )
