"""Who gets which part of a dataset. Its description is public."""

import csv
import io
import json
from collections.abc import Iterator
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.db.models import QuerySet

from analytics.datasets import package
from analytics.models.datasets import Dataset
from analytics.researchers.selectors import may_research
from core.actors import Actor
from core.db.batches import batches
from incidents.models.masked import READY, text_or_conversation
from incidents.reports import access


def datasets() -> QuerySet[Dataset]:
    return Dataset.objects.order_by("-number")


def downloadable(viewer: Actor) -> QuerySet[Dataset]:
    """The datasets that the viewer may download.

    Their tables hold unpublished incidents, so they are not for the public.
    """
    return datasets() if may_research(viewer) else datasets().none()


def _rows(dataset: Dataset, name: str) -> "csv.DictReader[str]":
    content = dataset.files.get(path=f"{name}.csv").content
    return csv.DictReader(io.StringIO(content.decode("utf-8-sig")))


def _texts(viewer: Actor, dataset: Dataset) -> Iterator[tuple[int, str]]:
    """The texts of reports that were shared when the dataset was frozen, and still are."""
    shared = access.reports(viewer).filter(share_with_researchers=True).order_by("pk")
    ids = (int(row["id"]) for row in _rows(dataset, "reports") if row["has_text"] == "True")
    for batch in batches(ids):
        yield from shared.filter(READY, pk__in=batch).values_list("pk", text_or_conversation())


def archive(viewer: Actor, dataset: Dataset, *, with_text: bool) -> bytes:
    """Build the zip archive of a dataset that came from `downloadable`.

    Without text, its files are the same bytes for ever.
    """
    files = {file.path: file.content for file in dataset.files.order_by("pk")}
    descriptor = json.loads(dataset.descriptor)
    if with_text:
        resource, files["texts.csv"] = package.table("texts", _texts(viewer, dataset))
        descriptor["resources"].append(resource)
    files["datapackage.json"] = package.spelt(descriptor).encode()
    packed = io.BytesIO()
    with ZipFile(packed, "w") as zipped:
        for path, content in files.items():
            entry = ZipInfo(path, dataset.frozen_at.timetuple()[:6])
            entry.external_attr = 0o644 << 16
            zipped.writestr(entry, content, ZIP_DEFLATED)
    return packed.getvalue()


def may_read_groups(viewer: Actor) -> bool:
    return may_research(viewer) or bool(viewer.granted)


def groups(viewer: Actor, dataset: Dataset) -> list[list[str]]:
    """The table of reporters by group, with its header. Auditors get the rows in their grant."""
    rows = _rows(dataset, "groups")
    return [
        list(rows.fieldnames or ()),
        *(
            list(row.values())
            for row in rows
            if may_research(viewer) or int(row["deployment"]) in viewer.granted
        ),
    ]
