"""Masking a stored report again, as its reporter says more or the engine learns more."""

from collections.abc import Sequence

from django.db import transaction

from core.actors import SYSTEM, Actor, reporter
from core.jobs import queue
from core.log import events
from incidents.models import Contest, Embedding, Incident, Message, Report, ReportAssessment
from incidents.models.masked import MASKING_VERSION
from incidents.reports import blanking, contacts, counts, masking
from incidents.reports.backlog import owe_embedding
from incidents.reports.events import REPORT_PROMPTS_REMOVED, REPORTS_MASKED
from supplychain.locking import lock

BATCH = 50


def _address(report: Report) -> str:
    return contacts.own(reporter(report.pk))[0]


def prepare(actor: Actor, text: str) -> masking.Masks | None:
    """Do the slow part of `save_words` before the report is locked."""
    report = Report.objects.filter(pk=actor.report_id or 0).first()
    return masking.mask_all(report, text) if report else None


def save_words(report: Report, item: Message | Contest, masks: masking.Masks | None = None) -> None:
    """Save what the reporter adds, masked as one with the report.

    The caller has locked the report, and logs the item as created.
    """
    address, column = _address(report), "text" if isinstance(item, Message) else "reason"
    text = getattr(item, column)
    masks = masking.up_to_date(masks, report, text)
    masked = masking.without_address(masks[text], address)
    if masking.without_address(text, address) != text:
        setattr(item, column, masked)  # no one else ever gets the reporter's address
    if isinstance(item, Message):
        item.masked_text = masked
    item.save()
    _store([(report, masks)])


def remask(report: Report) -> None:
    """Mask a stored report again. The caller must hold its lock.

    The reporter's email address is always masked. The rest is redone only if an older version of
    the masker did it.
    """
    is_current = report.masking_version == MASKING_VERSION
    _store([(report, {} if is_current else masking.mask_all(report))])


def _remove_prompts(report: Report) -> None:
    """Take out the prompts that 0.1.0 stored, unless logging that would bless tampering."""
    if report.holds_prompts and "content" in blanking.intact(report):
        report.masked_transcript = report.spoken(report.masked_transcript)
        report.transcript = report.spoken(report.transcript)
        events.save(SYSTEM, REPORT_PROMPTS_REMOVED, report, "content")


def _is_forged(report: Report) -> bool:
    """Whether the report no longer agrees with the log.

    Then logging its masking again would bless that, and `verify_log` would pass.
    """
    is_unvouched = Report.with_unvouched_masking().filter(pk=report.pk).exists()
    return is_unvouched or "masking" not in blanking.intact(report)


def _store(maskings: Sequence[tuple[Report, masking.Masks]]) -> None:
    changed, reworded, revoiced = [], [], []
    for report, masks in maskings:
        _remove_prompts(report)
        remasked = masking.remasked(report, masks, _address(report))
        is_old = report.masking_version < MASKING_VERSION
        is_owed = is_old or remasked != report.remasked
        if not is_owed or _is_forged(report):
            continue
        before = report.masked.text, report.masked.summary
        report.remasked, report.masking_version = remasked, MASKING_VERSION
        report.store("masking")
        changed.append((report, "masking"))
        if before != (report.masked.text, report.masked.summary):
            reworded.append(report)
        # So that a copy that comes tomorrow, which the new engine masks, is still known as one.
        if is_old and report.voice != (voice := masking.voice(report)):
            Report.objects.filter(pk=report.pk).update(voice=voice)
            revoiced.append(report.incident_id)
    if changed:
        events.record(SYSTEM, REPORTS_MASKED, changed=changed, data={"count": len(changed)})
    counts.recount(Incident.objects.filter(pk__in=revoiced))
    # Nothing reads a vector of no encoder. It stays until the job has its replacement.
    Embedding.objects.filter(report__in=reworded).update(encoder="")
    ReportAssessment.objects.filter(report__in=reworded).update(reader="")
    owe_embedding(report.pk for report in reworded)
    for incident in Incident.objects.filter(pk__in=[report.incident_id for report in reworded]):
        blanking.undescribe(incident)


def mend_next(after: int) -> None:
    """Mend some reports that an older engine masked, and owe a job for those after them."""
    owed = Report.objects.filter(masking_version__lt=MASKING_VERSION, erased_at=None)
    found = owed.filter(pk__gt=after).select_related("deployment__deployer").order_by("pk")
    reports = list(found[:BATCH])
    for deployment_id in {report.deployment_id for report in reports}:
        masks = {r.pk: masking.mask_all(r) for r in reports if r.deployment_id == deployment_id}
        with transaction.atomic():
            if deployment_id:
                lock(deployment_id)
            # One that was erased, or added to, meanwhile is no longer owed.
            locked = owed.filter(pk__in=masks).select_for_update(no_key=True)
            _store([(report, masks[report.pk]) for report in locked])
    if reports:
        queue.enqueue("mend_masking", reports[-1].pk)
