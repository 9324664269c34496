"""How a topic offers an import on the upload page: by an `Importer` in its `extensions.py`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.conf import settings

from core.actors import Actor
from core.extensions import ByName
from core.files.tables import Column, Row, Table, open_table
from core.models.imports import Upload

PROGRESS_EVERY = 200  # rows


@dataclass(frozen=True)
class Layout:
    """The columns to look for, and the sheet to look in unless a person names another."""

    columns: Sequence[Column]
    sheet: str | None = None


@dataclass
class Work:
    """One import under way. An importer reads its `rows`, and may `reject` some."""

    actor: Actor
    upload: Upload
    table: Table | None = None
    causes: dict[int | str, str] = field(default_factory=dict)

    @property
    def target(self) -> str:
        return self.upload.target

    def rows(self) -> Iterator[Row]:
        assert self.table is not None
        return self.track(self.table, self.table.size)

    def track(self, items: Any, total: int | None = None) -> Iterator[Any]:
        """Pass items on, and let the page show how many have gone by."""
        stored = Upload.objects.filter(pk=self.upload.pk)
        stored.update(rows=total, rows_read=0)
        count = 0
        for count, item in enumerate(items, 1):
            yield item
            if count % PROGRESS_EVERY == 0:
                stored.update(rows_read=count)
        stored.update(rows=count, rows_read=count)

    def reject(self, where: int | str, cause: str) -> None:
        """`where` is a row's line; or, in a file that is no table, any words that find it."""
        self.causes[where] = cause


@dataclass(frozen=True)
class Importer:
    name: str  # in its address
    title: str
    explanation: str
    # Its columns; or what tells them from the file, target and encoding, or None for no table.
    columns: Sequence[Column] | Callable[[Path, str, str | None], Layout | None]
    # Gives a line that sums the import up. After a crash it runs again, and must double nothing.
    run: Callable[[Work], str]
    may_use: Callable[[Actor], bool] = lambda actor: actor.is_operator
    # What a person chooses beside the file, such as a deployment: labels by value.
    target_label: str = ""
    targets: Callable[[Actor], dict[str, str]] = lambda actor: {"": ""}
    onward: tuple[str, str] | None = None  # the route that shows the result, and a link's words
    # The ids of the organisations that it made, and that nothing else has touched.
    merely_named: Callable[[], Iterable[int]] = tuple

    def layout(self, upload: Upload, encoding: str | None) -> Layout | None:
        if callable(self.columns):
            return self.columns(upload.path, upload.target, encoding)
        return Layout(self.columns)

    def open(self, upload: Upload) -> Table | None:
        if (layout := self.layout(upload, upload.options.get("encoding"))) is None:
            return None
        options = {"sheet": layout.sheet, **upload.options}
        limit = settings.MAX_IMPORT_BYTES
        return open_table(upload.path, layout.columns, max_bytes=limit, **options)


importers = ByName(Importer)


def merely_named() -> set[int]:
    """The organisations that are here only because an imported file names them: often thousands."""
    return {pk for importer in importers.values() for pk in importer.merely_named()}
