"""What a reporter controls: who gets the report, and whether it goes on existing."""

import secrets
from functools import partial

from django.db import transaction

from core import clock
from core.actors import Actor
from core.log import events
from core.models.audited import new_salt
from incidents import attributes
from incidents.models import Embedding, Incident, Report
from incidents.services import contacts, tally
from incidents.services.locking import own_report

_WORDS = (
    *("text", "masked_text", "summary", "masked_summary", "summary_source", "wish", "masked_wish"),
    *("transcript", "masked_transcript", "gen_ai", "product", "version", "affected", "reach"),
    *("receipt_hash", "request_hash", "fingerprint", "occurred_on", "domain", "severity"),
    *("share_with_providers", "share_with_researchers", "hidden"),
)


@transaction.atomic
def set_sharing(*, actor: Actor, **choices: bool) -> Report:
    """Set any of `masked_only`, `share_with_providers` and `share_with_researchers`."""
    report = own_report(actor)
    for name in Report.aspects["consent"]:
        setattr(report, name, choices.get(name, getattr(report, name)))
    address, _ = contacts.own(actor)
    report.masked_only |= report.mentions(address)
    events.save(actor, "report.sharing_changed", report, "consent")
    return report


@transaction.atomic
def erase_report(*, actor: Actor) -> None:
    """Remove the reporter's words and all made from them. An anonymous mark stays in the counts."""
    report = own_report(actor)
    for name in _WORDS:
        setattr(report, name, Report._meta.get_field(name).get_default())  # type: ignore[union-attr]
    # Without the old salt, the digests in the log can no longer be tested against a guess.
    report.salt, report.voice, report.erased_at = new_salt(), secrets.token_hex(16), clock.now()
    report.save()
    files = list(report.attachments.all())
    gone = [*files, *report.messages.all(), *report.contests.all(), *report.remedies.all()]
    about = [report.incident] if report.incident else []
    events.record(actor, "report.erased", created=[report], deleted=gone, about=about)
    for item in gone:
        item.delete()
    for file in files:
        transaction.on_commit(partial(file.path.unlink, missing_ok=True), robust=True)
    Embedding.objects.filter(report=report).delete()
    contacts.erase(report)
    attributes.erase(report)
    if report.incident:
        derived = Incident.objects.filter(pk=report.incident.pk)
        derived.update(working_title="", terms=[], centroid=None)
        tally.recount([report.incident])
        tally.outdate(report.incident.deployment_id, [report.incident.pk])
