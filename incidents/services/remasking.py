"""Masking a stored report again, as its reporter says more or the engine learns more."""

from collections.abc import Sequence

from django.db import transaction

from core.actors import SYSTEM, reporter
from core.jobs import queue
from core.log import events
from incidents import masking
from incidents.models import Contest, Embedding, Incident, Message, Report
from incidents.models.masked import MASKING_VERSION
from incidents.retention import blanking
from incidents.services import contacts, tally
from incidents.services.intake import owe_embedding
from supplychain.services import lock

BATCH = 50


def _address(report: Report) -> str:
    return contacts.own(reporter(report.pk))[0]


def save_words(report: Report, item: Message | Contest) -> None:
    """Save what the reporter adds, masked as one with the report.

    The caller has locked the report, and logs the item as created.
    """
    address, column = _address(report), "text" if isinstance(item, Message) else "reason"
    text = getattr(item, column)
    masked = masking.mask_added(report, text, address)
    if address and address.casefold() in text.casefold():
        setattr(item, column, masked)  # no one else ever gets the reporter's address
    if isinstance(item, Message):
        item.masked_text = masked
    item.save()
    remask(report)


def remask(report: Report) -> None:
    """Bring a locked report's masking up to date with all that its reporter has given."""
    _remove_prompts(report)
    remasked = masking.mask_again(report, _address(report))
    if remasked != report.remasked or report.masking_version != MASKING_VERSION:
        _store([(report, remasked)])


def _remove_prompts(report: Report) -> None:
    """Take out the prompts that 0.1.0 stored, unless logging that would bless tampering."""
    if report.holds_prompts and "content" in blanking.intact(report):
        report.masked_transcript = report.spoken(report.masked_transcript)
        report.transcript = report.spoken(report.transcript)
        events.save(SYSTEM, "report.prompts_removed", report, "content")


def _store(maskings: Sequence[tuple[Report, masking.Texts]]) -> None:
    changed, outdated = [], []
    for report, remasked in maskings:
        if "masking" not in blanking.intact(report):  # tampering must go on showing
            continue
        embedded = report.masked.text, report.masked.summary
        report.remasked, report.masking_version = remasked, MASKING_VERSION
        report.store("masking")
        changed.append((report, "masking"))
        if embedded != (report.masked.text, report.masked.summary):
            outdated.append(report)
    if changed:
        events.record(SYSTEM, "reports.masked", changed=changed, data={"count": len(changed)})
    Embedding.objects.filter(report__in=outdated).delete()
    owe_embedding(report.pk for report in outdated)
    for incident in Incident.objects.filter(pk__in=[report.incident_id for report in outdated]):
        blanking.undescribe(incident)


def mend_next(after: int) -> None:
    """Mend some reports that an older engine masked, and owe a job for those after them."""
    owed = Report.objects.filter(masking_version__lt=MASKING_VERSION, erased_at=None)
    found = owed.filter(pk__gt=after).select_related("deployment__deployer").order_by("pk")
    reports = list(found[:BATCH])
    for deployment_id in {report.deployment_id for report in reports}:
        own = [report for report in reports if report.deployment_id == deployment_id]
        for report in own:
            if report.holds_prompts:
                with transaction.atomic():
                    for locked in _lock(deployment_id, [report]).values():
                        _remove_prompts(locked)
                report.refresh_from_db()
        _mend(deployment_id, own)
    if reports:
        queue.enqueue("mend_masking", reports[-1].pk)


def _lock(deployment_id: int | None, reports: Sequence[Report]) -> dict[int, Report]:
    """The reports as they are now, by id, without those that were erased meanwhile."""
    if deployment_id:
        lock(deployment_id)
    standing = Report.objects.filter(erased_at=None).select_for_update(no_key=True)
    return standing.in_bulk([report.pk for report in reports])


def _mend(deployment_id: int | None, reports: Sequence[Report]) -> None:
    # Masking is slow, so it is done before the lock is taken.
    read = {r.pk: (r.transcript, masking.mask_again(r, _address(r))) for r in reports}
    with transaction.atomic():
        maskings = []
        for report in _lock(deployment_id, reports).values():
            transcript, remasked = read[report.pk]
            if report.masking_version == MASKING_VERSION or report.transcript != transcript:
                remasked = masking.mask_again(report, _address(report))  # it was overtaken
            maskings.append((report, remasked))
        _store(maskings)
        recounted = []
        for report, _ in maskings:  # so that a copy that comes tomorrow is still known as one
            if report.voice != (voice := masking.voice(report)):
                Report.objects.filter(pk=report.pk).update(voice=voice)
                recounted.append(report.incident_id)
        tally.recount(Incident.objects.filter(pk__in=recounted))
