"""Each catalogue's files, in other editions and as people save them."""

import io
import json
import tarfile
import zipfile
from datetime import date
from itertools import permutations

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import Refused
from core.files.tables import TableError
from core.imports.importers import merely_named
from core.jobs import queue
from core.models import Event, Organisation
from core.models.imports import Upload
from core.organisations.merging import merge
from incidents.catalogue import files, matching
from incidents.models.catalogue import CatalogueEntry
from tests import build
from tests.core.files.tables.test_workbook import workbook
from tests.core.imports.test_uploads import press
from tests.incidents.catalogue.samples import (
    AIAAIC,
    AIID,
    DUPLICATES,
    MIT,
    PAGE,
    avid,
    avid_file,
    entry,
    saved,
)

SNAPSHOT = {
    "snapshot/incidents.csv": saved(AIID),
    "snapshot/classifications_MIT.csv": saved(MIT),
    "snapshot/duplicates.csv": saved(DUPLICATES),
    "snapshot/classifications_GMF.csv": "Namespace,Incident ID,Known AI Goal\nGMF,1,Chatbot\n",
    "snapshot/classifications_CSETv0.csv": "",
    "snapshot/reports.csv": "incident_id,title\n77,A news story\n",
    "snapshot/dump/incidents.bson": "\0\1\2",
}


def zipped(contents):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in contents.items():
            archive.writestr(name, text)
    return file.getvalue()


def tarred(contents):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:bz2") as archive:
        for name, text in contents.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return file.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("catalogue") / "file"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [(item.source_id, item.fields, item.problem) for item in files.items(path)]

    return read


@pytest.mark.slow
def test_the_public_files_import_in_full_with_each_rejected_row_explained(take, public_data):
    assert take(public_data / "aiid") == "1367 added, 0 updated, 0 unchanged, 0 rejected"
    assert CatalogueEntry.objects.exclude(domain=None).count() == 1242
    assert take(public_data / "aiaaic/incidents.csv").startswith("2138 added, 0 updated")
    assert take.said.count("Rejected") == 2
    assert "AIAAIC2094 repeats" in take.said
    assert "no title or headline" in take.said
    assert entry("AIAAIC2094").year == 2025  # its repeat has none
    assert take(public_data / "avid") == "5 added, 0 updated, 0 unchanged, 0 rejected"
    [openai] = Organisation.objects.filter(name__iregex="^open ?ai$")
    assert len(set(openai.catalogued_as_developer.values_list("source"))) == 3


def test_an_entry_keeps_its_source_and_importing_again_only_updates(take):
    assert take(saved(AIID)) == "3 added, 0 updated, 0 unchanged, 0 rejected"
    first = entry("1")
    assert (first.link, first.licence) == ("https://incidentdatabase.ai/cite/1/", "CC BY-SA 4.0")
    assert "AI Incident Database" in first.credit
    events = Event.objects.count()
    assert take(saved(AIID)) == "0 added, 0 updated, 3 unchanged, 0 rejected"
    assert Event.objects.count() == events
    assert take("incident_id,title,deployer\n1,New,heron\n1,Repeat,\nx,No id,\n") == (
        "0 added, 1 updated, 0 unchanged, 2 rejected"
    )
    changed = entry("1")
    assert (changed.title, changed.deployers.get().name) == ("New", "Heron")
    assert changed.description == first.description  # this edition has no such column


def test_spellings_resolve_to_one_organisation_and_placeholders_to_none(take):
    take(saved(AIID))
    take(saved(AIAAIC))
    assert set(Organisation.objects.values_list("name", flat=True)) == {
        "Tern Air",
        "FableLabs",
        "Café Wren",
        "Moonmoth",
        "Ministry of Exams",
        "Gantry",
        "Gradewell",
    }
    ours = entry("AIAAIC0002")
    assert list(ours.developers.all()) == list(entry("1").developers.all())
    assert (ours.year, ours.occurred_on, ours.sector) == (2023, None, "infrastructure")
    assert ours.harms == ["Accuracy/reliability", "Financial loss", "Trust loss"]
    assert (ours.link, entry("AIAAIC001").sector) == (PAGE, "education")


@pytest.mark.parametrize("order", list(permutations([AIID, MIT, DUPLICATES])))
def test_the_snapshots_files_give_one_result_in_any_order(take, order):
    added = [take(saved(rows)).split()[0] for rows in order]
    matching.match()
    assert sorted(added) == ["0", "0", "3"]
    assert (entry("1").domain, entry("2").domain, entry("3").domain) == (3, 7, None)
    assert entry("3").duplicate_of == entry("2")


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_snapshot_imports_as_an_archive_within_the_unpacked_limit(take, settings, pack):
    assert take(pack(SNAPSHOT)) == "3 added, 0 updated, 0 unchanged, 0 rejected"
    assert "Passed over snapshot/classifications_GMF.csv" in take.said
    assert entry("1").domain == 3
    assert take(pack(SNAPSHOT)) == "0 added, 0 updated, 3 unchanged, 0 rejected"
    settings.MAX_IMPORT_BYTES = 50_000
    with pytest.raises(CommandError, match=r"once unpacked.*limit is 50,000 bytes"):
        take(pack({"incidents.csv": "a" * 60_000}))
    with pytest.raises(CommandError, match="files that are not read"):
        take(pack({"dump.bson": "a" * 300_000}))
    with pytest.raises(CommandError, match="damaged"):
        take(pack(SNAPSHOT)[:150])


def test_a_newer_edition_with_moved_and_renamed_columns_reads_the_same(read):
    top = [
        "AIAAIC ID#",
        "Incident headline",
        "Occurred",
        "Deployer",
        "Developer",
        "Ethical issue (taxonomy)",
        "Impacted area",
        "",
        "External harm (taxonomy)",
        "",
        "Description/links",
        "",
    ]
    below = [*[""] * 6, "Jurisdiction", "Sector", "Individual", "Societal", "", ""]
    rows = [[*row[:3], *row[4:7], "UK", row[3], *row[7:], ""] for row in AIAAIC[3:]]
    assert read(saved([["Incidents"], top, below, *rows])) == read(saved(AIAAIC))


def test_columns_are_known_by_other_names_and_beside_a_databases_own_id(read):
    top = ["Ref", "Incident", "Year", "Industry", "Deployed by", "Developed by", "Risks(s)"]
    assert read(saved([top + AIAAIC[1][7:], *AIAAIC[2:]])) == read(saved(AIAAIC))
    assert read(saved([["_id", "id", *AIID[0][2:]], *AIID[1:]])) == read(saved(AIID))


def test_a_usual_column_that_is_not_found_is_named(take):
    assert take(saved([[*AIID[0][:3], "Who", *AIID[0][4:]], *AIID[1:]])).startswith("3 added")
    assert "No column was found for: deployers." in take.said


def test_an_ambiguous_date_in_an_avid_report_is_settled_by_the_option(take):
    report = json.dumps([avid("AVID-1") | {"reported_date": "03/04/2025"}, avid()])
    assert take(report).endswith("1 rejected") and "--date-order" in take.said
    take(report, "--date-order", "dmy")
    assert entry("AVID-1").occurred_on == date(2025, 4, 3)


def test_the_sheet_of_incidents_is_read_even_beside_a_fuller_one(read):
    other = [[*AIAAIC[1], "System name(s)"], ["AIAAIC9", "Not an incident"]]
    rows = [*AIAAIC[:4], [*AIAAIC[4][:2], 2020, *AIAAIC[4][3:]]]
    book = workbook(About=[["Read me"]], Systems=other, Incidents=rows)
    assert read(book) == read(saved(AIAAIC))


@settings(max_examples=25)
@given(
    rows=st.sampled_from([AIID, MIT, DUPLICATES, AIAAIC]),
    shuffle=st.randoms(use_true_random=False),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    case=st.sampled_from([str, str.upper, str.lower]),
    above=st.sampled_from(["", "Exported on Monday\n\n"]),
)
def test_any_order_of_columns_and_way_of_saving_reads_the_same(
    read, rows, shuffle, delimiter, encoding, case, above
):
    order = shuffle.sample(range(len(rows[0])), len(rows[0]))
    depth = 3 if rows is AIAAIC else 1
    cased = [[*map(case, row)] for row in rows[:depth]] + rows[depth:]
    untidy = saved([[row[at] for at in order] for row in cased], delimiter=delimiter)
    assert read((above + untidy + "\n\n").encode(encoding)) == read(saved(rows))


def test_a_date_may_be_rough_but_not_impossible_or_ambiguous(take):
    rows = ["2019-", "May 2021", "2018; 2020", "", "31/02/2020", "13/02/2020"]
    table = "".join(f"AIAAIC{n},Title,{day}\n" for n, day in enumerate(rows))
    assert take("AIAAIC ID,Headline,Occurred\n" + table).endswith("1 rejected")
    years = CatalogueEntry.objects.order_by("pk").values_list("year", flat=True)
    assert list(years) == [2019, 2021, 2018, None, 2020]
    doubtful = "incident_id,title,date\n1,Title,03/04/2026\n"
    with pytest.raises(CommandError, match="--date-order"):
        take(doubtful)
    take(doubtful, "--date-order", "dmy")
    assert entry("1").occurred_on == date(2026, 4, 3)


def test_avid_reports_read_the_same_singly_listed_by_line_or_packed(read):
    two = [avid(), avid("AVID-2024-R0902")]
    singly = read(json.dumps(two[0], indent=2).encode("utf-16")) + read(json.dumps(two[1]))
    assert singly[0][1]["credit"] == "AI Vulnerability Database (A. Tester)"
    assert singly[0][1]["systems"] == ["wick"]
    assert read(json.dumps(two)) == singly
    assert read("\r\n".join(map(json.dumps, two))) == singly
    packed = {f"reports/{n}.json": json.dumps(report) for n, report in enumerate(two)}
    assert read(zipped(packed | {"schema.json": '{"title": "Report"}'})) == singly


def test_a_broken_report_in_a_folder_costs_the_others_nothing(take, tmp_path):
    (folder := tmp_path / "reports").mkdir()
    (folder / "good.json").write_text(avid_file(urls=["javascript:alert(1)", "../img/a.png"]))
    (folder / "bad.json").write_text('{"metadata": ')
    assert take(folder) == "1 added, 0 updated, 0 unchanged, 1 rejected"
    assert "Rejected bad.json: This is not valid JSON" in take.said
    assert entry("AVID-2024-R0901").references == []


def _nested(inner):
    keys = st.sampled_from(["value", "url", "avid", "report_id"])
    return st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2)


_ANY = st.recursive(st.none() | st.integers() | st.text(max_size=8), _nested, max_leaves=4)


@settings(max_examples=60)
@given(st.dictionaries(st.sampled_from([*avid(), "description"]), _ANY, max_size=3))
def test_an_avid_report_with_any_odd_value_is_read_or_explained(read, odd):
    try:
        [(number, fields, problem)] = read(json.dumps(avid() | odd))
    except (TableError, Refused):
        return
    assert problem or (number and fields["title"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,title\n1,A song\n", "no table of AIID or AIAAIC.*'id', 'title'"),
        ('{"bomFormat": "CycloneDX"}', "no AVID report"),
        ("", "empty"),
        ("incident_id,title\n1,\n", "No row could be imported"),
        (zipped({"notes.txt": "x"}), "holds no file of AIID"),
    ],
    ids=range(5),
)
def test_a_wrong_file_is_refused_with_its_cause(take, content, cause):
    with pytest.raises(CommandError, match=cause):
        take(content)
    assert not CatalogueEntry.objects.exists()


def test_the_operator_uploads_a_table_an_archive_or_one_with_unknown_names(operator, browse):
    page = browse(operator)

    def upload(content, target="", **places):
        body = {"target": target, "file": SimpleUploadedFile("file", content)}
        url = page.post("/imports/new/catalogue/", body).url
        press(page, url, **places)
        queue.kinds["import_upload"].handler(str(Upload.objects.latest("pk").pk))
        return page.get(url).text

    assert "2 added" in upload(workbook(About=[["Read me"]], Incidents=AIAAIC))
    assert "3 added" in upload(tarred(SNAPSHOT))
    assert "Line 2" in upload(f"{avid_file()}\n{{oops\n".encode())
    foreign = b"Nummer;Titel\n7;Roboter\n"
    assert "no table of AIID" in upload(foreign)
    assert "1 added" in upload(foreign, "aiid", place_0=0, place_1=1)
    assert entry("7").title == "Roboter"


def test_entries_follow_an_organisation_that_is_merged(take, operator):
    take(saved(AIID))
    kept = build.organisation("Fable Laboratories")
    merge(actor=operator, organisation=kept, other=entry("1").developers.get())
    take(saved(AIAAIC))
    assert entry("1").developers.get() == entry("AIAAIC0002").developers.get() == kept


def test_an_organisation_is_merely_named_until_it_has_something_here(take):
    take(saved(AIID))
    build.deployment(deployer="Tern Air", model="fablelabs/tuned")
    idle = Organisation.objects.filter(pk__in=merely_named())
    assert set(idle.values_list("name", flat=True)) == {"Café Wren", "Moonmoth"}
