"""Embedding reports, and reading off their gravity and whether they say anything."""

import threading
from collections.abc import Sequence

import numpy as np
from django.conf import settings
from django.db import transaction

from core.jobs import queue
from incidents.choices import Severity
from incidents.engine.clustering import sketches
from incidents.engine.clustering.reference import Reference, reference_of
from incidents.engine.encoding import encoder as encoders
from incidents.engine.text.gravity import gravity
from incidents.engine.text.substance import says_nothing
from incidents.grouping import added_details
from incidents.models import Embedding, EncoderReference, Incident, Report
from incidents.reports import counts
from incidents.reports.backlog import BLOCK, settle_delay, unembedded
from supplychain.locking import lock

_loading = threading.Lock()


def encoder() -> encoders.Encoder:
    with _loading:  # two threads must not each load half a gigabyte
        return encoders.load(settings.ENCODER)


def reference() -> Reference:
    stored = EncoderReference.objects.filter(encoder=settings.ENCODER).first()
    if stored is None:
        data = reference_of(encoder()).to_bytes()
        stored, _ = EncoderReference.objects.get_or_create(
            encoder=settings.ENCODER, defaults={"data": data}
        )
    return Reference.from_bytes(bytes(stored.data))


def embed_block(block: int) -> None:
    """Embed what is owed in one block. A report that the encoder fails on holds up no other."""
    reports = list(unembedded().filter(pk__gte=block * BLOCK, pk__lt=(block + 1) * BLOCK))
    if not reports:
        return
    encoder()  # if it cannot load, there is no point in trying each report
    try:
        _embed(reports)
    except Exception:
        failures = [(report.pk, error) for report in reports if (error := _failure(report))]
        if failures:
            # The error's own message may quote the report, and must reach no log.
            raise RuntimeError(f"The encoder failed on (report, error): {failures[:5]}") from None


def _failure(report: Report) -> str:
    try:
        _embed([report])
    except Exception as error:
        return type(error).__name__
    return ""


def _embed(reports: Sequence[Report]) -> None:
    model = encoder()
    texts = [report.masked.text for report in reports]
    summaries = list({report.masked.summary for report in reports} - {""})
    vectors, summary_vectors = model.encode(texts), model.encode(summaries)
    summary_vector = dict(zip(summaries, summary_vectors, strict=True))
    is_empty = dict(zip(summaries, says_nothing(summaries, summary_vectors, model), strict=True))
    grave = dict(zip(summaries, gravity(summaries, summary_vectors, model), strict=True))
    ratings = zip(says_nothing(texts, vectors, model), gravity(texts, vectors, model), strict=True)
    nothing = np.zeros_like(vectors[0])
    told = np.array([summary_vector.get(report.masked.summary, nothing) for report in reports])
    drawn = sketches.to_bytes(sketches.of(vectors, reference(), told))
    embeddings = {}
    for report, vector, sketch, (is_void, level) in zip(
        reports, vectors, drawn, ratings, strict=True
    ):
        summary = report.masked.summary
        # A language model's words never raise or lower a report's standing.
        given = summary if report.summary_source != Report.SummarySource.MODEL else ""
        # Masking it again must not make it less grave than it was found to be.
        found = report.gravity if report.remasked.keys() & {"text", "summary"} else 1
        report.gravity = max(level, grave.get(given, 1), report.severity or 1, found)
        has_more = report.transcript or report.me_too_id or report.gravity >= Severity.SERIOUS
        embeddings[report.pk] = Embedding(
            report=report,
            deployment_id=report.deployment_id or 0,
            encoder=model.name,
            sketch=sketch,
            vector=vector.tobytes(),
            summary_vector=summary_vector[summary].tobytes() if summary else None,
            says_nothing=is_void and is_empty.get(given, True) and not has_more,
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
    for level in {report.gravity for report in reports}:
        rated = living.filter(pk__in=[r.pk for r in reports if r.gravity == level])
        rated.exclude(gravity=level).update(gravity=level)
    added_details.apply([report.pk for report in reports])  # what was added since may be graver
    regrouped = set(filter(None, incident_of.values()))
    counts.recount(Incident.objects.filter(pk__in=regrouped))
    # An import is settled whole: placing its reports one by one first would be wasted work.
    if regrouped or any(report.channel != Report.Channel.IMPORTED for report in reports):
        counts.outdate(deployment_id, regrouped)
    queue.enqueue("settle", deployment_id, delay=settle_delay(deployment_id))
