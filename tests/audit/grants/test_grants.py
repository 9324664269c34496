import pytest
from django.http import HttpResponse
from django.urls import resolve

from audit.grants import services, trail
from audit.models import Grant
from core import clock
from core.accounts.selectors import actor_for
from core.actors import COMMAND
from core.models import Event, Mail
from supplychain.models import AIModel
from tests import build


def test_the_operator_grants_on_terms_that_auditor_and_audited_read(
    operator, team, deployment, browse
):
    auditor, rival = build.person("auditor"), build.deployment("rival", "Rival", "rival/tuned")
    form = {
        "auditor": "nobody@example.org",
        "deployments": [deployment.pk, rival.pk],
        "until": clock.today(),
        "safe_harbour": "No <b>lawsuits</b>.",
        "may_publish": "Counts only.",
        "notice_days": 0,
    }
    refused = browse(operator).post("/audit/grants/new/", form)
    assert "No account has this address" in refused.text and "Counts only." in refused.text
    url = browse(operator).post("/audit/grants/new/", form | {"auditor": "Auditor@example.org"}).url
    assert actor_for(auditor.user).granted == {deployment.pk, rival.pk}
    assert Mail.objects.count() == 2  # the auditor, and the one team that has joined
    for reader in (auditor, team):
        page = browse(reader).get(url).text
        assert "No &lt;b&gt;lawsuits" in page and "Counts only." in page
        assert ("rival" in page.lower()) == (reader is auditor)
    assert url in browse(team).get(f"/organisations/{deployment.deployer_id}/").text


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("until", "2001-01-01"),
        ("deployments", []),
        ("deployments", ["absent"]),
        ("models", ["no/such"]),
        ("notice_days", 10**30),
        ("safe_harbour", "x" * 2001),
        ("may_publish", "\0"),
    ],
)
def test_a_bad_grant_is_refused_by_its_field(operator, deployment, browse, field, value):
    body = {"auditor": "operator@example.org", "deployments": ["helper"], "until": "2999-01-01"}
    response = browse(operator).post("/api/v1/grants/", body | {field: value}, "application/json")
    assert response.status_code == 400 and field.removesuffix("s") in response.text
    assert not Grant.objects.exists()


def test_a_model_opens_the_deployments_that_run_it_or_a_descendant(deployment, team, browse):
    build.deployment("apart", "Apart", "apart/tuned", base="other/base")
    base, user = AIModel.objects.get(name="basis/one"), build.person("auditor").user
    grant = services.give_grant(actor=COMMAND, auditor=user, models=[base], until=clock.today())
    later = build.deployment("later", "Later", "later/tuned")
    auditor = actor_for(user)
    assert auditor.granted == {deployment.pk, later.pk}
    audited = {base.provider_id, deployment.deployer_id, later.deployer_id}
    assert auditor.granted_organisations == audited
    assert browse(team).get(grant.get_absolute_url()).status_code == 200


def test_access_ends_after_the_last_day_or_on_revocation(grant, auditor, operator, browse):
    report, client = build.report(grant.scopes.get().deployment), browse(auditor)
    with build.days_ago(-30):
        assert client.get(report.get_absolute_url()).status_code == 200
    with build.days_ago(-31):
        assert client.get(report.get_absolute_url()).status_code == 404
    browse(operator).post(f"/audit/grants/{grant.pk}/revoke/", {"reason": "It has ended."})
    assert client.get(report.get_absolute_url()).status_code == 404
    assert client.get(f"/api/v1/grants/{grant.pk}/bundle/").status_code == 403
    assert "It has ended." in client.get(grant.get_absolute_url()).text


def test_what_an_auditor_opens_or_exports_is_logged_without_what_they_typed(
    grant, auditor, deployment, team, operator, browse
):
    report, client = build.report(deployment), browse(auditor)
    browse(team).get(report.get_absolute_url())
    client.get("/reports/999999/")
    client.get(report.get_absolute_url())
    client.get(f"/api/v1/reports/{report.pk}/")
    client.get("/reports/", {"q": "07700900111", "deployment": "helper"})
    client.get("/reports.csv")
    logged = [(e.kind, e.data["path"], e.data["filtered"]) for e in trail.of(grant).reverse()]
    assert logged == [
        ("audit.opened", f"/reports/{report.pk}/", False),
        ("audit.opened", f"/api/v1/reports/{report.pk}/", False),
        ("audit.opened", "/reports/?deployment=helper", True),
        ("audit.exported", "/reports.csv", False),
    ]
    page = browse(operator).get(grant.get_absolute_url()).text
    assert "/reports.csv" in page and page.count(">Exported<") == 1
    assert browse(operator).get(f"/api/v1/grants/{grant.pk}/trail/").json()["count"] == 4
    assert "/reports.csv" not in browse(team).get(grant.get_absolute_url()).text


def test_a_read_is_logged_even_if_the_grant_ends_while_it_runs(grant, auditor, operator, rf):
    request = rf.get("/reports/")
    request.viewer, request.resolver_match = auditor, resolve("/reports/")
    services.revoke_grant(actor=operator, grant=grant, reason="Over")
    trail.watch(request, HttpResponse())
    assert trail.of(grant).get().data["path"] == "/reports/"


def test_a_form_that_is_handed_back_with_a_refusal_is_logged(grant, auditor, deployment, browse):
    url = f"/audit/grants/{grant.pk}/finding/"
    given = {"organisation": deployment.deployer_id, "headline": "A", "text": "B", "signed_by": "C"}
    assert browse(auditor).post(url, given | {"incident": 999}).status_code == 400
    assert trail.of(grant).get().data["path"] == url


def test_the_log_does_not_tie_an_auditor_to_a_report_of_their_own(auditor, deployment, browse):
    report, client = build.report(deployment), browse(auditor)
    before = Event.objects.count()
    assert client.post("/receipt/", {"receipt": report.receipt}, follow=True).status_code == 200
    receipt = {"Authorization": f"Receipt {report.receipt}"}
    assert client.get("/api/v1/receipt/", headers=receipt).status_code == 200
    assert Event.objects.count() == before
