"""Restoring in a folder of its own, which becomes the site only once it has been checked."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from core.actors import COMMAND
from core.db.batches import batches
from core.errors import Refused
from core.log import tree, verify
from harmtrace.backups import archive, postgres
from incidents.models import Attachment
from incidents.models.retention import ErasedWords
from incidents.retention import copies, ledger, services, shredding, upgrade_repairs

STAGE = ".restore-"


def restore(
    source: Path, lists: Sequence[Path], *, identity: Path | None, accept_faults: bool
) -> None:
    folder = settings.DATA_DIR
    _require_empty(folder)
    with TemporaryDirectory(prefix=STAGE, dir=folder) as scratch:
        stage = Path(scratch)
        archive.unpack(source, stage, identity)
        # The backup's key must be the site's, and a process reads its key only as it starts.
        command = [sys.executable, "-c", "from harmtrace.cli import main; main()", "restore"]
        command += [str(source), "--staged", *(f"--erasures={path.resolve()}" for path in lists)]
        command += ["--accept-faults"] * accept_faults
        environment = os.environ | {"HARMTRACE_DATA": scratch}
        if subprocess.run(command, env=environment, check=False).returncode:
            advice = (
                "" if connection.vendor == "sqlite" else " Drop the database, and make it anew."
            )
            raise Refused(f"The site was not restored.{advice}")
        (stage / archive.KEY).replace(folder / archive.KEY)
        (stage / archive.KEY).parent.rmdir()
        for path in sorted(stage.iterdir(), key=lambda path: path.name == archive.SQLITE):
            path.rename(folder / path.name)


def _require_empty(folder: Path) -> None:
    """Refuse a data folder that is in use.

    Any command makes a key in a new folder. With no data beside it, that key guards nothing.
    """
    unused = {folder / archive.KEY, (folder / archive.KEY).parent}
    if found := next((path for path in folder.rglob("*") if path not in unused), None):
        raise Refused(f"{found} is in the way. Set HARMTRACE_DATA to a new folder.")
    if connection.vendor != "sqlite" and connection.introspection.table_names():
        raise Refused("The database is not empty. Set DATABASE_URL to a new one.")


def check_staged(lists: Sequence[Path], *, accept_faults: bool) -> str:
    """Check an unpacked backup, and return a line on what was found.

    It runs with that backup as its data folder.
    """
    folder = settings.DATA_DIR
    if not folder.name.startswith(STAGE):
        raise Refused("--staged is for this command's own use.")
    lists = [folder / archive.ERASURES, *lists]
    for file in lists:
        next(ledger.read(file), None)  # another site's list is refused before the long work
    if connection.vendor != "sqlite":
        postgres.load(folder / archive.POSTGRES)
        (folder / archive.POSTGRES).unlink()
    if (folder / archive.CHECKPOINT).exists():
        (folder / archive.CHECKPOINT).rename(tree.export_path())
    call_command("migrate", verbosity=0)
    erased = ledger.apply(actor=COMMAND, files=lists)
    upgrade_repairs.restore_holds()  # an old backup's, before anything is erased for want of one
    services.erase_requested()
    for owed in list(ErasedWords.objects.values_list("pk", flat=True)):
        copies.search(owed)
    ledger.write()
    shredding.forget_uploads()
    for paths in batches(Path(settings.MEDIA_ROOT).glob("*")):
        known = Attachment.objects.filter(name__in=[path.name for path in paths])
        kept = set(known.values_list("name", flat=True))
        for path in paths:
            if path.name not in kept:  # it came while the backup ran, and no erasure would find it
                path.unlink()
    fault = verify.first_fault()
    if fault and not accept_faults:
        raise Refused(f"{fault} To restore it as it is, add --accept-faults.")
    obstacle = shredding.compact_fully()
    connection.close()
    found = fault or "The log and files verify."
    return f"Restored. Reports erased again: {erased}. {found} {obstacle}".rstrip()
