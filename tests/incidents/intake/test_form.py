"""The form, as a browser with no JavaScript uses it."""

import io
import uuid

import pikepdf
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from PIL import Image

from incidents.models import Attachment, Report
from incidents.publishing import services as publishing
from incidents.routing import services as routing
from tests import build
from tests.reporting import TEXT, photo, send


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
    assert send(client, "check").context["preview"].report.masked.text.endswith("[phone].")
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


def test_this_happened_to_me_too_starts_a_report_on_that_incident(deployment, client, team):
    incident = build.incident(build.report(deployment, "It crashes on opening"))
    publishing.publish(actor=team, incident=incident, title="Crashes", summary="It crashes.")
    assert "Crashes" not in send(client, "check").text
    assert "Crashes" in send(client, "check", text="It crashed again").text
    initial = client.get(f"/report/?incident={incident.pk}").context["form"].initial
    send(client, text="Same here", product=initial["product"], me_too=initial["me_too"])
    build.group()
    assert build.fresh(incident).report_count == 2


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
    build.finish_masking()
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
