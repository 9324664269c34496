"""Mending the email addresses that 0.1.0 stored as they were typed."""

from contextlib import suppress

import idna
from django.db import transaction
from django.utils import translation

from core import keys, mail
from core.actors import SYSTEM
from core.errors import Conflict, Refused
from core.jobs.queue import job
from core.log import events
from incidents.models import Contact
from incidents.reports import contacts, masking, remasking
from incidents.reports.blanking import intact
from incidents.reports.events import CONTACT_CHANGED
from incidents.reports.locking import fresh_report


@job("mend_addresses")
def mend_addresses(key: str) -> None:
    for pk, sealed in list(Contact.objects.values_list("pk", "sealed")):
        typed = keys.decrypt("contact", sealed) or ""
        if not typed.isascii() or "xn--" in typed.lower():
            with suppress(Conflict):  # its report was erased meanwhile
                _mend(pk, typed)


@transaction.atomic
def _mend(contact_id: int, typed: str) -> None:
    """Store the address as it is stored today. One that was never reached is asked to confirm.

    If its mail went to another domain, it was that domain's owner who confirmed it.
    """
    found = Contact.objects.filter(pk=contact_id)
    report_id = found.values_list("report", flat=True).first()
    if not (report_id and (report := fresh_report(report_id)) and (contact := found.first())):
        return
    try:
        address = mail.clean_address(typed)
    except Refused:
        found.update(is_confirmed=False)  # no mail can reach it, and its owner can still correct it
        return
    if contact.lookup == contacts.lookup(address):
        return
    if _was_reached(typed, address):
        found.update(sealed=keys.encrypt("contact", address), lookup=contacts.lookup(address))
    else:
        with translation.override(contact.language):
            contacts.store(report, address)
    if not report.masked_only and masking.mentions(report, address) and "consent" in intact(report):
        report.masked_only = True
        events.save(SYSTEM, CONTACT_CHANGED, report, "consent")
    remasking.remask(report)


def _was_reached(typed: str, address: str) -> bool:
    """0.1.0 encoded a domain by IDNA 2003, as Python does."""
    try:
        used = typed.rpartition("@")[2].encode("idna").lower()
    except UnicodeError:
        return False
    return used == idna.encode(address.rpartition("@")[2])
