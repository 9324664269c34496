"""Freezing a dataset."""

import zlib

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Max, Q
from django.urls import reverse
from django.utils import translation
from django.utils.text import slugify

from analytics.datasets import groups, package, rows
from analytics.datasets.events import DATASET_FROZEN
from analytics.models.datasets import Dataset, DatasetFile
from core import clock
from core.actors import Actor
from core.errors import Conflict, Refused
from core.jobs import queue, waiting
from core.log import events, tree
from core.log.verify import snapshot
from core.models import Unsealed


def freeze(*, actor: Actor, licence: str = "CC-BY-4.0") -> Dataset:
    """Read the site as it is at one moment, without holding up its writers, and store that."""
    actor.require_operator()
    if licence not in package.LICENCES:
        raise Refused(f"The licence is one of: {', '.join(package.LICENCES)}.", field="licence")
    queue.enqueue("seal")
    waiting.finish(Q(kind="seal"))
    with snapshot(), translation.override("en"):
        dataset = Dataset(number=(Dataset.objects.aggregate(n=Max("number"))["n"] or 0) + 1)
        descriptor, quarters = _descriptor(dataset, licence), groups.all_closed()
        files = [package.table(*table) for table in rows.tables(actor, quarters).items()]
        files.append(package.codebook(descriptor))
    dataset.descriptor = package.spelt(descriptor | {"resources": [file[0] for file in files]})
    stored = [
        DatasetFile(
            dataset=dataset,
            path=resource["path"],
            sha256=resource["hash"].removeprefix("sha256:"),
            packed=zlib.compress(content),
        )
        for resource, content in files
    ]
    new = [dataset, *stored, *(table for table in quarters if table.pk is None)]
    try:
        with transaction.atomic():
            for record in new:
                record.save()
            data = {"number": dataset.number, "sha256": dataset.sha256}
            events.record(actor, DATASET_FROZEN, created=new, data=data)
    except IntegrityError:
        raise Conflict("Another dataset was frozen at the same moment.") from None
    return dataset


def _descriptor(dataset: Dataset, licence: str) -> package.Json:
    site, day, checkpoint = settings.SITE_NAME, clock.today(), tree.latest_checkpoint()
    title = f"{site} dataset {dataset.number}"
    address = settings.SITE_URL + reverse("dataset", args=[dataset.number])
    return {
        "$schema": package.PROFILE,
        "name": slugify(title),
        "id": address,
        "title": title,
        "description": ("Everything in it is fictional. " if settings.IS_DEMO else "")
        + "Reports of harm from deployed AI, linked to their incidents, patterns, releases, models "
        "and fixes. It describes the reports that reached this site, not how common harm is.",
        "version": f"{dataset.number}.0.0",
        "created": dataset.frozen_at.isoformat(timespec="seconds"),
        "licenses": [{"name": licence, "path": package.LICENCES[licence]}],
        "citation": f"{site} ({day.year}). {title} [Data set]. Frozen on {day}. {address}",
        "encoder": settings.ENCODER,
        "log": {
            "checkpoint": checkpoint.note if checkpoint else None,
            "verifier_key": tree.verifier_key(),
            "later_events": Unsealed.objects.count(),  # in the tables, but not yet in the tree
        },
    }
