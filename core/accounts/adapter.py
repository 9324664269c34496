"""Ties django-allauth's sign-up, mail and second factor into this site."""

from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest

from core import keys, mail, rates
from core.accounts.events import USER_ADDED
from core.actors import PUBLIC
from core.errors import Refused
from core.log import events
from core.models import User


class AccountAdapter(DefaultAccountAdapter):
    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        user = super().save_user(request, user, form, commit=False)
        with transaction.atomic():
            events.save(PUBLIC, USER_ADDED, user)
        return user

    def get_client_ip(self, request: HttpRequest) -> str:
        return str(rates.address_of(request) or "0.0.0.0")

    def clean_email(self, email: str) -> str:
        try:
            return mail.clean_address(email)
        except Refused as error:
            raise ValidationError(str(error)) from None

    def format_email_subject(self, subject: str) -> str:
        return f"[{settings.SITE_NAME}] {subject}"

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Leave the sending to a job, so that no page depends on the mail server."""
        site = {"name": settings.SITE_NAME, "domain": urlsplit(settings.SITE_URL).netloc}
        context = {"email": email, **context, "current_site": site}
        message = self.render_mail(template_prefix, email, context)
        with transaction.atomic():
            mail.owe(email, message.subject, message.body)


class MFAAdapter(DefaultMFAAdapter):
    """Keeps authenticator secrets and recovery codes from someone who holds only the database."""

    def encrypt(self, text: str) -> str:
        return keys.encrypt("second factor", text)

    def decrypt(self, encrypted_text: str) -> str:
        text = keys.decrypt("second factor", encrypted_text)
        if text is None:  # an empty secret would give codes that anyone can work out
            raise ValueError("A second factor was not encrypted with this site's key.")
        return text
