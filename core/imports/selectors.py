"""Reading uploads. Each is seen by whoever sent it, for as long as they could send it again."""

from collections.abc import Iterator

from django.db.models import Q, QuerySet

from core.actors import Actor
from core.imports.importers import Importer, importers
from core.models.imports import Upload


def importers_for(viewer: Actor) -> dict[str, Importer]:
    return {name: item for name, item in sorted(importers.items()) if item.may_use(viewer)}


def uploads(viewer: Actor) -> QuerySet[Upload]:
    allowed = Q(pk=None)
    for name, importer in importers_for(viewer).items():
        allowed |= Q(importer=name, target__in=list(importer.targets(viewer)))
    return Upload.objects.filter(allowed, owner=viewer.label).order_by("-pk")


def rejected_lines(upload: Upload) -> Iterator[str]:
    with upload.rejects_path.open(encoding="utf-8", newline="") as file:
        yield from file
