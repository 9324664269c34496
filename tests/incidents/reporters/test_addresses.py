"""A reporter's mail goes to the address that they meant, and a confirmed one stays confirmed."""

import pytest

from core import keys
from core.actors import reporter
from core.jobs import queue
from incidents.models import Contact, Report
from incidents.reports import contacts
from tests import build
from tests.incidents.reporters.test_receipt import link_in
from tests.reporting import send

OWN_DOMAIN = "kim@xn--fuweg-mqa.example"


def mailed(smtp):
    build.run_jobs()
    sent, smtp.messages[:] = list(smtp.messages), []
    return sent


@pytest.mark.parametrize(
    ("typed", "reached"),
    [
        ("kim@fußweg.example", OWN_DOMAIN),
        ("\u202akim@example.org\u202c", "kim@example.org"),
        ("kim@example.org\u200f", "kim@example.org"),
    ],
)
def test_the_form_the_receipt_and_recovery_reach_the_address_that_was_meant(
    deployment, client, smtp, typed, reached
):
    send(client, email=typed)
    send(client)
    client.post(f"/receipt/{Report.objects.latest('pk').pk}/address/", {"email": typed})
    confirmations = mailed(smtp)
    client.post(link_in(confirmations[0]))
    client.post("/receipt/lost/", {"email": "kim@fussweg.example"})
    client.post("/receipt/lost/", {"email": typed})
    assert [message["To"] for message in [*confirmations, *mailed(smtp)]] == [reached] * 3


def test_an_address_that_no_mail_can_reach_is_refused_with_the_report_kept(deployment, client):
    form = send(client, email="kim@example..org").context["form"]
    assert (list(form.errors), Report.objects.exists()) == (["email"], False)


def test_saving_the_same_address_again_changes_nothing(deployment, client, smtp):
    send(client, email="kim@example.org")
    report = Report.objects.get()

    def save(email):
        return client.post(f"/receipt/{report.pk}/address/", {"email": email}, follow=True).text

    assert "Open the link" in save("kim@example.org")
    first, _again = mailed(smtp)
    client.post(link_in(first))
    assert "Nothing changed" in save("Kim@Example.org")
    assert (contacts.own(reporter(report.pk)), mailed(smtp)) == (("kim@example.org", True), [])
    assert ("Updates are stopped" in save(""), "Nothing changed" in save("")) == (True, True)


def test_stored_addresses_are_mended(deployment, client, smtp):
    typed = ["kim@fußweg.example", "ana@example.org\u200e", "bo@xn--mller-kva.example"]
    reports = [build.report(deployment, f"Write to ana@example.org, {n}") for n in range(3)]
    for report, email in zip(reports, typed, strict=True):
        Contact.objects.create(
            report=report,
            sealed=keys.encrypt("contact", email),
            lookup=keys.fingerprint("contact", email.casefold()),
            language="en",
            is_confirmed=email.startswith(("kim", "bo")),
        )
    for _ in range(2):
        queue.kinds["mend_addresses"].handler("")
    assert [contacts.own(reporter(report.pk)) for report in reports] == [
        ("kim@fußweg.example", False),  # the owner of fussweg.example had confirmed it
        ("ana@example.org", False),
        ("bo@müller.example", True),
    ]
    assert [build.fresh(report).masked_only for report in reports] == [False, True, False]
    client.post("/receipt/lost/", {"email": "bo@müller.example"})
    assert [message["To"] for message in mailed(smtp)] == [OWN_DOMAIN, "ana@example.org", typed[2]]
