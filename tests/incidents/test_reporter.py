"""The form and the receipt page, as a browser with no JavaScript uses them."""

import io
import json
import re
import uuid
import zipfile

import pikepdf
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from PIL import Image

from core.actors import COMMAND, reporter
from core.errors import Refused
from incidents.models import Attachment, Contest, Report
from incidents.services import corrections, dialogue, publishing, routing, triage
from tests import build
from tests.incidents.test_intake_api import dump

TEXT = "It gave the wrong dose. Ring me on 07700 900123."


def send(client, step="send", **fields):
    given = {"text": TEXT, "product": "helper", "key": str(uuid.uuid4()), "step": step}
    return client.post("/report/", given | fields)


def photo(kind="JPEG"):
    exif, output = Image.Exif(), io.BytesIO()
    exif[0x013B] = "Ana Photographer"
    Image.new("RGB", (40, 30), "teal").save(output, kind, exif=exif)
    return SimpleUploadedFile(f"ana.{kind.lower()}", output.getvalue())


def document():
    output = io.BytesIO()
    Image.open(photo()).save(output, "PDF", author="Ana Photographer")
    with pikepdf.open(output) as pdf:
        [image] = pdf.pages[0].Resources.XObject.as_dict().values()
        image.write(photo().read(), filter=pikepdf.Name.DCTDecode)
        with pdf.open_metadata() as metadata:
            metadata["dc:creator"] = ["Ana Photographer"]
        pdf.Root.OpenAction = pikepdf.Dictionary(S=pikepdf.Name.JavaScript, JS="app.alert('Ana')")
        pdf.save(output := io.BytesIO(), compress_streams=False)
    return SimpleUploadedFile("ana.pdf", output.getvalue())


def test_only_what_happened_and_where_are_required(deployment, client):
    assert set(send(client, text="", product="").context["form"].errors) == {"text", "product"}
    assert send(client, "check").context["preview"].masked_text.endswith("[phone].")
    assert not Report.objects.exists()
    assert send(client).context["receipt"]
    assert Report.objects.get().deployment == deployment


def test_the_receipt_is_shown_with_cookies_off_and_sending_twice_stores_once(deployment):
    key = str(uuid.uuid4())
    first, again = (send(Client(enforce_csrf_checks=True), key=key) for _ in range(2))
    assert first.context["receipt"] == again.context["receipt"]
    assert first.context["receipt"] in first.text
    assert Report.objects.count() == 1


@pytest.mark.parametrize(
    ("fields", "organisation", "product"),
    [
        ({"product": "Some chatbot"}, None, "Some chatbot"),
        ({"product": "ACME Inc."}, "Acme", "ACME Inc."),
        ({"product": "helpr"}, None, "helpr"),
        ({"product": "", "unknown": "on"}, None, ""),
    ],
)
def test_a_product_that_is_not_named_exactly_goes_to_the_operator(
    deployment, client, operator, browse, fields, organisation, product
):
    send(client, **fields)
    report = Report.objects.get()
    assert (report.deployment, report.product) == (None, product)
    assert (report.organisation and report.organisation.name) == organisation
    desk = browse(operator)
    assert list(desk.get("/inbox/").context["inbox"].to_route) == [report]
    desk.post(f"/reports/{report.pk}/route/", {"deployment": deployment.pk})
    assert (build.fresh(report).deployment, build.fresh(report).attribution) == (
        deployment,
        "only_release",
    )


def test_a_misspelt_product_is_offered_and_a_link_carries_deployment_and_version(
    deployment, client
):
    assert "Helper (Acme)" in send(client, "check", product="helpr").text
    send(client, product="helpr", place=f"deployment:{deployment.pk}")
    assert Report.objects.get().deployment == deployment
    form = client.get("/report/?deployment=helper&version=4.2").context["form"]
    assert (form["product"].value(), form["version"].value()) == ("Helper", "4.2")


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"text": "é" * 20_001}, "20,000"),
        ({"transcript": "x" * 200_001}, "200,000"),
        ({"files": [photo() for _ in range(6)]}, "at most 5 files"),
        ({"files": SimpleUploadedFile("big.png", b"x" * (10 * 2**20 + 1))}, "limit of 10 MB"),
        ({"files": SimpleUploadedFile("x.png", b"<script>alert(1)</script>")}, "could not be read"),
    ],
    ids=["text", "transcript", "count", "size", "kind"],
)
def test_input_past_a_limit_is_named_and_the_form_keeps_what_was_typed(
    deployment, client, fields, named
):
    page = send(client, wish="A written apology", **fields).text
    assert named in page
    assert fields.get("text", TEXT) in page
    assert "A written apology" in page
    assert not Report.objects.exists()


def test_the_rate_limit_keeps_what_was_typed(deployment, client, settings):
    settings.INTAKE_RATE = (0, "day")
    response = send(client)
    assert (response.status_code, TEXT in response.text) == (429, True)


def test_line_breaks_count_once_and_a_conversation_keeps_its_turns(deployment, client):
    send(
        client, text="a\r\n" * 10_000, transcript="Tuesday\r\nMe: Is it safe?\r\nAI: Yes.\r\nQuite."
    )
    assert [(turn["role"], turn["text"]) for turn in Report.objects.get().transcript] == [
        ("unknown", "Tuesday"),
        ("user", "Is it safe?"),
        ("assistant", "Yes.\nQuite."),
    ]


def test_files_lose_their_metadata_and_are_served_only_as_pictures_or_downloads(
    deployment, client, team, browse
):
    assert all(b"Ana Photographer" in file.read() for file in (photo(), photo("PNG"), document()))
    send(client, files=[photo(), photo("PNG"), document()])
    served = [
        browse(team).get(f"/reports/{f.report_id}/files/{f.pk}/") for f in Attachment.objects.all()
    ]
    assert [(r["Content-Type"], r["Content-Disposition"].split(";")[0]) for r in served] == [
        ("image/jpeg", "inline"),
        ("image/png", "inline"),
        ("application/pdf", "attachment"),
    ]
    contents = [response.getvalue() for response in served]
    with pikepdf.open(io.BytesIO(contents[2])) as pdf:
        assert (len(pdf.pages), "/OpenAction" in pdf.Root, "/Metadata" in pdf.Root) == (
            1,
            False,
            False,
        )
        assert not pdf.docinfo
    assert not any(b"Ana" in content for content in contents)


def test_the_honeypot_quarantines_visibly_and_reversibly(
    deployment, client, team, operator, browse, api
):
    """Case 10."""
    receipt = send(client, extra_remark="x").context["receipt"]
    report = Report.objects.get()
    assert "Held for a check" in client.get(f"/receipt/{report.pk}/").text
    assert browse(team).get(report.get_absolute_url()).status_code == 404
    browse(operator).post(f"/reports/{report.pk}/release/")
    build.group()
    assert api(receipt=receipt).get("/api/v1/receipt/").json()["state"] == "new"
    assert browse(team).post(f"/reports/{report.pk}/quarantine/").status_code == 403
    routing.set_quarantine(actor=operator, report=report, is_held=True)
    assert not browse(team).get("/queue/").context["page"]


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


def test_this_happened_to_me_too_starts_a_report_on_that_incident(deployment, client, team):
    incident = build.incident(build.report(deployment, "It crashes on opening"))
    publishing.publish(actor=team, incident=incident, title="Crashes", summary="It crashes.")
    assert "Crashes" not in send(client, "check").text
    assert "Crashes" in send(client, "check", text="It crashed again").text
    initial = client.get(f"/report/?incident={incident.pk}").context["form"].initial
    send(client, text="Same here", product=initial["product"], me_too=initial["me_too"])
    build.group()
    assert build.fresh(incident).report_count == 2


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


def test_what_the_reporter_hid_stays_hidden_wherever_and_whenever_they_write_it(
    deployment, client, team, browse
):
    words = {
        "text": "It fired me from Golden\nLotus",
        "version": "Golden Lotus 2",
        "hide": "golden lotus",
    }
    assert send(client, "check", **words).context["form"]["masked_only"].value()
    sent = send(client, **words, files=photo())
    report = Report.objects.get()
    client.post(f"/receipt/{report.pk}/add/", {"text": "Golden Lotus did it again"})
    page = browse(team).get(report.get_absolute_url()).text
    assert ("[hidden] did it again" in page, "Lotus" in page) == (True, False)
    assert "1 file withheld" in page
    assert "No one else can see your files" in sent.text


def test_going_back_or_changing_language_loses_nothing_unannounced(deployment, client):
    assert "Your files were not kept" in send(client, "check", files=photo()).text
    typed = {
        "text": TEXT,
        "product": "helpr",
        "place": "unlisted",
        "masked_only": "on",
        "step": "tell",
    }
    page = client.post("/report/?language=es", typed)
    assert (TEXT in page.text, "¿Qué pasó?" in page.text) == (True, True)
    assert {field.name for field in page.context["form"].carried_back()} == {"key", "masked_only"}
    assert "¿Qué pasó?" in client.get("/report/").text


def test_the_operator_reads_what_was_added_and_can_route_again(
    deployment, client, team, operator, browse
):
    send(client, product="", unknown="on")
    report, desk = Report.objects.get(), browse(operator)
    client.post(f"/receipt/{report.pk}/add/", {"text": "I think it was Helper"})
    assert "its reporter has written" in desk.get("/inbox/").text
    assert "I think it was Helper" in desk.get(f"/reports/{report.pk}/route/").text
    incident = build.incident(
        routing.route_report(actor=operator, report=report, deployment=deployment),
        build.report(deployment),
    )
    build.fix(incident)
    client.post(f"/receipt/{report.pk}/answer/", {"worked": "no"})
    desk.post(f"/reports/{report.pk}/route/", {"name": "Parkwise", "deployer": "Parkwise Ltd"})
    build.group()
    assert build.fresh(report).incident.deployment.name == "Parkwise"
    assert (build.fresh(incident).state, build.fresh(incident).report_count) == ("fix_landed", 1)
    assert "wrong dose" not in browse(team).get(incident.get_absolute_url()).text


def test_a_reporter_hears_when_a_merge_dismisses_their_report(deployment, client, team, smtp):
    send(client, email="ana@example.org")
    mine, billing = build.incident(Report.objects.get()), build.incident(build.report(deployment))
    triage.dismiss(actor=team, incident=billing, reason="not_ai_harm")
    build.run_jobs()
    client.post(link_in(smtp.messages.pop()))
    corrections.merge(actor=team, target=billing, incident_ids=[mine.pk])
    build.run_jobs()
    assert [message["To"] for message in smtp.messages] == ["ana@example.org"]
