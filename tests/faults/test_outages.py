"""What a client is told when the database or a disk fails at an awkward moment."""

import errno
import re
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection, transaction
from django.test import Client

from core.web.outages import refusal_for
from incidents.models import Message, Report
from tests import build
from tests.reporting import TEXT, photo, send


@contextmanager
def database_down():
    def fail(*arguments):
        raise OperationalError("the connection is lost")

    with connection.execute_wrapper(fail):
        yield


@pytest.mark.parametrize("step", ["check", "send", "tell"])
def test_the_report_form_keeps_its_text_while_the_database_is_down(deployment, client, step):
    with database_down():
        response = send(client, step)
    assert response.status_code == 503
    assert TEXT in response.text and "Try again in a minute" in response.text


def test_any_other_form_can_be_sent_again_from_the_page_that_refused_it(deployment):
    report, client = build.report(deployment), Client(enforce_csrf_checks=True)
    client.get("/receipt/")
    token = {"csrfmiddlewaretoken": client.cookies["csrftoken"].value}
    client.post("/receipt/", {"receipt": report.receipt, **token})
    url = f"/receipt/{report.pk}/add/"
    with database_down():
        response = client.post(url, {"text": "It did it again", **token})
    assert (response.status_code, response["Retry-After"]) == (503, "30")
    client.post(url, dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', response.text)))
    assert Message.objects.get().text == "It did it again"


def test_a_signed_in_person_and_the_api_are_told_too_and_no_password_is_echoed(
    team, browse, client
):
    signed_in = browse(team)
    with database_down():
        page, answer = signed_in.get("/start/"), signed_in.get("/api/v1/reports/")
        login = client.post("/accounts/login/", {"login": "a@example.org", "password": "Secret"})
    assert {page.status_code, answer.status_code, login.status_code} == {503}
    assert "Try again" in answer.json()["detail"] and "Secret" not in login.text


def test_a_file_that_cannot_even_be_received_costs_the_form_no_text(
    deployment, client, monkeypatch
):
    def rollover(self):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(SpooledTemporaryFile, "rollover", rollover)
    response = send(client, files=SimpleUploadedFile("a.jpg", photo().read() + bytes(3 * 2**20)))
    assert response.status_code == 507 and TEXT in response.text
    assert not Report.objects.exists()


def test_a_bug_is_not_passed_off_as_an_outage(site):
    with pytest.raises(Exception, match="no_such") as caught, transaction.atomic():
        connection.cursor().execute("SELECT no_such FROM core_job")
    assert refusal_for(caught.value) is None
    assert refusal_for(FileNotFoundError(errno.ENOENT, "No such file")) is None
