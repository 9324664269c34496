"""Ties django-allauth's sign-up, mail and second factor into this site."""

from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest

from core import keys
from core.actors import PUBLIC
from core.log import events
from core.models import User


class AccountAdapter(DefaultAccountAdapter):
    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        user = super().save_user(request, user, form, commit=False)
        with transaction.atomic():
            events.save(PUBLIC, "user.added", user)
        return user

    def format_email_subject(self, subject: str) -> str:
        return f"[{settings.SITE_NAME}] {subject}"

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        site = {"name": settings.SITE_NAME, "domain": urlsplit(settings.SITE_URL).netloc}
        super().send_mail(template_prefix, email, {**context, "current_site": site})


class MFAAdapter(DefaultMFAAdapter):
    """Keeps authenticator secrets and recovery codes from someone who holds only the database."""

    def encrypt(self, text: str) -> str:
        return keys.encrypt("second factor", text)

    def decrypt(self, encrypted_text: str) -> str:
        text = keys.decrypt("second factor", encrypted_text)
        if text is None:  # an empty secret would give codes that anyone can work out
            raise ValueError("A second factor was not encrypted with this site's key.")
        return text
