"""What is sent is what was previewed, once, and a device that has forgotten shows none of it."""

import re
from html import unescape

import pytest
from django.test import Client

from core.actors import reporter
from incidents.fields import FIELDS, Audience
from incidents.intake.forms import ReportForm
from incidents.models import Message, Report
from incidents.reporters import services as reporters
from tests import build
from tests.reporting import photo, send

TEXT = "It mocked Bramble Street and my Golden Lotus."


def carried(page, **more):
    """What a browser would send from this page, unseen."""
    found = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text)
    return {name: unescape(value) for name, value in found} | more


def checked(client, **fields):
    """The second screen's form, ready to send."""
    first = carried(client.get("/report/"), text=TEXT, product="Helper", step="check")
    return carried(client.post("/report/", first | fields), step="send")


def card(page, name):
    return unescape(re.search(f'data-preview="{name}".*?</section>', page.text, re.DOTALL)[0])


def test_the_preview_shows_each_declared_field_to_its_own_audience(site, client):
    typed = {name: f"My {name}, 07700 900123" for name in ("text", "summary", "wish", "transcript")}
    typed |= {"product": "A bot at Lotus", "version": "3 ana@example.org"}
    chosen = {"occurred_on": "2024-03-04", "domain": 1, "severity": 4}
    chosen |= {"affected": ReportForm.base_fields["affected"].choices[0][0]}
    chosen |= {"reach": ReportForm.base_fields["reach"].choices[0][0]}
    page = send(client, "check", **typed, **chosen, hide="Lotus", email="kim@example.org")
    company, others = card(page, "company"), card(page, "others")
    for name in chosen:
        assert str(ReportForm.base_fields[name].label) in others
    masked = {name: f"My {name}, [phone]" for name in typed}
    for name, words in (masked | {"product": "A bot at [hidden]", "version": "3 [email]"}).items():
        is_shared = FIELDS[name].audience is Audience.READERS
        assert (words in company, words in others) == (True, is_shared), name
    assert not re.search("Lotus|900123|@example", company + others)


@pytest.mark.parametrize("hide", ["Bramble\nGolden Lotus", "bramble, “golden lotus”"])
def test_a_phrase_typed_just_before_sending_is_previewed_first(deployment, client, hide):
    page = client.post("/report/", checked(client) | {"hide": hide})
    assert (page.context["is_stale"], Report.objects.exists()) == (True, False)
    client.post("/report/", carried(page, hide=hide, step="send"))
    build.finish_masking()
    masked = Report.objects.get().masked.text
    assert masked == "It mocked [hidden] Street and my [hidden]."
    assert masked in card(page, "company")


def test_a_phrase_that_masks_nothing_is_named(deployment, client):
    page = send(client, "check", text=TEXT, hide="Brambel\nlotus")
    assert re.findall("did not find “(.*)”", page.text) == ["Brambel"]


def test_where_is_not_sent_unseen_when_the_product_is_unticked(deployment, client):
    page = client.post("/report/", checked(client) | {"place": "unlisted"})
    assert page.context["is_stale"]
    picked = checked(client, product="helpr") | {"place": f"deployment:{deployment.pk}"}
    assert client.post("/report/", picked).context["receipt"]


def test_withholding_files_is_said_before_sending(deployment, client):
    for fields in {"hide": "dose"}, {"text": "Mail kim@example.org", "email": "kim@example.org"}:
        assert "none of your files" in card(send(client, "check", **fields), "company")
    assert "none of your files" not in card(send(client, "check"), "company")


def test_going_back_to_change_a_choice_files_no_second_report_and_says_so(deployment, client):
    form = checked(client)
    first, again = (client.post("/report/", form) for _ in range(2))
    assert "already sent" not in again.text
    for change in {"hide": "Bramble"}, {"files": photo()}:
        page = client.post("/report/", form | change)
        assert (page.context["receipt"], "already sent" in page.text) == (
            first.context["receipt"],
            True,
        )
    assert Report.objects.count() == 1


def test_a_reload_does_not_file_an_erased_report_again(site):
    form = checked(Client())
    Client().post("/report/", form)
    build.deployment()  # which the same words now name
    reporters.erase_report(actor=reporter(Report.objects.get().pk))
    for change in {}, {"share_with_researchers": "on"}:
        page = Client().post("/report/", form | change, follow=True)
        assert ("Nothing was sent" in page.text, "Bramble" in page.text) == (True, False)
    assert Report.objects.count() == 1


@pytest.mark.parametrize("way", ["leave", "erase"])
def test_no_form_in_the_history_brings_back_what_a_device_forgot(deployment, client, way):
    form = checked(client)
    receipt = client.post("/report/", form).context["receipt"]
    story = f"/receipt/{Report.objects.get().pk}/"
    client.post("/receipt/leave/" if way == "leave" else f"{story}erase/", {"sure": "on"})
    history = [("/report/", form | {"step": step}) for step in ("send", "check", "tell")]
    for url, data in [*history, (f"{story}add/", {"text": TEXT})]:
        assert not re.search(f"{receipt}|Bramble", client.post(url, data, follow=True).text)
    assert client.post("/report/", checked(client)).context["receipt"] != receipt


@pytest.mark.parametrize("cookie", ["receipts", "csrftoken"])
def test_a_message_outlasts_the_cookie_and_is_sent_once(deployment, cookie):
    client = Client(enforce_csrf_checks=True)
    other, receipt = (send(client).context["receipt"] for _ in range(2))
    story = f"/receipt/{Report.objects.latest('pk').pk}/"
    form = carried(client.get(story))
    form = {name: form[name] for name in ("csrfmiddlewaretoken", "_page")} | {"text": TEXT}
    del client.cookies[cookie]
    page = client.post(f"{story}add/", form)
    form = carried(page, text=TEXT)
    wrong = client.post(f"{story}add/", form | {"receipt": other})
    assert (TEXT in page.text, TEXT in wrong.text, Message.objects.exists()) == (True, True, False)
    for _ in range(2):
        assert client.post(f"{story}add/", form | {"receipt": receipt}).url == story
    assert Message.objects.get().text == TEXT


def test_another_action_says_that_nothing_was_done_once_the_cookie_has_gone(deployment, client):
    report = build.report(deployment)
    page = client.post(f"/receipt/{report.pk}/erase/", {"sure": "on"}, follow=True)
    assert ("Nothing was changed" in page.text, build.fresh(report).erased_at) == (True, None)


@pytest.mark.parametrize(("language", "words"), [("en", "more names"), ("es", "más nombres")])
def test_the_preview_says_that_more_names_are_masked_after_sending(deployment, language, words):
    client = Client(headers={"Accept-Language": language})
    assert words in client.post("/report/", checked(client) | {"step": "check"}).text
