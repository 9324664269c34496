"""Kinds and themes of reports and incidents, and people's corrections of them."""

import csv
import io

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from lxml import html

from core.errors import Conflict, Forbidden, Refused
from core.models import Event
from incidents.assessment import judging
from incidents.assessment.vocabulary import About
from incidents.labelling.services import add_theme, change_theme, set_themes
from incidents.models import Label, Report, ReportAssessment
from incidents.triage.timeline import timeline
from tests import build
from tests.forms import Page


def judged(record):
    found = build.fresh(getattr(record, "assessment", record))
    return found.kind, found.themes, found.judge


def test_an_incident_has_the_kind_themes_and_domain_of_most_of_its_reports(read):
    reports = [read("insults"), read("forgets", "repetitive"), read("forgets"), read("slow")]
    incident = build.incident(*reports, read(), read(), read(), read())
    assert judged(incident) == ("ai", ["forgets", "insults", "repetitive"], "encoder")
    assert (incident.theme, incident.suggested_domain) == ("forgets", 7)


def test_a_reporters_own_domain_outranks_that_of_the_theme(read):
    assert build.incident(read("forgets", domain=2)).suggested_domain == 2
    assert build.incident(read("forgets", domain=2), read("forgets")).suggested_domain == 2
    assert build.incident(read("slow")).suggested_domain is None


def test_a_correction_is_logged_with_what_it_replaced_and_can_be_corrected(read, team):
    report = read("forgets")
    incident = build.incident(report)
    assert set_themes(actor=team, reports=[report], themes=["insults", "slow"]) == 1
    assert set_themes(actor=team, reports=[report], themes=["insults", "slow"]) == 0
    set_themes(actor=team, reports=[report], themes=["data_leak"])
    assert judged(report) == judged(incident) == ("ai", ["data_leak"], "person")
    assert build.fresh(incident).suggested_domain == 2
    logged = Event.objects.filter(kind="reports.labelled").order_by("pk")
    assert [list(event.data["before"]) for event in logged] == [["ai forgets"], ["ai insults slow"]]
    assert "with the themes data_leak" in timeline(team, incident)[-1].sentence


def test_a_language_model_replaces_the_encoder_but_no_person(read, team, deployment):
    theirs, other = read("forgets"), read("forgets")
    set_themes(actor=team, reports=[theirs], themes=["insults"])
    said = About("service", ("slow",))
    judging.set_by_language_model(deployment.pk, {theirs.pk: said, other.pk: said})
    assert judged(theirs) == ("ai", ["insults"], "person")
    assert judged(other) == ("service", ["slow"], "language_model")
    assert not other.downgrades.exists()


def test_a_whole_incidents_themes_outlast_later_reports_unless_that_would_hide_them(read, team):
    kept, lowered = build.incident(read("forgets")), build.incident(read("forgets"))
    set_themes(actor=team, incidents=[kept], themes=["insults"])
    set_themes(actor=team, incidents=[lowered], themes=["slow"])
    for incident in (kept, lowered):
        build.join(incident, read("forgets"), read("forgets"))
    assert judged(kept) == ("ai", ["insults"], "person")
    assert judged(lowered) == ("ai", ["forgets"], "encoder")


def test_a_report_does_not_bring_its_incidents_themes_to_another(read, team):
    stray = read("forgets")
    set_themes(actor=team, incidents=[build.incident(stray, read("forgets"))], themes=["insults"])
    other = build.incident(*(read("flattery") for _ in range(5)))
    build.join(other, build.fresh(stray))
    assert judged(other) == ("ai", ["flattery"], "encoder")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"themes": ["nonsense"]}, "no theme “nonsense”"),
        ({"kind": "service", "themes": ["forgets"]}, "of the kind ai"),
        ({"kind": "none", "themes": ["forgets"]}, "has no theme"),
        ({"themes": ["other"]}, "or a kind"),
        ({"themes": ["forgets", "insults", "slow", "flattery"]}, "at most 3"),
    ],
)
def test_a_senseless_correction_is_refused_with_its_cause(read, team, given, cause):
    with pytest.raises(Refused, match=cause):
        set_themes(actor=team, reports=[read("forgets")], **given)


def test_a_selection_is_corrected_whole_or_not_at_all(read, team, deployment):
    theirs = read("forgets", to=build.deployment("rival", "Rival"))
    with pytest.raises(Forbidden):
        set_themes(actor=team, reports=[read("forgets"), theirs], kind="none")
    with pytest.raises(Conflict, match="has not been read yet"):
        set_themes(actor=team, reports=[read("forgets"), build.report(deployment)], kind="none")
    assert not Label.objects.exists()


def test_ticked_reports_are_corrected_from_the_list(read, team, browse):
    first, second, third = read("forgets"), read("forgets"), read("forgets")
    desk = browse(team)
    [form] = html.fromstring(desk.get("/reports/?kind=ai").text).xpath("//main//form[@method]")
    url = desk.post(form.action, {"reports": [first.pk, second.pk]}).url
    page, stale = Page(desk, url), Page(desk, url)
    assert page.values["main"] == ["ai:forgets"]
    assert page.send(main="ai:insults", second="slow").redirect_chain[-1][0] == "/reports/?kind=ai"
    assert stale.send(main="ai:flattery").status_code == 409
    assert judged(first) == judged(second) == ("ai", ["insults", "slow"], "person")
    assert "A person" in desk.get(first.get_absolute_url()).text
    assert "The built-in model" in desk.get(third.get_absolute_url()).text


def test_the_api_corrects_lists_and_filters(read, team, browse):
    report, incident = read("forgets"), build.incident(read("forgets"), read("insults"))
    build.incident(read("flattery"))
    desk = browse(team)
    body = {"reports": [report.pk], "incidents": [incident.pk], "themes": ["slow", "forgets"]}
    assert desk.post("/api/v1/labels/", body, "application/json").json() == {"changed": 3}
    for name, count in (("reports", 3), ("incidents", 1)):
        for query in ("theme=forgets", "kind=service"):
            found = desk.get(f"/api/v1/{name}/?{query}").json()["results"]
            told = [(row["kind"], row["themes"], row["judge"]) for row in found]
            assert told == [("service", ["slow", "forgets"], "person")] * count
        assert "no theme with this id" in desk.get(f"/api/v1/{name}/?theme=nonsense").text


def test_an_export_has_kind_gravity_and_themes_and_imports_again(read, tmp_path):
    read("forgets", "slow")
    output = io.StringIO()
    call_command("export_reports", deployment="helper", stdout=output)
    [row] = csv.DictReader(io.StringIO(output.getvalue().lstrip("\ufeff")))
    assert (row["kind"], row["gravity"], row["themes"]) == ("ai", "1", "forgets; slow")
    (tmp_path / "again.csv").write_text(output.getvalue())
    again = build.deployment("again")
    call_command("import_reports", str(tmp_path / "again.csv"), deployment="again")
    assert Report.objects.get(deployment=again).text == row["text"]


def test_each_count_on_the_page_of_themes_opens_what_it_counts(read, team, browse):
    build.incident(read("forgets"), read("forgets", "slow"))
    build.incident(read("slow"))
    set_themes(actor=team, incidents=[build.incident(read("slow"))], kind="ai")
    read("forgets", to=build.deployment("rival", "Rival"))
    desk = browse(team)
    links = html.fromstring(desk.get("/themes/").text).xpath("//main//a[contains(@href, '&')]")
    counts = [int(link.text.split()[0]) for link in links]
    assert counts == [3, 2, 2, 1, 1, 1, 1, 1, 2, 2, 0, 0]
    assert counts == [len(desk.get(link.get("href")).context["page"]) for link in links]


def test_lists_make_no_query_for_each_row(read, team, browse, deployment):
    own = add_theme(actor=team, deployment=deployment, kind="ai", title="Ours", examples="Odd.")
    incident, desk = build.incident(read("forgets")), browse(team)

    def queries():
        more = [read("forgets") for _ in range(8)]
        build.join(incident, *more[:6])
        build.incident(*more[6:])
        set_themes(actor=team, reports=more, themes=[own.theme_id])
        with CaptureQueriesContext(connection) as made:
            for url in ("/queue/?view=all", "/reports/", "/themes/", incident.get_absolute_url()):
                assert "Ours" in desk.get(url).text
        table = ("incidents_reportassessment", "incidents_owntheme")
        return sum(any(f'FROM "{name}"' in query["sql"] for name in table) for query in made)

    assert queries() == queries()


def test_a_deployer_adds_renames_and_retires_a_theme(read, team, browse, deployment):
    report, desk = read("forgets", share_with_researchers=True), browse(team)
    Page(desk, f"/themes/add/helper/?reports={report.pk}").send(name="Calls me Bob", kind="ai")
    theme = deployment.own_themes.get()
    assert judged(report) == ("ai", [theme.theme_id], "person")
    Page(desk, f"/themes/{theme.pk}/edit/").send(name="Wrong name")
    assert "Wrong name" in desk.get(report.get_absolute_url()).text
    researcher = browse(build.person("researcher", is_researcher=True))
    for url in (report.get_absolute_url(), "/reports/", "/api/v1/themes/"):
        assert "Wrong name" not in researcher.get(url).text
    retired = desk.patch(
        f"/api/v1/themes/{theme.theme_id}/", {"is_retired": True}, "application/json"
    )
    assert retired.json() == desk.get("/api/v1/themes/").json()[-1]
    assert ReportAssessment.objects.get().theme == theme.theme_id
    with pytest.raises(Refused, match="no theme"):
        set_themes(actor=team, reports=[read("forgets")], themes=[theme.theme_id])


def test_a_theme_needs_examples_and_a_new_title_and_serves_one_product(read, team, deployment):
    given = {"actor": team, "deployment": deployment, "kind": "ai"}
    with pytest.raises(Refused, match="example sentences"):
        add_theme(title="Ours", **given)
    theme = add_theme(title="Ours", examples="Odd.", **given)
    with pytest.raises(Refused, match="already a theme"):
        change_theme(actor=team, theme=theme, title="forgets")
    other = read("forgets", to=build.deployment("second"))
    with pytest.raises(Refused, match="no theme"):
        set_themes(actor=team, reports=[other], themes=[theme.theme_id])
