"""Taking in one report, from the form, the open API or a deployer's server."""

import re
import uuid
from collections.abc import Callable, Sequence
from dataclasses import fields
from datetime import UTC, date, datetime, time

from django.conf import settings
from django.db import IntegrityError, models, transaction
from django.utils.translation import gettext as _

from core import keys, rates
from core.actors import Actor
from core.db.group_commit import GroupCommit
from core.db.inserts import insert
from core.errors import Conflict, Refused, TooMany
from core.log import events
from core.rights import Right
from incidents import attributes
from incidents.attachments import services as attachments
from incidents.attachments.uploads import CleanFile
from incidents.intake.drafts import Draft, compose
from incidents.intake.events import REPORT_RECEIVED
from incidents.models import Attachment, Report
from incidents.reports import contacts, receipts
from incidents.reports.backlog import owe_embedding
from supplychain.registry.attribution import History

MAX_LINKS = 8


def submit_report(
    *,
    actor: Actor,
    draft: Draft,
    client: str | None = None,
    key: str | None = None,
    files: Sequence[CleanFile] = (),
    is_suspect: bool = False,
) -> tuple[Report, str]:
    """Store a report and give its receipt. The same `key` and draft give the same two again.

    `client` is charged against the intake rate. The deployer's own report counts as relayed.
    """
    is_relayed = bool(actor.rights)
    if is_relayed:
        if draft.deployment is None:
            raise Refused("A relayed report must name its deployment.", field="deployment")
        actor.require(Right.INTAKE, draft.deployment.deployer_id)
    secret = key or str(uuid.uuid4())
    receipt = receipts.derive(secret)
    request_hash, fingerprint = keys.fingerprint("request", secret), fingerprint_of(draft)
    report = compose(draft, Report.Channel.RELAYED if is_relayed else Report.Channel.FIRST_HAND)
    report.receipt_hash = receipts.hashed(receipt)
    report.request_hash, report.fingerprint = request_hash, fingerprint
    if is_suspect or (not is_relayed and _is_link_spam(report.text)):
        report.status = Report.Status.QUARANTINED
    try:
        if client and not is_relayed:
            rates.spend("intake", client, settings.INTAKE_RATE)
        if files or draft.attributes or draft.email:
            with attachments.stored(files) as attach, transaction.atomic():
                _store([(actor, report)], attach)
                attributes.store(report, draft.attributes)
                if draft.email:
                    contacts.store(report, draft.email)
        else:
            _store_with_others((actor, report))
    except (IntegrityError, TooMany) as error:
        if not (earlier := _earlier(secret, fingerprint)):
            raise
        if client and not is_relayed and isinstance(error, IntegrityError):
            rates.refund("intake", client, settings.INTAKE_RATE)  # a retry costs nothing
        return earlier, receipt
    return report, receipt


@transaction.atomic
def _store(
    arrivals: list[tuple[Actor, Report]],
    attach: Callable[[Report], list[Attachment]] = lambda report: [],
) -> None:
    reports = [report for _, report in arrivals]
    routed = {report.deployment for report in reports if report.deployment}
    histories = {deployment.pk: History(deployment.pk) for deployment in routed}
    for report in reports:
        if report.deployment_id:
            report.attribute(histories[report.deployment_id])
    insert(reports)
    composed = [
        events.compose(
            actor,
            REPORT_RECEIVED,
            created=[report, *attach(report)],
            claimed_at=_start_of(report.occurred_on),
        )
        for actor, report in arrivals
    ]
    events.store(composed)
    owe_embedding(report.pk for report in reports)


_store_with_others = GroupCommit(_store)


def _start_of(day: date | None) -> datetime | None:
    return datetime.combine(day, time(), UTC) if day else None


def fingerprint_of(draft: Draft) -> str:
    """Digest a draft, to know it if it is sent again.

    Covers only what is filled in, so that it outlasts new optional fields.
    """
    values = {field.name: getattr(draft, field.name) for field in fields(draft)}
    given = {
        name: value.pk if isinstance(value, models.Model) else _ordered(value)
        for name, value in values.items()
        if value and name != "external_id"
    }
    return keys.fingerprint("draft", repr(sorted(given.items())))


def _ordered(value: object) -> object:
    return sorted(value.items()) if isinstance(value, dict) else value


def sent_with(key: str) -> Report | None:
    """The report that was filed with this key, even if it has been erased since."""
    return Report.objects.filter(request_hash=keys.fingerprint("request", key)).first()


def _earlier(key: str, fingerprint: str) -> Report | None:
    report = sent_with(key)
    if report and report.erased_at:
        raise Conflict(_("This report has been erased, and was not filed again."))
    if report and report.fingerprint != fingerprint:
        raise Conflict("This Idempotency-Key was used for a different report. Send a new one.")
    return report


def _is_link_spam(text: str) -> bool:
    """Many links and little else. A report that quotes a scam has words around its links."""
    links = len(re.findall(r"https?://", text))
    return links > MAX_LINKS and len(text.split()) < 4 * links
