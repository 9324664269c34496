"""Masking a stored report again, as its reporter says more or the engine learns more."""

from collections.abc import Iterator, Mapping, Sequence

from django.db import transaction
from django.db.models import QuerySet

from core.actors import SYSTEM, Actor, reporter
from core.jobs import queue
from core.log import events
from incidents import transcripts
from incidents.models import Contest, Embedding, Incident, Message, Report, ReportAssessment
from incidents.models.masked import MASKED_BUT_FOR_LATER_WORDS, MASKED_BY_RULES, MASKING_VERSION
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
    """Save what the reporter adds, masked as one with the report, and owe the search for names.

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
    version = min(report.masking_version, MASKED_BUT_FOR_LATER_WORDS)
    _store_by_rules({report: masks}, version)
    owe_embedding([report.pk])


def remask(report: Report) -> None:
    """Mask a stored report again. The caller must hold its lock.

    The reporter's email address is always masked. The rest is redone only if an older version of
    the masker did it.
    """
    before = report.remasked
    masks = {} if report.masking_version else masking.mask_all(report)
    _store_by_rules({report: masks}, report.masking_version)
    if report.is_being_masked or report.remasked != before:
        owe_embedding([report.pk])


def by_rules(report: Report) -> masking.Texts:
    """A stored report's texts, with all masked that the rules find in them."""
    texts = masking.so_far(report)
    if any(map(masking.is_later, texts)):  # these are stored as they were masked on arrival
        return masking.masked_again(report, masking.mask_all(report), _address(report))
    return texts


def finish(masked: Mapping[Report, masking.Texts]) -> None:
    """Store each report's texts with their names masked, which lets them be given out.

    The reports come from `masking.with_words`. One that has changed since is left to its next job.
    """
    for own in _by_deployment(list(masked)):
        read = {report: masking.so_far(report) for report in own}
        with transaction.atomic():
            now = [r for r in _locked(own) if r.is_being_masked and masking.so_far(r) == read[r]]
            _store({report: masked[report] for report in now}, MASKING_VERSION, is_finished=True)


def _by_deployment(reports: Sequence[Report]) -> Iterator[list[Report]]:
    for deployment_id in {report.deployment_id for report in reports}:
        yield [report for report in reports if report.deployment_id == deployment_id]


def _locked(reports: Sequence[Report]) -> list[Report]:
    """One deployment's reports as they are now, less those that were erased or routed meanwhile."""
    if deployment_id := reports[0].deployment_id:
        lock(deployment_id)
    same = Report.objects.filter(pk__in=[report.pk for report in reports], deployment=deployment_id)
    living = same.filter(erased_at=None).order_by("pk")
    return list(masking.with_words(living.select_for_update(no_key=True)))


def _remove_prompts(report: Report) -> None:
    """Take out the prompts that 0.1.0 stored, unless logging that would bless tampering."""
    if report.holds_prompts and "content" in blanking.intact(report):
        report.masked_transcript = report.spoken(report.masked_transcript)
        report.transcript = report.spoken(report.transcript)
        events.save(SYSTEM, REPORT_PROMPTS_REMOVED, report, "content")


def _is_forged(report: Report, digests: dict[str, str]) -> bool:
    """Whether the report's masking no longer agrees with the log.

    Then logging its masking again would bless that, and `verify_log` would pass.
    """
    if "masking" in digests:
        return not report.agrees_with("masking", digests["masking"])
    return not digests or bool(report.masking_version or report.remasked)


def _store_by_rules(maskings: Mapping[Report, masking.Masks], version: int) -> None:
    old = [report for report in maskings if not report.masking_version]
    masked = {}
    for report, masks in maskings.items():
        _remove_prompts(report)
        masked[report] = masking.masked_again(report, masks, _address(report))
    _store(masked, max(version, MASKED_BY_RULES))
    # So that a copy that comes tomorrow, which the new engine masks, is still known as one.
    revoiced = []
    for report in old:
        if report.masking_version and report.voice != (voice := masking.voice(report)):
            Report.objects.filter(pk=report.pk).update(voice=voice)
            revoiced.append(report.incident_id)
    counts.recount(Incident.objects.filter(pk__in=revoiced))


def _store(
    masked: Mapping[Report, masking.Texts], version: int, *, is_finished: bool = False
) -> None:
    """Store and log locked reports' masking, and outdate what was made from their former words."""
    digests = blanking.last_digests(list(masked))
    changed, reworded = [], []
    for report, texts in masked.items():
        remasked = masking.remasked(report, texts, is_finished=is_finished)
        is_owed = (remasked, version) != (report.remasked, report.masking_version)
        if not is_owed or _is_forged(report, digests[report.pk]):
            continue
        before, stored = masking.so_far(report), report.remasked
        if any(text != before[key] for key, text in texts.items() if not masking.is_later(key)):
            reworded.append(report)
        report.remasked, report.masking_version = remasked, version
        if not report.text:
            report.conversation = transcripts.written_out(report.spoken(report.masked.transcript))
        if remasked != stored or report.conversation:
            report.save(update_fields=["remasked", "conversation"])
        changed.append(report)
    if not changed:
        return
    Report.objects.filter(pk__in=[report.pk for report in changed]).update(masking_version=version)
    aspects = [(report, "masking") for report in changed]
    events.record(SYSTEM, REPORTS_MASKED, changed=aspects, data={"count": len(changed)})
    # Nothing reads a vector of no encoder. It stays until the job has its replacement.
    Embedding.objects.filter(report__in=reworded).update(encoder="")
    ReportAssessment.objects.filter(report__in=reworded).update(reader="")
    for incident in Incident.objects.filter(pk__in=[report.incident_id for report in reworded]):
        blanking.undescribe(incident)


def _from_older_engine(reports: QuerySet[Report]) -> QuerySet[Report]:
    return reports.filter(masking_version=0, erased_at=None)


def mend(reports: QuerySet[Report]) -> None:
    """Have today's rules mask those reports that an older engine masked. This needs no encoder."""
    for own in _by_deployment(list(masking.with_words(_from_older_engine(reports)))):
        masks = {report: masking.mask_all(report) for report in own}
        with transaction.atomic():
            # One that was added to meanwhile is no longer owed.
            owed = {report: masks[report] for report in _locked(own) if not report.masking_version}
            _store_by_rules(owed, MASKED_BY_RULES)


def mend_next(after: int) -> None:
    """Mend some reports that an older engine masked, and owe a job for those after them."""
    owed = _from_older_engine(Report.objects.filter(pk__gt=after)).order_by("pk")
    if ids := list(owed.values_list("pk", flat=True)[:BATCH]):
        mend(Report.objects.filter(pk__in=ids))
        queue.enqueue("mend_masking", ids[-1])
