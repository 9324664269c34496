import re

import pytest
from django.test import Client

from core import mail
from core.errors import Refused
from core.jobs import runner
from core.models import Job, User
from tests import build
from tests.servers import free_port


@pytest.mark.parametrize(
    ("typed", "stored", "reached"),
    [
        ("kim@fußweg.example", "kim@fußweg.example", "kim@xn--fuweg-mqa.example"),
        ("kim@οδός.example", "kim@οδός.example", "kim@xn--pxavk3b.example"),
        ("\u202aKim@Example.org\u202c ", "Kim@example.org", "Kim@example.org"),
        ("kim@example\u200e.org", "kim@example.org", "kim@example.org"),
    ],
)
def test_mail_reaches_the_address_that_was_meant(site, smtp, typed, stored, reached):
    assert mail.clean_address(typed) == stored
    mail.owe(typed, "Subject", "Body")  # as an earlier release stored it
    build.run_jobs()
    assert smtp.recipients == [reached]
    assert smtp.messages[0]["Auto-Submitted"] == "auto-generated"


@pytest.mark.parametrize(
    "typed", ["kim", "kim@", "kim@a b.org", "kim@exam\u200dple.org", "é@a.org"]
)
def test_an_address_that_cannot_be_reached_is_refused(typed):
    with pytest.raises(Refused, match="is not an email address"):
        mail.clean_address(typed)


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
