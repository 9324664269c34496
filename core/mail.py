"""The outbox for email: a message is stored with the change that causes it, and a job sends it."""

import json
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import idna
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.core.validators import validate_email
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _

from core import keys
from core.errors import Refused
from core.jobs import queue
from core.models import Mail
from core.text import checked

MAX_ADDRESS = 254
JOINERS = "\u200c\u200d"  # invisible, yet part of how some domains are spelt
AUTOMATIC = {"Auto-Submitted": "auto-generated"}  # RFC 3834: no out-of-office reply is wanted


def clean_address(text: str, field: str = "email") -> str:
    """An address as it is stored, less the invisible marks that copying brings along."""
    seen = "".join(c for c in text if c in JOINERS or unicodedata.category(c) != "Cf").strip()
    name, _at, domain = checked(seen, field, MAX_ADDRESS).rpartition("@")
    try:
        domain = idna.encode(domain, uts46=True).decode()
        validate_email(f"{name}@{domain}")
        return f"{name}@{idna.decode(domain)}"
    except (UnicodeError, ValidationError):
        message = _("“%(address)s” is not an email address.") % {"address": seen}
        raise Refused(message, field=field) from None


def _for_smtp(address: str) -> str:
    """Encode an address's domain for SMTP.

    Django encodes a domain by IDNA 2003, which turns fußweg into fussweg, someone else's.
    """
    name, _at, domain = clean_address(address).rpartition("@")
    return f"{name}@{idna.encode(domain).decode()}"


def send(to: str, template: str, context: Mapping[str, Any], *, topic: str = "") -> None:
    """Queue the message in a template of a topic's `mail/`. Its first line is the subject."""
    site = {"site_name": settings.SITE_NAME, "site_url": settings.SITE_URL}
    text = render_to_string(template, {**site, **context})
    subject, _break, body = text.strip().partition("\n")
    owe(to, subject, body, topic=topic)


def owe(to: str, subject: str, body: str, *, topic: str = "") -> None:
    message = json.dumps([to, " ".join(subject.split()), body.strip() + "\n"])
    mail = Mail.objects.create(sealed=keys.encrypt("mail", message), topic=topic)
    queue.enqueue("mail", mail.pk)


def withdraw(topic: str) -> None:
    """Delete a topic's unsent mail, and any that was written to the data folder."""
    Mail.objects.filter(topic=topic).delete()
    for path in _folder().glob(f"*-{slugify(topic)}.log"):
        path.unlink(missing_ok=True)


def _folder() -> Path:
    return settings.DATA_DIR / "mail"


def deliver(mail_id: int) -> None:
    if settings.EMAIL_BACKEND.endswith(".filebased.EmailBackend"):
        _write(mail_id)
    elif mail := Mail.objects.filter(pk=mail_id).first():
        to, subject, body = json.loads(keys.decrypt("mail", mail.sealed) or "")
        try:
            EmailMessage(subject, body, to=[_for_smtp(to)], headers=AUTOMATIC).send()
        except (OSError, ValueError, Refused) as error:
            # A mail server's answer repeats the address, which must reach no log.
            raise OSError(f"The mail was not accepted ({type(error).__name__}).") from None
        mail.delete()


@transaction.atomic
def _write(mail_id: int) -> None:
    """Write a message to a file in the data folder.

    Unlike Django's files, these are plain text and named by topic, so erasure finds them.
    """
    if mail := Mail.objects.select_for_update().filter(pk=mail_id).first():
        to, subject, body = json.loads(keys.decrypt("mail", mail.sealed) or "")
        name = f"{timezone.now():%Y%m%d-%H%M%S}-{mail.pk}-{slugify(mail.topic) or 'team'}.log"
        head = f"From: {settings.DEFAULT_FROM_EMAIL}\nTo: {to}\nSubject: {subject}"
        _folder().mkdir(exist_ok=True)
        (_folder() / name).write_text(f"{head}\n\n{body}", encoding="utf-8")
        mail.delete()
