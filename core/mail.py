"""Mail that is owed with a change, and sent by a job."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.text import slugify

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
    """Drop what is still owed on a topic, and what was written to the data folder."""
    Mail.objects.filter(topic=topic).delete()
    for path in _folder().glob(f"*-{slugify(topic)}.log"):
        path.unlink(missing_ok=True)


def rewrite(change: Callable[[str], str], since: datetime) -> None:
    """Change the text of owed mail, and of mail written to the data folder since a moment."""
    for mail in Mail.objects.select_for_update():
        to, *texts = json.loads(keys.decrypt("mail", mail.sealed) or "")
        if (changed := [change(text) for text in texts]) != texts:
            mail.sealed = keys.encrypt("mail", json.dumps([to, *changed]))
            mail.save()
    for path in _folder().glob("*.log"):
        with suppress(FileNotFoundError):  # its report was erased meanwhile
            if path.stat().st_mtime >= since.timestamp() - 1:
                text = path.read_text(encoding="utf-8", errors="replace")
                if (new := change(text)) != text:
                    path.write_text(new, encoding="utf-8")


def _folder() -> Path:
    return settings.DATA_DIR / "mail"


def deliver(mail_id: int) -> None:
    if settings.EMAIL_BACKEND.endswith(".filebased.EmailBackend"):
        _write(mail_id)
    elif mail := Mail.objects.filter(pk=mail_id).first():
        to, subject, body = json.loads(keys.decrypt("mail", mail.sealed) or "")
        try:
            EmailMessage(subject, body, to=[to]).send()
        except (OSError, ValueError) as error:
            # A mail server's answer repeats the address, which must reach no log.
            raise OSError(f"The mail was not accepted ({type(error).__name__}).") from None
        mail.delete()


@transaction.atomic
def _write(mail_id: int) -> None:
    """Unlike Django's files, these are plain text and named by topic, so erasure finds them."""
    if mail := Mail.objects.select_for_update().filter(pk=mail_id).first():
        to, subject, body = json.loads(keys.decrypt("mail", mail.sealed) or "")
        name = f"{timezone.now():%Y%m%d-%H%M%S}-{mail.pk}-{slugify(mail.topic) or 'team'}.log"
        head = f"From: {settings.DEFAULT_FROM_EMAIL}\nTo: {to}\nSubject: {subject}"
        _folder().mkdir(exist_ok=True)
        (_folder() / name).write_text(f"{head}\n\n{body}", encoding="utf-8")
        mail.delete()
