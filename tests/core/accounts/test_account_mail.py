"""The mail of signing up and of resetting a password."""

import re

from django.test import Client
from django.urls import reverse

from core.jobs import runner
from core.models import Job, User
from tests import build
from tests.servers import free_port


def test_signing_up_and_resetting_a_password_outlast_the_mail_server(site, smtp, settings):
    known = build.person("known").user.email
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    account = {"email": "new@example.org\u200f", "password1": build.PASSWORD}
    assert Client().post("/accounts/signup/", account).status_code == 302
    assert Client().post("/accounts/password/reset/", {"email": known}).status_code == 302
    assert User.objects.filter(email="new@example.org").exists()
    build.run_jobs()
    assert not smtp.messages

    settings.EMAIL_PORT = port
    runner.hurry(Job.objects.filter(kind="mail"))
    build.run_jobs()
    assert smtp.recipients == ["new@example.org", known]
    for message in smtp.messages:
        link = re.search(r"http://testserver(/\S+)", message.get_content())[1]
        assert Client().get(link, follow=True).status_code == 200
        assert message["Auto-Submitted"] == "auto-generated"


def test_mail_about_an_account_names_the_site(site, smtp, settings):
    settings.SITE_NAME, settings.SITE_URL = "Harm Desk", "https://harms.example.org"
    Client().post(
        reverse("account_signup"), {"email": "a@example.org", "password1": build.PASSWORD}
    )
    build.run_jobs()
    [mail] = smtp.messages
    assert mail["Subject"].startswith("[Harm Desk]")
    assert "Hello from Harm Desk" in mail.get_content()
    assert "account on harms.example.org" in mail.get_content()
