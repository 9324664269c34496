import pytest

from core import mail
from core.errors import Refused
from tests import build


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
