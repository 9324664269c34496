"""Reading whatever was given, be it a table, AVID's JSON, a folder or an archive, as items."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings

from core.errors import Refused
from core.files.tables import Row, TableError, open_table
from core.files.tables.reader import readable, storable
from core.files.tables.shapes import check_size
from incidents.catalogue import archives, avid
from incidents.catalogue.items import Item, line
from incidents.catalogue.layouts import Kind, UnknownTableError, recognise


def _head(path: Path) -> bytes:
    if not path.is_file():
        return b""  # the reader of tables says what is wrong with it
    with path.open("rb") as file:
        return file.read(4096)


def is_table(path: Path) -> bool:
    head = _head(path)
    return not (path.is_dir() or avid.is_json(head) or archives.is_archive(path, head))


def table_items(kind: Kind, rows: Iterable[Row], found: set[str]) -> Iterator[Item]:
    for row in rows:
        try:
            yield Item(row.line, problem=row.problem) if row.problem else kind.read(row, found)
        except Refused as error:
            yield Item(row.line, problem=str(error))


def items(
    path: Path, *, on_note: Callable[[str], None] = lambda note: None, **options: Any
) -> Iterator[Item]:
    """Read a file, a folder or an archive as catalogue items.

    Raises `TableError` or `Refused` where the whole cannot be read. `options` are for tables.
    """
    with readable(path):
        if path.is_dir():
            yield from _of_many(archives.in_folder(path), on_note, options)
        elif archives.is_archive(path, _head(path)):
            check_size(path.stat().st_size, settings.MAX_IMPORT_BYTES, "The file")
            with TemporaryDirectory() as scratch:
                yield from _of_many(archives.unpack(path, Path(scratch)), on_note, options)
        else:
            yield from _of_one(path, on_note, options)


def _of_one(path: Path, on_note: Callable[[str], None], options: dict[str, Any]) -> Iterator[Item]:
    if avid.is_json(_head(path)):
        check_size(path.stat().st_size, settings.MAX_IMPORT_BYTES, "The file")
        found = list(avid.items(path, options.get("date_order")))
        if all(item.problem == avid.NOT_AVID for item in found):
            raise UnknownTableError(avid.NOT_AVID)
        return iter(found)
    kind, sheet = recognise(path, encoding=options.get("encoding"), sheet=options.get("sheet"))
    limit = settings.MAX_IMPORT_BYTES
    table = open_table(path, kind.columns, max_bytes=limit, **options | {"sheet": sheet})
    if lacking := [name for name in kind.usual if name not in table.found]:
        on_note(
            f"No column was found for: {', '.join(lacking)}. If the file has one under another "
            "name, rename it or map it on the upload page, and import it again."
        )
    return table_items(kind, table, table.found)


def _of_many(
    files: list[tuple[str, Path]], on_note: Callable[[str], None], options: dict[str, Any]
) -> Iterator[Item]:
    """Read several files as items. A file that cannot be read does not stop the others."""
    is_any = False
    for raw_name, path in files:
        name = line("".join(filter(str.isprintable, storable(raw_name))))
        if not path.stat().st_size:
            on_note(f"Passed over {name}: it is empty.")
            continue
        try:
            for item in _of_one(path, on_note, options):
                where = f"line {item.where}" if isinstance(item.where, int) else item.where.lower()
                yield replace(item, where=f"{name}, {where}")
        except UnknownTableError:
            on_note(f"Passed over {name}: it holds no entries, MIT classifications or duplicates.")
            continue
        except (TableError, Refused) as error:
            yield Item(name, problem=str(error))
        is_any = True
    if not is_any:
        raise TableError(
            "It holds no file of AIID, AIAAIC or AVID. "
            "Files are looked at if they end in .csv, .tsv, .xlsx, .json, .jsonl or .ndjson."
        )
