from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from core.actors import COMMAND
from core.jobs import runner
from core.models import Organisation
from supplychain.models import Deployment
from supplychain.registry import deployments, places
from tests import build

HEADER = "Use Case Name,Agency,Bureau,Use Case Topic Area,Summary,Stage of Development\n"
ROWS = [
    "Chatbot,Office of Kites,North,Law & Justice,Answers café owners.,Retired\n",
    "Chatbot,Office of Kites ,South,Health & Medical,Books visits.,Initiated\n",
]


@pytest.fixture
def take(site, tmp_path):
    def run(text, encoding="cp1252"):
        (tmp_path / "inventory.csv").write_text(text, encoding)
        return imported(tmp_path / "inventory.csv")

    return run


def imported(path):
    out = StringIO()
    call_command("import_inventory", str(path), stdout=out, stderr=out)
    return out.getvalue().strip()


def listed():
    return list(Deployment.objects.values_list("name", "description", "sector", "stage"))


def test_the_real_inventory_imports_once(site, public_data, client, django_assert_max_num_queries):
    path = public_data / "inventory/us-federal-2024.csv"
    assert imported(path) == "2133 added, 0 updated, 0 unchanged, 0 rejected"
    assert imported(path) == "0 added, 0 updated, 2133 unchanged, 0 rejected"
    assert Organisation.objects.count() == 41
    for page in ("/products/", "/profiles/", "/profiles/department-of-justice/"):
        with django_assert_max_num_queries(40):
            assert len(client.get(page).content) < 40_000


def test_namesakes_keep_their_records_when_rows_move(take):
    take(HEADER + "".join(ROWS))
    expected = [
        ("Chatbot", "Answers café owners.", "justice", "retired"),
        ("Chatbot (South, 2)", "Books visits.", "health", "planned"),
    ]
    assert listed() == expected
    assert take(HEADER + "".join(reversed(ROWS)), "utf-16").startswith("0 added, 0 updated")
    assert listed() == expected


@pytest.mark.parametrize(
    "edition",
    [
        "2_use_case_name,3_agency,3_abr,16_dev_stage\nChatbot,Office of Kites,OK,Operation\n",
        "agency,agency_name,use_case_name,development_stage\nOK,Office of Kites,chatbot,Deployed\n",
        "Title;Agency;Department;Development_Stage\nChatbot;North;Office of Kites;In-use\n",
    ],
)
def test_another_edition_updates_the_same_deployment(take, edition):
    take(HEADER + ROWS[0])
    assert take(edition).startswith("0 added, 1 updated")
    assert listed() == [("Chatbot", "Answers café owners.", "justice", "in_use")]


def test_an_import_leaves_what_a_person_has_edited(take):
    take(HEADER + ROWS[0])
    deployments.describe_deployment(
        actor=COMMAND, deployment=Deployment.objects.get(), name="Kit", sector="credit"
    )
    assert take(HEADER + ROWS[0]).startswith("0 added, 0 updated")
    assert listed() == [("Kit", "Answers café owners.", "credit", "retired")]


def test_bad_rows_and_wrong_files_are_named(take):
    said = take(HEADER + ROWS[0] + ",Office of Kites,,,Nameless,\n")
    assert "line 3: The use case has no name" in said and said.endswith("1 rejected")
    with pytest.raises(CommandError, match="use case name"):
        take("id,text\n1,hello\n")


def test_a_report_goes_to_an_agencys_namesake_only_if_the_reporter_picks_it(take):
    take(HEADER + "".join(f"Helper,Office {n},,,,\n" for n in range(8)))
    own = build.deployment("helper")
    found = places.places_like("helper")
    assert found[0] == (own, True)
    assert [is_exact for _, is_exact in found[1:]] == [False] * 8


def test_the_inventory_can_be_uploaded(operator, browse):
    file = SimpleUploadedFile("inventory.csv", (HEADER + ROWS[0]).encode("cp1252"))
    browse(operator).post("/api/v1/imports/", {"importer": "inventory", "file": file})
    runner.drain()
    assert [name for name, *_ in listed()] == ["Chatbot"]
