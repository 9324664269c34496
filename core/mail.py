"""Mail that is owed with a change, and sent by a job."""

import json
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string

from core import keys
from core.jobs import queue
from core.models import Mail


def send(to: str, template: str, context: Mapping[str, Any], *, topic: str = "") -> None:
    """Owe the message in `templates/mail/<template>.txt`, whose first line is its subject."""
    site = {"site_name": settings.SITE_NAME, "site_url": settings.SITE_URL}
    text = render_to_string(f"mail/{template}.txt", {**site, **context})
    subject, _, body = text.strip().partition("\n")
    message = json.dumps([to, " ".join(subject.split()), body.strip() + "\n"])
    mail = Mail.objects.create(sealed=keys.encrypt("mail", message), topic=topic)
    queue.enqueue("mail", mail.pk)


def withdraw(topic: str) -> None:
    Mail.objects.filter(topic=topic).delete()


def deliver(mail_id: int) -> None:
    mail = Mail.objects.filter(pk=mail_id).first()
    if mail is None:
        return
    to, subject, body = json.loads(keys.decrypt("mail", mail.sealed) or "")
    try:
        EmailMessage(subject, body, to=[to]).send()
    except (OSError, ValueError) as error:
        # A mail server's answer repeats the address, which must reach no log.
        raise OSError(f"The mail was not accepted ({type(error).__name__}).") from None
    mail.delete()
