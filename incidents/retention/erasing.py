"""Removing reports' words, and all that was made from them. An anonymous mark stays."""

import secrets
from collections.abc import Sequence
from datetime import datetime
from functools import partial

from django.db import models, transaction

from core import clock
from core.actors import Actor, reporter
from core.jobs import queue
from core.log import events
from core.models import Audited, Event
from core.models.audited import new_salt
from core.models.imports import Upload
from incidents import attributes
from incidents.models import Embedding, Incident, Report
from incidents.models.retention import ErasureRequest, ExpiryWarning
from incidents.retention import blanking, quotes, shredding
from incidents.services import contacts, tally
from supplychain.models import Deployment
from supplychain.services import lock

_SAID = ("text", "summary", "wish", "gen_ai", "product", "version", "external_id")
_ANSWERS = ("occurred_on", "domain", "severity", "share_with_providers", "share_with_researchers")
# Every other field that can hold text is cleared, so that one added later cannot be forgotten.
_MARK = ("channel", "status", "attribution", "fingerprint")
_TEXTS = (models.CharField, models.TextField, models.JSONField, models.BinaryField)


class Cause(models.TextChoices):
    REPORTER = "reporter", "its reporter asked"
    REQUEST = "request", "a person whom it concerns asked"
    UNLAWFUL = "unlawful", "it held unlawful content"
    MISTAKE = "mistake", "it was sent or imported by mistake"
    RETENTION = "retention", "its time of keeping ended"
    RESTORE = "restore", "it had been erased before a restore"


def erase(actor: Actor, reports: Sequence[Report], cause: str) -> None:
    """The caller has locked the reports, and looked for holds."""
    deployments = _deployments(reports)
    for pk in sorted(deployments):
        lock(pk)
    said = [text for report in reports for text in _said(report)]
    for report in reports:
        _clear(actor, report, cause)
    incidents = list(Incident.objects.filter(pk__in=[report.incident_id for report in reports]))
    for incident in incidents:
        blanking.undescribe(incident)
    tally.recount(incidents)
    blanking.blank_copies(actor, said, deployments)
    slugs = Deployment.objects.filter(pk__in=deployments).values("slug")
    for upload in Upload.objects.filter(target__in=slugs).exclude(name=""):
        queue.enqueue("shred_upload", upload.pk)
    queue.enqueue("list_erasures")
    shredding.owe_compaction()


def _deployments(reports: Sequence[Report]) -> set[int]:
    """Where they are, and where they were before being routed elsewhere."""
    left = Event.objects.filter(
        kind="report.withdrawn",
        data__report__in=[report.pk for report in reports],
        entries__model="incidents.incident",
    )
    former = Incident.objects.filter(pk__in=left.values("entries__record_id"))
    present = {report.deployment_id for report in reports if report.deployment_id}
    return present | set(former.values_list("deployment", flat=True))


def _said(report: Report) -> list[tuple[str, datetime]]:
    """Each of its texts, with when it came."""
    first = [
        *blanking.strings([getattr(report, name) for name in _SAID]),
        *(turn["text"] for turn in report.transcript),
        # Word by word, so that an address that was given later quotes no phrase.
        *quotes.words(contacts.own(reporter(report.pk))[0].partition("@")[0]),
    ]
    return [
        *((text, report.received_at) for text in first),
        *report.messages.filter(from_reporter=True).values_list("text", "sent_at"),
        *report.contests.values_list("reason", "made_at"),
    ]


def _clear(actor: Actor, report: Report, cause: str) -> None:
    aspects = blanking.intact(report)
    for field in Report._meta.fields:
        if field.name in _ANSWERS or (isinstance(field, _TEXTS) and field.name not in _MARK):
            setattr(report, field.name, field.get_default())
    if report.channel != Report.Channel.IMPORTED:  # by which the next import knows to leave it out
        report.fingerprint = ""
    # Without the old salt, the digests in the log can no longer be tested against a guess.
    report.salt, report.voice, report.erased_at = new_salt(), secrets.token_hex(16), clock.now()
    report.save()
    files = list(report.attachments.all())
    gone: list[Audited] = [*files, *report.messages.all(), *report.contests.all()]
    gone += [*report.remedies.all(), *ExpiryWarning.objects.filter(report=report)]
    gone += ErasureRequest.objects.filter(report=report)
    events.record(
        actor,
        "report.erased",
        changed=[(report, aspect) for aspect in aspects],
        deleted=gone,
        about=[report.incident] if report.incident else [],
        data={"report": report.pk, "cause": cause},
    )
    for item in gone:
        item.delete()
    for file in files:
        transaction.on_commit(partial(shredding.remove_file, file.name), robust=True)
        queue.enqueue("shred_file", file.name)  # in case the process dies before that
    Embedding.objects.filter(report=report).delete()
    contacts.erase(report)
    attributes.erase(report)
