"""The upload page, with the import of reports."""

import csv
import io
from datetime import date, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from core import clock
from core.accounts.services import remove_member
from core.actors import COMMAND
from core.imports import services
from core.imports.importers import Work
from core.jobs import runner
from core.models.imports import Upload
from incidents.models import Report
from tests import build
from tests.core.files.tables.test_workbook import workbook


def file(content, name="tickets.csv"):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


@pytest.fixture
def page(team, browse):
    return browse(team)


def send(page, content):
    sent = page.post("/imports/new/reports/", {"target": "helper", "file": file(content)})
    return sent.url


def press(page, url, button="start", **changes):
    """Submit the preview as a browser would: with what it shows, and these changes."""
    form = page.get(url).context["form"]
    shown = {field.name: field.value() for field in form if field.value() is not None}
    seen = form.preview.sheet if form.preview else ""
    return page.post(url, shown | {"seen": seen, button: ""} | changes)


def finish(page, url):
    runner.drain(["settling"])
    return page.get(url).text


def kept_files():
    return [path.suffix for path in Upload.folder().iterdir()]


def test_columns_with_unknown_names_are_previewed_mapped_and_imported(page):
    url = send(page, "Tickets\n\nNo;Beschwerde;Tag\n7;<b>Es lügt</b>;2024-05-01\n".encode("cp1252"))
    assert "&lt;b&gt;Es lügt" in page.get(url).text
    assert "Say which column holds this" in press(page, url).text
    press(page, url, place_0=1, place_1=0, place_2=2)
    waiting = page.get(url).text
    assert "0 of 1 rows read" in waiting
    assert 'http-equiv="refresh"' in waiting
    assert 'http-equiv="refresh"' not in page.get(url + "?still").text
    assert "1 added, 0 already there, 0 rejected" in finish(page, url)
    report = Report.objects.get()
    assert (report.text, report.external_id) == ("<b>Es lügt</b>", "7")
    assert (report.occurred_on, report.channel) == (date(2024, 5, 1), "imported")
    assert kept_files() == []


def test_dates_that_could_go_either_way_wait_for_the_option(page):
    url = send(page, "text,date\nIt lied,03/04/2024\n")
    asked = press(page, url)
    assert "ambiguous" in asked.context["form"].errors["date_order"][0]
    assert "--date-order" not in asked.text
    press(page, url, date_order="mdy")
    finish(page, url)
    assert Report.objects.get().occurred_on == date(2024, 3, 4)


def test_another_sheet_is_previewed_before_it_is_imported(page):
    url = send(page, workbook(May=[["text", "id"], ["Old", 1]], June=[["id", "text"], [2, "New"]]))
    other = press(page, url, sheet="June")
    assert other.context["form"]["place_0"].value() == 1
    assert Upload.objects.get().state == "draft"
    page.post(url, {"start": "", "sheet": "June", "seen": "June", "place_0": 1})
    finish(page, url)
    assert Report.objects.get().text == "New"


def test_rejected_rows_come_back_whole_as_a_safe_file_for_a_day(page):
    url = send(page, "text,date,note\nFine,,\n=1+1,soon,céleri\n")
    press(page, url)
    assert "Line 3" in finish(page, url)
    saved = page.get(url + "rejected.csv").getvalue()
    assert saved.startswith(b"\xef\xbb\xbf")
    header, row = csv.reader(io.StringIO(saved.decode("utf-8-sig")))
    assert (header[2:], row[2:]) == (["text", "date", "note"], ["'=1+1", "soon", "céleri"])
    assert "'soon' is not a whole date" in row[1]
    services.prune()
    assert kept_files() == [".rejected"]
    with clock.at(clock.now() + timedelta(hours=25)):
        services.prune()
    assert kept_files() == []
    assert page.get(url + "rejected.csv").status_code == 404
    assert "soon" not in str(Upload.objects.values().get())


def test_a_discarded_or_abandoned_file_is_deleted(page):
    page.post(send(page, "text\nOne\n") + "discard/")
    assert kept_files() == []
    url = send(page, "text\nTwo\n")
    with clock.at(clock.now() + timedelta(hours=25)):
        services.prune()
    assert kept_files() == []
    assert "was deleted" in page.get(url).text


@pytest.mark.parametrize(
    ("content", "cause"), [(b"%PDF-1.7", "binary"), (b"PK\x03\x04oops", "damaged"), ("\n", "empty")]
)
def test_a_file_that_is_no_table_is_explained_and_cannot_start(page, content, cause):
    assert cause in press(page, send(page, content)).text
    assert Upload.objects.get().state == "draft"


def test_a_file_may_be_larger_than_an_attachment_but_not_than_the_limit(page, settings):
    settings.MAX_FILE_BYTES, settings.MAX_IMPORT_BYTES = 50_000, 2**19
    content = "text\n" + "It lied again.\n" * 20_000
    send(page, content)
    assert Upload.objects.get().path.read_text() == content
    refused = page.post("/imports/new/reports/", {"target": "helper", "file": file(content * 2)})
    assert (refused.status_code, "limit of 0.5 MB" in refused.text) == (413, True)


def test_sending_needs_the_csrf_token(team):
    client = Client(enforce_csrf_checks=True)
    client.force_login(team.user)
    sent = client.post("/imports/new/reports/", {"target": "helper", "file": file("text\nA\n")})
    assert sent.status_code == 403


def test_a_team_cannot_import_into_anothers_deployment(page):
    build.deployment("rival", "Rival", "rival/tuned")
    page.post("/imports/new/reports/", {"target": "rival", "file": file("text\nA\n")})
    assert not Upload.objects.exists()


def test_someone_who_left_the_team_meanwhile_imports_nothing(deployment, browse):
    triager = build.member(deployment.deployer, "triager")
    page = browse(triager)
    press(page, url := send(page, "text\nOne\n"))
    remove_member(actor=COMMAND, membership=triager.user.memberships.get())
    runner.drain(["settling"])
    assert (Upload.objects.get().state, Report.objects.count(), kept_files()) == ("failed", 0, [])
    assert page.get(url).status_code == 404


def test_progress_is_stored_while_rows_are_read(page, team):
    send(page, "text\nOne\n")
    items = Work(team, Upload.objects.get()).track(range(500), 500)
    assert [next(items) for _ in range(250)][-1] == 249
    assert Upload.objects.values_list("rows_read", "rows").get() == (200, 500)


def test_a_key_imports_through_the_api(deployment, api):
    client = api(key=build.key(deployment.deployer, "intake"))

    def post(**more):
        sent = file("text,date\nIt lied,03/04/2024\n,\t2024-01-01\n")
        body = {"importer": "reports", "target": "helper", "file": sent}
        return client.post("/api/v1/imports/", body | more, format="multipart")

    assert "ambiguous" in post().json()["date_order"][0]
    assert kept_files() == []
    url = f"/api/v1/imports/{post(date_order='dmy').json()['id']}/"
    runner.drain(["settling"])
    assert client.get(url).json()["summary"].startswith("1 added, 0 already there, 1 rejected")
    assert b"2024-01-01" in client.get(url + "rejected/").getvalue()
