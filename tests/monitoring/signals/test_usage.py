from datetime import date
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db.models import Q

from core.jobs import waiting
from core.models import Event
from tests import build


def stored(deployment):
    return dict(deployment.usage.values_list("day", "count"))


def test_usage_sent_twice_is_stored_once_and_a_revision_is_logged(deployment, api):
    client = api(key=build.key(deployment.deployer, "intake", "read"))

    def send(*counts):
        days = [{"day": f"2024-05-0{n}", "count": count} for n, count in enumerate(counts, 1)]
        return client.post("/api/v1/usage/", {"deployment": "helper", "days": days}, format="json")

    assert send(5, 6).json() == {"added": 2, "revised": 0, "unchanged": 0}
    assert send(5, 6).json() == {"added": 0, "revised": 0, "unchanged": 2}
    assert send(5, 9, 0).json() == {"added": 1, "revised": 1, "unchanged": 1}
    assert [e.data["revised"] for e in Event.objects.filter(kind="usage.recorded")] == [0, 1]
    assert [row["count"] for row in client.get("/api/v1/usage/").json()["results"]] == [0, 9, 5]


def test_bad_usage_is_refused_whole(deployment, api):
    client, good = (
        api(key=build.key(deployment.deployer, "intake")),
        {"day": "2024-05-01", "count": 1},
    )
    changes = [{"count": bad} for bad in (-1, 10**30, 1.5, "many", None, 2)]
    changes += [{"day": bad} for bad in ("2999-01-01", "0001-01-01", "May", 5)]
    for days in [[], "x", [None], *([good, good | change] for change in changes)]:
        body = {"deployment": "helper", "days": days}
        assert client.post("/api/v1/usage/", body, format="json").status_code == 400, days
    assert not stored(deployment)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_as_people_save_it_is_read_and_its_bad_rows_are_named(
    deployment, tmp_path, encoding
):
    rows = ["Date;Requests", "13.05.2024;1.234", "14.05.2024;", "15.05.2024;2,5", "16.05.2024;7.0"]
    rows += ["17.05.2024;1,25E+06", "18.05.2024;１２"]
    (path := tmp_path / "usage.csv").write_text("\r\n".join(rows), encoding=encoding)
    out, err = StringIO(), StringIO()
    call_command("import_usage", path, deployment="helper", stdout=out, stderr=err)
    assert out.getvalue() == "4 added, 0 revised, 0 unchanged, 1 rejected\n"
    assert "line 4: The count '2,5' is not a whole number" in err.getvalue()
    counts = {13: 1234, 16: 7, 17: 1_250_000, 18: 12}
    assert stored(deployment) == {date(2024, 5, day): count for day, count in counts.items()}


def test_a_deployer_uploads_usage_on_the_page(deployment, team, browse):
    client, file = browse(team), SimpleUploadedFile("usage.csv", b"day,count\n2024-05-01,80\n")
    preview = client.post("/imports/new/usage/", {"target": "helper", "file": file}, follow=True)
    form = preview.context["form"]
    chosen = {field.name: field.value() for field in form if field.value() is not None}
    client.post(preview.request["PATH_INFO"], chosen | {"start": "yes"})
    waiting.finish(Q(kind="import_upload"))
    assert stored(deployment) == {date(2024, 5, 1): 80}
