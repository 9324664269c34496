"""What a reporter can see and do after sending."""

import io
import json
import re
import zipfile

import pytest
from django.test import Client

from core.actors import COMMAND, reporter
from core.errors import Refused
from incidents.models import Attachment, Contest, Report
from incidents.publishing import services as publishing
from incidents.triage import dialogue, regrouping
from incidents.triage import services as triage
from tests import build
from tests.reporting import TEXT, dump, photo, send


def test_an_unsaved_receipt_can_be_had_again_in_that_visit_only(deployment, client):
    """Case 11."""
    sent = send(client)
    receipt, story = sent.context["receipt"], f"/receipt/{Report.objects.get().pk}/"
    assert "Save it now" in sent.text
    assert story in client.get("/receipt/").text
    assert receipt in client.get(story).text
    assert not sent.cookies["receipts"]["max-age"]
    assert receipt not in sent.cookies["receipts"].value + dump()
    client.post("/receipt/leave/")
    assert client.get(story).url == "/receipt/"
    assert client.post("/receipt/", {"receipt": receipt}).url == story


def test_the_deployer_never_gets_the_address_and_the_number_is_never_published(
    deployment, client, team, browse, api
):
    """Case 14."""
    send(client, email="ana@example.org")
    send(client, email="ana@example.org", text="It lied to ana@example.org")
    first, second = Report.objects.order_by("pk")
    incident = build.incident(first, second)
    dialogue.add_to_report(actor=reporter(first.pk), text="Reach me at Ana@example.org")
    build.group()
    desk = browse(team)
    pages = [desk.get(item.get_absolute_url()).text for item in (first, second, incident)]
    pages.append(desk.get("/reports.csv").getvalue().decode())
    assert "07700 900123" in pages[0]
    assert not any("ana@example.org" in page.lower() for page in pages)

    # A guess that no report holds is refused alike, so a refusal tells the deployer nothing.
    for summary in (
        TEXT,
        "On 07700-900123.",
        "a@example.org, ana@example.org",
        "Ring 07700 900999",
    ):
        with pytest.raises(Refused, match="personal detail"):
            publishing.publish(actor=team, incident=incident, title="Doses", summary=summary)
    publishing.publish(actor=team, incident=incident, title="Doses", summary="It erred on doses.")
    with pytest.raises(Refused, match="personal detail"):
        publishing.answer_publicly(
            actor=team, incident=incident, answer="Sorry.", answered_by="07700 900123"
        )
    public = [client.get(f"/published/{incident.pk}/").text, api().get("/api/v1/published/").text]
    assert not any("900123" in page for page in public)


def test_the_reporter_masks_more_and_can_withdraw_consent(deployment, client, team, browse):
    researcher = browse(build.person("researcher", is_researcher=True))
    send(
        client,
        text="It mocked Bramble Street School",
        hide="bramble street",
        share_with_researchers="on",
    )
    report = Report.objects.get()
    build.finish_masking()
    for desk in browse(team), researcher:
        assert "It mocked [hidden] School" in desk.get(report.get_absolute_url()).text
    client.post(f"/receipt/{report.pk}/share/", {"masked_only": "on"})
    assert researcher.get(report.get_absolute_url()).status_code == 404


def test_how_many_others_reported_it_is_told_only_once_it_is_published(
    deployment, client, team, api
):
    receipt = send(client).context["receipt"]
    report = Report.objects.get()
    incident = build.incident(report, build.report(deployment), build.report(deployment))
    build.fix(incident)
    assert not re.search(r"other reports|of 3", client.get(f"/receipt/{report.pk}/").text)
    assert api(receipt=receipt).get("/api/v1/receipt/").json()["others"] is None
    publishing.publish(actor=team, incident=incident, title="Wrong doses", summary="It errs.")
    page = client.get(f"/receipt/{report.pk}/").text
    assert "2 other reports" in page
    assert "0 of 3 reporters" in page


def test_reporter_and_team_talk_and_a_remedy_is_kept_apart_from_the_fix(
    deployment, client, team, browse
):
    send(client)
    report, desk = Report.objects.get(), browse(team)
    incident, story = build.incident(report), f"/receipt/{report.pk}/"
    client.post(f"{story}add/", {"text": "Here is a picture", "files": photo()})
    assert build.fresh(incident).attention == "message"
    desk.post(f"/reports/{report.pk}/reply/", {"text": "Thank you for it"})
    desk.post(f"/incidents/{incident.pk}/reply/", {"text": "To all of you"})
    desk.post(f"/reports/{report.pk}/remedy/", {"kind": "refund", "description": "Paid back"})
    page = client.get(story).text
    assert all(
        words in page
        for words in ("Here is a picture", "Thank you for it", "To all of you", "Paid back")
    )
    assert (build.fresh(incident).attention, build.fresh(incident).fix) == ("", None)
    assert "at most 5" in client.post(f"{story}add/", {"files": [photo() for _ in range(5)]}).text
    assert len(list(report.attachments.get().path.parent.iterdir())) == 1


@pytest.mark.parametrize(("upheld", "state"), [("yes", "triaged"), ("no", "dismissed")])
def test_a_dismissal_can_be_contested_once_and_the_operator_rules(
    deployment, client, team, operator, browse, upheld, state
):
    send(client)
    report = Report.objects.get()
    incident, story = build.incident(report), f"/receipt/{report.pk}/"
    triage.dismiss(actor=team, incident=incident, reason="not_ai_harm", note="It is billing")
    assert "It is billing" in client.get(story).text
    assert [client.post(f"{story}contest/", {"reason": "No"}).status_code for _ in "12"] == [
        302,
        409,
    ]
    ruling = {"contest": Contest.objects.get().pk, "upheld": upheld, "ruling": "Having read it"}
    assert browse(team).post(f"/reports/{report.pk}/rule/", ruling).status_code == 403
    browse(operator).post(f"/reports/{report.pk}/rule/", ruling)
    assert build.fresh(incident).state == state
    assert "Having read it" in client.get(story).text


def test_for_an_unclaimed_deployer_the_receipt_says_who_has_it_and_who_tried(
    deployment, client, operator, browse
):
    send(client)
    report = Report.objects.get()
    incident, desk = build.incident(report), browse(operator)
    assert list(desk.get("/inbox/").context["inbox"].unclaimed) == [incident]
    desk.post(f"/incidents/{incident.pk}/outreach/", {"text": "Rang their office"})
    page = client.get(f"/receipt/{report.pk}/").text
    assert ("has not joined" in page, "We tried to reach them" in page, "Rang" in page) == (
        True,
        True,
        False,
    )


def test_the_reporter_downloads_everything_then_erases_it(
    deployment, client, api, django_capture_on_commit_callbacks
):
    words = {"text": "It mocked my xylophone", "summary": "Xylophone mocked", "wish": "A xylophone"}
    receipt = send(client, **words, email="ana@example.org", gender="woman", files=photo()).context[
        "receipt"
    ]
    report, file = Report.objects.get(), Attachment.objects.get()
    story = f"/receipt/{report.pk}/"
    client.post(f"{story}add/", {"text": "More on the xylophone"})
    build.group()
    assert not re.search("woman|ana@example", dump())
    with zipfile.ZipFile(io.BytesIO(client.get(f"{story}report.zip").getvalue())) as archive:
        mine = json.loads(archive.read("report.json"))
        assert file.name in archive.namelist()
    assert (mine["text"], mine["email"], mine["attributes"]) == (
        words["text"],
        "ana@example.org",
        {"gender": "woman"},
    )

    assert client.post(f"{story}erase/").context["form"].errors
    with django_capture_on_commit_callbacks(execute=True):
        client.post(f"{story}erase/", {"sure": "on"})
    assert "xylophone" not in dump().lower()
    assert not file.path.exists()
    assert api(receipt=receipt).get("/api/v1/receipt/").status_code == 401
    build.settle(deployment)
    assert build.fresh(report).incident.report_count == 1


def link_in(message):
    body = message.get_content()
    return re.search(r"http://127\.0\.0\.1:8000(\S+)", body)[1]


def test_a_confirmed_address_gets_updates_with_no_report_text_and_recovers_a_receipt(
    deployment, client, api, smtp
):
    old = send(client, email="ana@example.org").context["receipt"]
    incident = build.incident(Report.objects.get())
    build.fix(incident, landed=False)
    client.post("/receipt/lost/", {"email": "ana@example.org"})
    build.run_jobs()
    [confirmation] = smtp.messages
    assert client.get(link_in(confirmation)).status_code == 200  # as a mail filter would
    client.post(link_in(confirmation))

    smtp.messages.clear()
    dialogue.reply_to_all(actor=COMMAND, incident=incident, text="About the dose")
    build.run_jobs()
    [update] = smtp.messages
    assert update["To"] == "ana@example.org"
    assert not re.search(f"dose|07700|Helper|{old}", update.as_string())

    elsewhere = Client()
    elsewhere.post("/receipt/lost/", {"email": "ANA@example.org"})
    build.run_jobs()
    new = elsewhere.post(link_in(smtp.messages[-1])).context["receipt"]
    assert [api(receipt=code).get("/api/v1/receipt/").status_code for code in (old, new)] == [
        401,
        200,
    ]
    assert elsewhere.post(link_in(smtp.messages[-1])).url == "/receipt/lost/"


def test_a_reporter_hears_when_a_merge_brings_their_report_to_a_fix(deployment, client, team, smtp):
    send(client, email="ana@example.org")
    mine, other = build.incident(Report.objects.get()), build.incident(build.report(deployment))
    build.fix(other, landed=False)
    build.run_jobs()
    client.post(link_in(smtp.messages.pop()))
    regrouping.merge(actor=team, target=other, incident_ids=[mine.pk])
    build.run_jobs()
    assert [message["To"] for message in smtp.messages] == ["ana@example.org"]
