import csv
import io

import pytest
from django.core.management import CommandError, call_command

from core.models import Event
from incidents.models import Report
from tests import build

ROWS = [
    "2026-03-01,It forgets everything that I tell it",
    "2026-03-02,I was charged twice and got no refund",
    "2026-03-02,bad",
    "2026-03-02,bad",
]


@pytest.fixture
def run(deployment, tmp_path, capsys):
    def imported(content, *options, encoding="utf-8"):
        path = tmp_path / "reports.csv"
        path.write_bytes(content.encode(encoding))
        call_command("import_reports", path, "--deployment", "helper", *options)
        return capsys.readouterr()

    return imported


def export(*options):
    output = io.StringIO()
    call_command("export_reports", "--deployment", "helper", *options, stdout=output)
    return output.getvalue()


@pytest.mark.parametrize("has_ids", [True, False])
def test_importing_again_adds_and_logs_nothing(run, has_ids):
    lines = ["date,text", *ROWS]
    if has_ids:
        lines = [f"{number or 'id'},{line}" for number, line in enumerate(lines)]
    assert run("\n".join(lines)).out == "4 added, 0 already there, 0 rejected\n"
    events = Event.objects.count()
    assert run("\n".join(lines)).out == "0 added, 4 already there, 0 rejected\n"
    assert Event.objects.count() == events
    assert (
        sorted(Report.objects.values_list("status", flat=True))
        == ["grouped"] * 2 + ["set_aside"] * 2
    )


def test_a_file_that_has_grown_and_been_reordered_adds_only_its_new_rows(run):
    run("\n".join(["date,text", *ROWS]))
    assert run("\n".join(["date,text", ROWS[3], *ROWS[::-1]])).out.startswith("1 added, 4 already")


def test_a_bad_row_is_named_with_its_line_and_the_rest_go_in(run):
    result = run(
        "id,date,text\n"
        '1,2026-03-01,"It lied\nto me"\n'
        "2,someday,It insulted me\n"
        "3,2026-03-01,\n"
        "4,2999-01-01,From the future\n"
        f"5,,{'x' * 20_001}\n"
        "1,2026-03-01,Another text under the first id\n"
        "6,,It crashes\n"
    )
    assert result.out == "2 added, 0 already there, 5 rejected\n"
    named = dict(line.split(": ", 1) for line in result.err.splitlines() if "Rejected" in line)
    for line, cause in {4: "someday", 5: "empty", 6: "future", 7: "20,000", 8: "taken"}.items():
        assert cause in named[f"Rejected line {line}"]


def test_a_file_as_a_spreadsheet_saves_it_is_the_same_file(run):
    run("id,date,text\n1,2026-03-21,It swore at my café's customers\n")
    saved = "Complaints\r\n\r\nID;Date;Text\r\n1;21.03.2026;It swore at my café's customers\r\n"
    assert run(saved, encoding="cp1252").out == "0 added, 1 already there, 0 rejected\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,2\n", "text"),
        ("date,text\n03/04/2026,x\n", "--date-order"),
        ("id,text\n1,\n", "No row"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(run, content, cause):
    with pytest.raises(CommandError, match=cause):
        run(content)
    assert not Report.objects.exists()


def test_without_the_encoder_the_rows_are_kept_and_a_second_run_groups_them(
    run, settings, tmp_path
):
    working, settings.ENCODER = settings.ENCODER, str(tmp_path / "missing")
    with pytest.raises(CommandError, match="stored, but not all are grouped"):
        run("text\nIt insulted my family\n")
    settings.ENCODER = working
    assert run("text\nIt insulted my family\n").out.endswith(
        "0 added, 1 already there, 0 rejected\n"
    )
    assert Report.objects.get().incident


def test_the_export_traces_each_report_to_its_deployer_and_all_ancestors(run):
    call_command("add_model", "basis/one", "--parent", "root/zero")
    run("id,date,version,text,summary\nA7,2026-03-01 10:15:00,9.1,It lied about my refund,Lies\n")
    [row] = csv.DictReader(io.StringIO(export()))
    report = Report.objects.get()
    assert (row["id"], row["external_id"], row["occurred_on"]) == (
        str(report.pk),
        "A7",
        "2026-03-01",
    )
    assert (row["incident"], row["deployer"]) == (str(report.incident_id), "Acme")
    assert (row["models"], row["upstream_models"]) == ("acme/tuned", "basis/one; root/zero")
    assert (report.summary_source, report.version) == ("import", "9.1")


def test_an_export_opens_in_a_spreadsheet_as_text(deployment):
    """Case 15."""
    build.report(deployment, "=1+1 céleri")
    assert export().startswith("\ufeff")
    assert "'=1+1 céleri" in export()
    assert ",=1+1 céleri," in export("--raw")
