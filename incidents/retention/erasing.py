"""Removing reports' words, and all that was made from them. An anonymous mark stays."""

import secrets
from collections.abc import Sequence
from functools import partial

from django.db import models, transaction

from core import clock
from core.actors import Actor
from core.jobs import queue
from core.log import events
from core.models import Audited, Event
from core.models.audited import new_salt
from incidents import attributes, fields
from incidents.assessment import listing
from incidents.models import Embedding, Incident, Label, Report, ReportAssessment
from incidents.models.retention import ErasureRequest, ExpiryWarning
from incidents.reports import blanking, contacts, counts
from incidents.reports.events import REPORT_ERASED
from incidents.retention import copies, shredding
from incidents.routing.events import REPORT_WITHDRAWN

# Besides the declared fields, every other that can hold text is cleared: masked forms are among
# them, and one that is added later cannot be forgotten.
_MARK = ("channel", "status", "attribution", "conflict", "fingerprint", "request_hash")
_TEXTS = (models.CharField, models.TextField, models.JSONField, models.BinaryField)


def erase(actor: Actor, reports: Sequence[Report], cause: str) -> None:
    """Erase reports.

    The caller has locked the reports and their deployment, and looked for holds.
    """
    copies.owe_search(reports, _deployments(reports))
    for report in reports:
        _clear(actor, report, cause)
    incidents = list(Incident.objects.filter(pk__in=[report.incident_id for report in reports]))
    for incident in incidents:
        blanking.undescribe(incident)
    counts.recount(incidents)
    taught = Label.objects.filter(report__in=reports).values_list("deployment", flat=True)
    for deployment_id in set(taught):
        queue.enqueue("learn", deployment_id)
    queue.enqueue("list_erasures")
    shredding.owe_compaction()


def _deployments(reports: Sequence[Report]) -> set[int]:
    """Find the reports' deployments, with those that they were routed away from."""
    left = Event.objects.filter(
        kind=REPORT_WITHDRAWN,
        data__report__in=[report.pk for report in reports],
        entries__model="incidents.incident",
    )
    former = Incident.objects.filter(pk__in=left.values("entries__record_id"))
    present = {report.deployment_id for report in reports if report.deployment_id}
    return present | set(former.values_list("deployment", flat=True))


def _clear(actor: Actor, report: Report, cause: str) -> None:
    aspects = blanking.intact(report)
    for field in Report._meta.fields:
        is_text = isinstance(field, _TEXTS) and field.name not in _MARK
        if is_text or field.name in fields.CLEARED:
            setattr(report, field.name, field.get_default())
    if report.channel != Report.Channel.IMPORTED:  # by which the next import knows to leave it out
        report.fingerprint = ""
    if report.status == Report.Status.WAITING:
        report.status = Report.Status.ERASED
    # Without the old salt, the digests in the log can no longer be tested against a guess.
    report.salt, report.voice, report.erased_at = new_salt(), secrets.token_hex(16), clock.now()
    report.save()
    files = list(report.attachments.all())
    gone: list[Audited] = [*files, *report.messages.all(), *report.contests.all()]
    gone += [*report.remedies.all(), *ExpiryWarning.objects.filter(report=report)]
    gone += [*report.former_texts.all(), *ErasureRequest.objects.filter(report=report)]
    events.record(
        actor,
        REPORT_ERASED,
        changed=[*((report, aspect) for aspect in aspects), *listing.erase(report)],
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
    ReportAssessment.objects.filter(report=report).update(**ReportAssessment.ERASED)
    contacts.erase(report)
    attributes.erase(report)
