"""Embedding reports for grouping and search."""

import threading
from collections.abc import Sequence

import numpy as np
from django.conf import settings
from django.db import transaction

from core.jobs import queue
from incidents.assessment import assessing
from incidents.engine.clustering import sketches
from incidents.engine.clustering.reference import Reference, reference_of
from incidents.engine.encoding import encoder as encoders
from incidents.engine.encoding.models import READER
from incidents.models import Embedding, EncoderReference, Report
from incidents.models.masked import READY
from incidents.reports import backlog, counts
from supplychain.locking import lock

_loading = threading.Lock()


def encoder() -> encoders.Encoder:
    with _loading:  # two threads must not each load half a gigabyte
        return encoders.load(settings.ENCODER)


def reference() -> Reference:
    stored = EncoderReference.objects.filter(encoder=settings.ENCODER).first()
    if stored is None:
        stored, _ = EncoderReference.objects.get_or_create(
            encoder=settings.ENCODER, defaults={"data": reference_of(encoder()).mean.tobytes()}
        )
    return Reference(np.frombuffer(stored.data, dtype=np.float32))


def embed_block(block: int) -> None:
    """Embed the assessed reports that one block still owes."""
    owed = backlog.in_block(backlog.unembedded(), block).filter(READY, assessment__reader=READER)
    if reports := list(owed.select_related("assessment")):
        encoder()  # if it cannot load, there is no point in trying each report
        assessing.each_alone_on_failure(_embed, reports)


def _embed(reports: Sequence[Report]) -> None:
    model = encoder()
    summaries = list({report.masked.summary for report in reports} - {""})
    vectors = model.encode([assessing.subject(report) for report in reports])
    summary_vector = dict(zip(summaries, model.encode(summaries), strict=True))
    nothing = np.zeros_like(vectors[0])
    told = np.array([summary_vector.get(report.masked.summary, nothing) for report in reports])
    drawn = sketches.to_bytes(sketches.of(vectors, reference(), told))
    embeddings = {}
    for report, vector, sketch in zip(reports, vectors, drawn, strict=True):
        summary = report.masked.summary
        embeddings[report.pk] = Embedding(
            report=report,
            deployment_id=report.deployment_id or 0,
            encoder=model.name,
            sketch=sketch,
            vector=vector.tobytes(),
            summary_vector=summary_vector[summary].tobytes() if summary else None,
            says_nothing=report.assessment.says_nothing,
        )
    for deployment_id in {report.deployment_id or 0 for report in reports}:
        _store(deployment_id, [r for r in reports if r.deployment_id == deployment_id], embeddings)


@transaction.atomic
def _store(deployment_id: int, reports: list[Report], embeddings: dict[int, Embedding]) -> None:
    lock(deployment_id)
    ids = [report.pk for report in reports]
    living = Report.objects.filter(pk__in=ids, deployment=deployment_id, erased_at=None)
    incident_of = dict(living.values_list("pk", "incident"))
    # One that was masked again meanwhile is owed another vector.
    remasked = dict(living.values_list("pk", "remasked"))
    reports = [report for report in reports if remasked.get(report.pk) == report.remasked]
    Embedding.objects.filter(report__in=reports).delete()
    Embedding.objects.bulk_create(embeddings[report.pk] for report in reports)
    regrouped = set(filter(None, incident_of.values()))
    # An import is settled whole: placing its reports one by one first would be wasted work.
    if regrouped or any(report.channel != Report.Channel.IMPORTED for report in reports):
        counts.outdate(deployment_id, regrouped)
    queue.enqueue("settle", deployment_id, delay=backlog.settle_delay(deployment_id))
