"""What people do on the safety list: add a report, judge it, and own a danger."""

from django.db import transaction
from django.db.models import QuerySet

from core import clock
from core.actors import Actor
from core.errors import Conflict, Refused
from core.log import events
from core.models import User
from core.rights import Right
from incidents.assessment import downgrades, listing
from incidents.choices import Flag
from incidents.models import Downgrade, Incident, Report, SafetyEntry
from incidents.reports import counts, visible
from incidents.reports.locking import report_for_triage
from incidents.safety import selectors
from incidents.safety.events import SAFETY_JUDGED, SAFETY_OWNED

Verdict = SafetyEntry.Verdict
URGENCY_IF_PERSON_SAYS_SO = 1.0


@transaction.atomic
def add_report(*, actor: Actor, report: Report, flag: str = "") -> SafetyEntry:
    """Put a report on the list, for a colleague to judge."""
    report = report_for_triage(actor, report)
    if flag and flag not in Flag.values:
        raise Refused(f"The flag must be one of: {', '.join(Flag.values)}.", field="flag")
    if entry := listing.present(report):
        if entry.verdict == Verdict.NO_DANGER:
            raise Conflict("This report was judged no danger. Correct that judgement instead.")
        return entry
    reason = listing.Reason(
        SafetyEntry.Source.PERSON, URGENCY_IF_PERSON_SAYS_SO, [flag] if flag else []
    )
    entry = listing.new_entry(report, reason)
    listing.store(actor, [entry])
    return entry


def _fresh(actor: Actor, entry: SafetyEntry) -> SafetyEntry:
    report = report_for_triage(actor, entry.report)
    entry = SafetyEntry.objects.select_related("deployment__deployer").get(pk=entry.pk)
    if entry.ended_at:
        raise Conflict(f"Report {report.pk} has been listed anew since. Open it again.")
    actor.require(Right.TRIAGE, entry.deployment.deployer_id if entry.deployment else None)
    return entry


def _with_copies(entry: SafetyEntry) -> QuerySet[SafetyEntry]:
    found = selectors.with_copies(entry).select_related("report__incident", "report__deployment")
    return found.select_for_update(of=["self"], no_key=True).order_by("pk")


def _about(entry: SafetyEntry) -> list[Report | Incident]:
    report = entry.report
    return [report, report.incident] if report.incident else [report]


@transaction.atomic
def judge(*, actor: Actor, entry: SafetyEntry, verdict: str) -> SafetyEntry:
    """Say whether a report, with its copies, shows a danger. `waiting` takes a judgement back.

    The judge owns a danger, and its incident is critical until a person rates that anew.
    """
    if verdict not in Verdict.values:
        raise Refused(f"The verdict must be one of: {', '.join(Verdict.values)}.", field="verdict")
    seen, entry = entry, _fresh(actor, entry)
    if entry.verdict == verdict:
        return entry
    if (entry.verdict, entry.last_detail) != (seen.verdict, seen.last_detail):
        raise Conflict(f"Report {entry.report_id} has just changed. Read it again first.")
    if verdict == Verdict.NO_DANGER and visible.read(actor, entry.report).is_withheld:
        raise Conflict(f"Report {entry.report_id} is still being masked. Read it first.")
    now, is_judged, is_danger = clock.now(), verdict != Verdict.WAITING, verdict == Verdict.DANGER
    # Taking a judgement back leaves alone the copies that were judged at another time.
    entries = [
        item for item in _with_copies(entry) if is_judged or item.judged_at == entry.judged_at
    ]
    composed = []
    for item in entries:
        data = {"report": item.report_id, "verdict": verdict, "was": item.verdict}
        if item.looked_at is None:
            item.looked_at = now
            data["seconds_to_first_look"] = int((now - item.listed_at).total_seconds())
        item.verdict, item.raises_severity = verdict, is_danger
        item.judged_at, item.judged_by = (now, actor.user) if is_judged else (None, None)
        item.by_deployer = is_judged and downgrades.is_deployer(actor, item.report)
        item.owner = actor.user if is_danger else None
        item.save(
            update_fields=[*SafetyEntry.aspects["verdict"], "owner", "raises_severity"],
        )
        changed = [(item, "verdict"), (item, "owner")]
        composed.append(
            events.compose(actor, SAFETY_JUDGED, changed=changed, about=_about(item), data=data)
        )
    events.store(composed)
    if verdict == Verdict.NO_DANGER:
        downgrades.record(actor, Downgrade.To.NO_DANGER, {item.report: {} for item in entries})
    else:
        listing.end_downgrades(actor, entries)
    counts.recount({item.report.incident for item in entries if item.report.incident})
    return next(item for item in entries if item.pk == entry.pk)


def reverse(actor: Actor, downgrade: Downgrade) -> None:
    """Put a report back on the list, as the operator has ruled for its reporter."""
    report = Report.objects.get(pk=downgrade.report_id)
    if (entry := listing.present(report)) and entry.verdict == Verdict.NO_DANGER:
        listing.list_again(actor, report, entry)
        counts.recount(filter(None, [report.incident]))


@transaction.atomic
def set_owner(*, actor: Actor, entry: SafetyEntry, owner: User | None) -> SafetyEntry:
    entry = _fresh(actor, entry)
    if entry.verdict != Verdict.DANGER:
        raise Conflict("Only a danger has an owner.")
    if owner is None or owner not in selectors.possible_owners(entry):
        raise Refused("Choose someone who answers for this product.", field="owner")
    for item in _with_copies(entry):
        if item.owner_id != owner.pk:
            item.owner = owner
            data = {"report": item.report_id, "owner": owner.pk}
            events.save(actor, SAFETY_OWNED, item, "owner", about=_about(item), data=data)
    entry.owner = owner
    return entry
