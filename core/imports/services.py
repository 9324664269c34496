"""Taking an uploaded file from draft to done, and deleting it as soon as it has served."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import islice
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q

from core import clock
from core.accounts.selectors import actor_for
from core.actors import PUBLIC, SYSTEM, Actor
from core.errors import Conflict, Forbidden, Refused, TooLarge
from core.files.tables import TableError, csv_lines
from core.files.tables.reader import storable
from core.imports import selectors
from core.imports.events import UPLOAD_CLEARED, UPLOAD_ENDED, UPLOAD_RECEIVED, UPLOAD_STARTED
from core.imports.importers import Importer, Work, importers
from core.jobs import queue
from core.log import events
from core.models import ApiKey, User
from core.models.imports import Upload

KEPT = timedelta(hours=24)
MAX_WAITING = 5  # of one sender's files, which bounds the disk that they can fill
MAX_ENCODING = 30  # characters, of its name
MAX_SHEET = 100  # characters, of its name
CAUSES_SHOWN = 10
State = Upload.State
_OPTION = re.compile(r"--(date-order|encoding|sheet)(?: dmy\|mdy)?")


def refusal(error: TableError) -> Refused:
    """Turn a table's error into a refusal that names a form's field, not a command's option."""
    message = _OPTION.sub(lambda match: f"the option “{match[1].replace('-', ' ')}”", str(error))
    return Refused(storable(message), field=error.option)


@transaction.atomic
def _add(actor: Actor, upload: Upload) -> None:
    events.save(actor, UPLOAD_RECEIVED, upload, data={"importer": upload.importer})


def receive(*, actor: Actor, importer: Importer, target: str, file: UploadedFile) -> Upload:
    if not importer.may_use(actor):
        raise Forbidden("You may not use this import.")
    if target not in importer.targets(actor):
        raise Refused("That is not one of the choices open to you.", field="target")
    if (file.size or 0) > settings.MAX_IMPORT_BYTES:
        limit = settings.MAX_IMPORT_BYTES / 2**20
        raise TooLarge(f"The file is larger than the limit of {limit:g} MB.", field="file")
    waiting = Upload.objects.filter(owner=actor.label, state__in=[State.DRAFT, State.RUNNING])
    if waiting.count() >= MAX_WAITING:
        raise Conflict(f"You have {MAX_WAITING} files waiting. Finish or discard one first.")
    name = storable(file.name or "")[:200]
    upload = Upload(owner=actor.label, importer=importer.name, target=target, name=name)
    Upload.folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    with upload.path.open("wb") as stored:  # outside the transaction, which would stop all writers
        stored.writelines(file.chunks())
    _add(actor, upload)
    return upload


def start(*, actor: Actor, upload: Upload, options: Mapping[str, Any]) -> None:
    """Check the whole file with these options, then owe the job that imports it."""
    _require(actor, upload, State.DRAFT)
    upload.options = {name: value for name, value in options.items() if value not in ("", None)}
    try:
        table = importers[upload.importer].open(upload)
    except TableError as error:
        raise refusal(error) from None
    with transaction.atomic():
        _require(actor, upload, State.DRAFT)
        upload.state, upload.rows = State.RUNNING, table.size if table else None
        upload.save(update_fields=["options", "rows"])
        events.save(actor, UPLOAD_STARTED, upload, "state")
        queue.enqueue("import_upload", upload.pk)


@transaction.atomic
def discard(*, actor: Actor, upload: Upload) -> None:
    """Give up a draft, or delete the rejected rows of an import that has ended."""
    _require(actor, upload, State.DRAFT, State.DONE, State.FAILED, State.DISCARDED)
    forget(actor, upload)


def _require(actor: Actor, upload: Upload, *states: str) -> None:
    own = selectors.uploads(actor).filter(pk=upload.pk)
    if transaction.get_connection().in_atomic_block:
        own = own.select_for_update()
    if (state := own.values_list("state", flat=True).first()) is None:
        raise Forbidden("Only whoever sent a file can import or discard it.")
    if state not in states:
        raise Conflict(f"That cannot be done now. This upload is: {State(state).label.lower()}.")
    upload.state = state


def forget(actor: Actor, upload: Upload) -> None:
    if upload.state in (State.DRAFT, State.RUNNING):
        upload.state, upload.ended_at = State.DISCARDED, clock.now()
    upload.name, upload.options, upload.fault, upload.first_causes = "", {}, "", []
    upload.save(update_fields=["name", "options", "fault", "first_causes"])
    events.save(actor, UPLOAD_CLEARED, upload, "state")
    for path in (upload.path, upload.rejects_path):
        path.unlink(missing_ok=True)


def run(upload_id: int) -> None:
    """Import as the sender, with the rights that they have now. Other faults are retried."""
    upload = Upload.objects.filter(pk=upload_id, state=State.RUNNING).first()
    if upload is None:
        return
    work = Work(_actor(upload.owner), upload)
    try:
        _require(work.actor, upload, State.RUNNING)
        importer = importers[upload.importer]
        work.table = importer.open(upload)
        upload.summary, upload.state = importer.run(work)[:500], State.DONE
    except (TableError, Refused, Forbidden) as error:
        said = refusal(error) if isinstance(error, TableError) else error
        upload.fault, upload.state = storable(str(said)), State.FAILED
    if work.causes:
        header = ["Rejected at", "Why rejected", *(work.table.names if work.table else ())]
        with upload.rejects_path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(csv_lines(header, _rejects(work)))
    upload.rejected, upload.ended_at = len(work.causes), clock.now()
    upload.first_causes = [
        [storable(f"Line {where}" if isinstance(where, int) else where), storable(cause)]
        for where, cause in islice(work.causes.items(), CAUSES_SHOWN)
    ]
    with transaction.atomic():
        upload.save(update_fields=["summary", "fault", "first_causes"])
        events.save(SYSTEM, UPLOAD_ENDED, upload, "state", data={"state": upload.state})
    upload.path.unlink(missing_ok=True)


def _rejects(work: Work) -> Iterator[Sequence[object]]:
    """Give the rejected rows whole, with their causes, to be mended and sent again."""
    if work.table is None:
        yield from ([storable(str(at)), storable(cause)] for at, cause in work.causes.items())
    else:
        for line, cells in work.table.as_written(work.causes):
            yield [line, storable(work.causes[line]), *cells]


def _actor(label: str) -> Actor:
    kind, _, pk = label.partition(":")
    if kind == "user" and (user := User.objects.filter(pk=pk, is_active=True).first()):
        return actor_for(user)
    if kind == "key" and (key := ApiKey.objects.filter(pk=pk, revoked_at=None).first()):
        return Actor(label, rights={key.organisation_id: frozenset(key.scopes)})
    return PUBLIC


def prune() -> None:
    """Delete what was abandoned or has been kept long enough, and any file that a crash left."""
    before = clock.now() - KEPT
    stale = Q(ended_at__lt=before) & ~Q(name="") | Q(ended_at=None, uploaded_at__lt=before)
    for upload in Upload.objects.filter(stale):
        with transaction.atomic():
            forget(SYSTEM, upload)
    for path in Upload.folder().glob("*"):
        if path.stat().st_mtime < before.timestamp():
            path.unlink(missing_ok=True)
