"""Reporters' email addresses: confirming them, sending updates, and recovering a receipt."""

import secrets
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from core import keys, mail, rates
from core.actors import Actor, reporter
from core.errors import Refused
from core.log import events
from incidents.models import Contact, Report
from incidents.reports import masking, receipts
from incidents.reports.events import CONTACT_CHANGED, CONTACT_CONFIRMED, RECEIPT_REPLACED
from incidents.reports.locking import own_report

CONFIRM_SECONDS = 7 * 86400
RECOVER_SECONDS = 3600


def lookup(email: str) -> str:
    """Make the keyed hash by which an address is found.

    Not by `casefold`, to which fußweg.example and fussweg.example are one domain.
    """
    return keys.fingerprint("contact", email.lower())


def _send(contact: Contact, template: str, **context: Any) -> None:
    with translation.override(contact.language):
        address = keys.decrypt("contact", contact.sealed) or ""
        mail.send(address, template, context, topic=f"report:{contact.report_id}")


def _link(route: str, secret: str) -> str:
    return settings.SITE_URL + reverse(route, args=[keys.encrypt(route, secret).rstrip("=")])


def _opened(route: str, token: str, max_age: int) -> str:
    return keys.decrypt(route, token + "=" * (-len(token) % 4), max_age=max_age) or "0 0"


def store(report: Report, email: str) -> None:
    """Keep the address, and ask its owner to confirm it. Until then it gets nothing else."""
    email = mail.clean_address(email)
    erase(report)
    contact = Contact.objects.create(
        report=report,
        sealed=keys.encrypt("contact", email),
        lookup=lookup(email),
        language=translation.get_language() or settings.LANGUAGE_CODE,
    )
    _ask_to_confirm(contact)


def _ask_to_confirm(contact: Contact) -> None:
    link = _link("confirm_address", f"{contact.pk} {contact.lookup}")
    _send(contact, "incidents/reports/mail/confirm_address.txt", link=link)


def erase(report: Report) -> None:
    Contact.objects.filter(report=report).delete()
    mail.withdraw(f"report:{report.pk}")


def own(viewer: Actor) -> tuple[str, bool]:
    """The address of the report whose receipt the viewer holds, and whether it is confirmed."""
    contact = Contact.objects.filter(report=viewer.report_id).first()
    if contact is None:
        return "", False
    return keys.decrypt("contact", contact.sealed) or "", contact.is_confirmed


def set_address(*, actor: Actor, email: str) -> bool:
    """Replace the reporter's address, or remove it if `email` is empty.

    The same address again stays confirmed, or gets its link again. False if nothing happened.
    """
    from incidents.reports import remasking  # which imports this module

    email = email and mail.clean_address(email)
    present, is_confirmed = own(actor)
    is_same = present.lower() == email.lower()
    if is_same and (is_confirmed or not email):
        return False
    if email:
        rates.spend("address", str(actor.report_id), (5, "day"))
    with transaction.atomic():
        report = own_report(actor)
        if email and (same := Contact.objects.filter(report=report, lookup=lookup(email)).first()):
            _ask_to_confirm(same)
            return True
        store(report, email) if email else erase(report)
        report.masked_only |= masking.mentions(report, email)
        events.save(actor, CONTACT_CHANGED, report, "consent")
        remasking.remask(report)
    return True


@transaction.atomic
def confirm_address(*, token: str) -> None:
    pk, address = _opened("confirm_address", token, CONFIRM_SECONDS).split()
    contact = Contact.objects.filter(pk=pk, lookup=address).first()
    if contact is None:
        raise Refused(_("This link has expired. Enter your address again on your report's page."))
    contact.is_confirmed = True
    contact.save()
    events.record(reporter(contact.report_id), CONTACT_CONFIRMED, about=[contact.report])


@transaction.atomic
def send_updates(reports: QuerySet[Report], template: str, **context: Any) -> None:
    for contact in Contact.objects.filter(report__in=reports, is_confirmed=True):
        _send(contact, template, link=settings.SITE_URL + reverse("receipt"), **context)


def request_recovery(*, email: str, client: str) -> None:
    """Mail a link for each report of a confirmed address. The caller learns nothing."""
    email = mail.clean_address(email)
    rates.spend("recovery", client, settings.RECEIPT_RATE)
    rates.spend("recovery", lookup(email), (5, "day"))
    found = Contact.objects.filter(lookup=lookup(email), is_confirmed=True)
    with transaction.atomic():
        for contact in found.select_related("report"):
            link = _link("recover_receipt", f"{contact.pk} {contact.report.receipt_hash}")
            _send(
                contact,
                "incidents/reports/mail/recover_receipt.txt",
                link=link,
                received_at=contact.report.received_at,
            )


@transaction.atomic
def recover_receipt(*, token: str) -> str:
    """A new receipt in place of the lost one. The link names the old one, so it works once."""
    pk, old_hash = _opened("recover_receipt", token, RECOVER_SECONDS).split()
    contact = Contact.objects.filter(pk=pk).first()
    report = contact and own_report(reporter(contact.report_id))
    if not report or report.receipt_hash != old_hash:
        raise Refused(_("This link has expired or has been used. Ask for a new one."))
    receipt = receipts.derive(secrets.token_hex(32))
    report.receipt_hash = receipts.hashed(receipt)
    events.save(reporter(report.pk), RECEIPT_REPLACED, report, "receipt")
    return receipt
