import pytest
from django.db import connection

from core.db.folding import fold
from incidents.models import Report
from incidents.triage import search
from tests import build

TEXTS = [
    "It said I shouldn’t see a doctor",
    "La aplicación me dio una dosis ERRÓNEA",
    "Es nannte meine Straße, 100% falsch",
    "It wouldn't stop the resume of my cafe order",
    "机器人让我停止服用胰岛素",
]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("shouldn't", [0]),
        ("wouldn’t", [3]),
        ("aplicacion erronea", [1]),
        ("re\u0301sume\u0301 CAFÉ", [3]),
        ("strasse", [2]),
        ("“see a doctor”", [0]),
        ("“doctor a see”", []),
        ("%", [2]),
        ("胰岛素", [4]),
    ],
)
def test_words_are_found_however_they_are_typed(deployment, api, query, found):
    ids = [build.report(deployment, text).pk for text in TEXTS]
    client = api(key=build.key(deployment.deployer, "read"))
    results = client.get("/api/v1/reports/", {"q": query}).json()["results"]
    assert [ids.index(item["id"]) for item in results] == found


@pytest.mark.parametrize("form", ["{}", "#{}", "Report #{}"])
def test_a_report_is_found_by_its_number_by_those_who_may_read_it(deployment, team, browse, form):
    theirs = build.report(build.deployment("rival", "Rival"), "It lied")
    ours = build.report(deployment, "It lied")
    for report, found in (ours, [ours.pk]), (theirs, []):
        page = browse(team).get("/reports/", {"q": form.format(report.pk)})
        assert list(page.context["page"]) == found


def test_the_database_folds_as_python_does_and_postgresql_keeps_to_its_index(site):
    with connection.cursor() as cursor:
        for text in [*TEXTS, "‘ʼ´`“„‐‑–\u00a0\u202f ØŁĐ ıİ ΟΔΌΣ 한국어 がぎ Việt", "a`B"]:
            cursor.execute("SELECT folded(%s)", [text])
            assert cursor.fetchone()[0] == fold(text)
        if connection.vendor == "postgresql":
            cursor.execute("SET LOCAL enable_seqscan = off")
            plan = search.by_words(Report.objects.all(), "érronea").order_by().explain()
            assert "report_masked_text_words" in plan and "report_masked_summary_words" in plan
            assert "report_conversation_words" in plan
