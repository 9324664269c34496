"""A form that is sent twice takes effect once."""

import re
from pathlib import Path

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from core.models import ApiKey, Event, Submission
from core.models.imports import Upload
from core.web import submissions
from incidents.models import Fix, Message, Note, Remedy
from supplychain.models.standards import Proposal
from tests import build
from tests.forms import Page

ALREADY = "already sent"


@pytest.fixture
def report(deployment):
    return build.report(deployment)


@pytest.fixture
def incident(report):
    return build.incident(report)


@pytest.fixture
def forms(incident, report, deployment):
    """By name: an address, what is typed there, and the table that grows."""
    team = deployment.deployer.pk
    return {
        "reply": (f"/reports/{report.pk}/reply/", {"text": "Secretwords"}, Message),
        "remedy": (
            f"/reports/{report.pk}/remedy/",
            {"kind": "apology", "description": "Secretwords"},
            Remedy,
        ),
        "note": (f"/incidents/{incident.pk}/note/", {"text": "Secretwords"}, Note),
        "fix": (f"/incidents/{incident.pk}/fix/", {"description": "Secretwords"}, Fix),
        "key": (f"/organisations/{team}/key/", {"name": "Secretwords", "scopes": "read"}, ApiKey),
        "proposal": (
            reverse("propose", args=[deployment.slug]),
            {"wording": "Secretwords", "reason": "It hurt."},
            Proposal,
        ),
    }


@pytest.mark.parametrize("name", ["reply", "remedy", "note", "fix", "key", "proposal"])
def test_neither_a_double_click_nor_back_doubles_it(name, forms, team, browse):
    url, typed, table = forms[name]
    client = browse(team)
    page = Page(client, url)
    assert [page.send(**typed).status_code for _ in range(2)] == [200, 200]
    assert table.objects.count() == 1
    assert ALREADY in Page(client, url).send(**typed).text  # loaded afresh, and filled in again
    assert table.objects.count() == 1
    assert "Secretwords" not in str(list(Submission.objects.values()))


def test_the_same_words_can_be_sent_again_on_purpose(forms, team, browse):
    url, typed, table = forms["reply"]
    client = browse(team)
    Page(client, url).send(**typed)
    page = Page(client, url)
    asked = page.next(page.send(**typed))
    asked.send()
    asked.send()
    assert [message.text for message in table.objects.all()] == ["Secretwords"] * 2


def test_other_work_in_between_does_not_let_back_double_a_note(forms, team, browse):
    url, typed, table = forms["note"]
    client = browse(team)
    Page(client, url).send(**typed)
    Page(client, forms["reply"][0]).send(text="We are looking.")
    Page(client, url).send(**typed)
    assert table.objects.count() == 1


def test_one_page_takes_other_words_and_a_form_that_was_refused(forms, team, browse):
    page = Page(browse(team), forms["reply"][0])
    assert page.send(text="x" * 50_000).status_code == 400
    page.send(text="One.")
    page.send(text="Two.")
    assert [message.text for message in Message.objects.order_by("pk")] == ["One.", "Two."]


def test_two_people_may_say_the_same_and_a_script_needs_no_token(forms, team, browse):
    url, typed, table = forms["note"]
    for client in (browse(team), browse(team)):
        Page(client, url).send(**typed)
        client.post(url, typed)
    assert table.objects.count() == 4


def test_what_was_undone_can_be_done_again_but_not_by_the_old_page(incident, team, browse):
    client, typed = browse(team), {"reason": "other", "note": "Not ours."}
    old = Page(client, f"/incidents/{incident.pk}/dismiss/")
    old.send(**typed)
    Page(client, f"/incidents/{incident.pk}/reopen/").send()
    assert ALREADY in old.send(**typed).text
    assert build.fresh(incident).state == "triaged"
    Page(client, old.url).send(**typed)
    assert build.fresh(incident).state == "dismissed"


def test_a_double_click_shows_the_secret_and_a_later_copy_does_not(forms, team, browse):
    url, typed, _ = forms["key"]
    page = Page(browse(team), url)
    [secret] = {re.search(r"ht_\S{43}", page.send(**typed).text)[0] for _ in range(2)}
    submissions._answers.clear()  # as ten seconds do
    later = page.send(**typed).text
    assert "cannot be shown again" in later
    assert secret not in later + str(list(Submission.objects.values()))


def test_a_reporter_needs_no_session(report):
    client = Client(enforce_csrf_checks=True)
    Page(client, reverse("receipt")).send(receipt=report.receipt)
    story, add = (
        reverse("story", args=[report.pk]),
        reverse("story_action", args=[report.pk, "add"]),
    )
    page = Page(client, story, add)
    for sent in (page, page, Page(client, story, add)):
        sent.send(text="One more thing.")
    assert report.messages.count() == 1
    assert "sessionid" not in client.cookies


def test_an_upload_is_known_by_its_bytes(deployment, team, browse):
    page = Page(browse(team), reverse("upload_new", args=["reports"]))
    for content in (b"text\none\n", b"text\none\n", b"text\ntwo\n"):
        page.send(target=deployment.slug, file=SimpleUploadedFile("a.csv", content))
    assert Upload.objects.count() == len(list(Upload.folder().iterdir())) == 2


def test_a_decision_in_the_queue_is_taken_once(incident, team, browse):
    page = Page(browse(team), reverse("queue") + "?q=", reverse("bulk") + "?q=")
    page.send(incidents=incident.pk, do="dismiss:intended")
    logged = Event.objects.count()
    assert ALREADY in page.send(incidents=incident.pk, do="dismiss:intended").text
    assert Event.objects.count() == logged


def test_old_submissions_are_forgotten(forms, team, browse):
    url, typed, _ = forms["note"]
    Page(browse(team), url).send(**typed)
    submissions.forget_expired()
    [kept] = Submission.objects.all()
    Submission.objects.update(sent_at=kept.sent_at - submissions.KEPT)
    submissions.forget_expired()
    assert not Submission.objects.exists()


def test_every_form_carries_the_token_and_every_action_what_it_showed():
    [folder] = settings.TEMPLATES[0]["DIRS"]
    # The report form has a key of its own, and the page for an outage hands on what it was given.
    excused = {
        "incidents/intake/tell.html",
        "incidents/intake/check.html",
        "core/web/unavailable.html",
    }
    for path in Path(folder).rglob("*.html"):
        text = path.read_text()
        for form in re.findall(r"<form[^>]*method=.post.*?</form>", text, re.DOTALL):
            has_token = "{% csrf_token %}" in form or 'name="_page"' in form
            assert has_token or str(path.relative_to(folder)) in excused, path
            assert "form.shown" in form or "form.button" not in form, path


def test_no_page_escapes_the_middleware_unnoticed():
    def exempt(patterns, prefix=""):
        for item in patterns:
            if isinstance(item, URLResolver):
                yield from exempt(item.url_patterns, prefix + str(item.pattern))
            elif getattr(item.callback, "csrf_exempt", False) and "api/" not in prefix + str(
                item.pattern
            ):
                yield item.name

    # The report form has a key of its own. The others call `submissions.begin` themselves.
    assert set(exempt(get_resolver().url_patterns)) == {"report_form", "story_action", "upload_new"}
