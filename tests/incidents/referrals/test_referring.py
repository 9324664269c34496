"""Referring, answering, and what each party gets."""

from datetime import timedelta

import pytest
from django.test import Client

from core import clock
from core.actors import COMMAND, reporter
from core.errors import Conflict, Forbidden, Refused
from core.extensions import members
from incidents.grouping import patterns
from incidents.models.referrals import Referral
from incidents.referrals import selectors, services
from incidents.reporters import services as reporters
from incidents.routing import services as routing
from incidents.triage import regrouping
from incidents.triage import services as triage
from incidents.triage.timeline import timeline
from supplychain.duties.selectors import OwedSource
from supplychain.lineage import ai_models
from supplychain.models import AIModel
from supplychain.registry import releases
from tests import build


def texts(viewer, referral):
    case = selectors.case(viewer, selectors.referrals(viewer).get(pk=referral.pk))
    return [visible_report.text for visible_report in selectors.as_shared(case.shared)]


def story(report):
    client = Client()
    client.post("/receipt/", {"receipt": report.receipt})
    return client.get(f"/receipt/{report.pk}/").text


def test_a_provider_reads_masked_consented_words_and_no_team_title(
    referral, team, provider, incident, browse, mailoutbox
):
    triage.triage(actor=team, incident=incident, title="Titlewords")
    client = browse(provider)
    page = client.get("/referrals/").text + client.get(referral.get_absolute_url()).text
    assert "Sharedwords" in page and "Teamnote" in page and "1 of 2 reports" in page
    assert not any(word in page for word in ("900111", "Privatewords", "Titlewords"))
    build.run_jobs()
    [mail] = [mail for mail in mailoutbox if mail.to == [provider.user.email]]
    assert referral.get_absolute_url() in mail.body and "words" not in mail.body


@pytest.mark.parametrize("change", ["withdrawal", "erasure", "quarantine"])
def test_a_report_leaves_the_providers_view_at_once(change, referral, provider, shared):
    assert texts(provider, referral)
    if change == "withdrawal":
        reporters.set_sharing(actor=reporter(shared.pk), share_with_providers=False)
    elif change == "erasure":
        reporters.erase_report(actor=reporter(shared.pk))
    else:
        routing.set_quarantine(actor=COMMAND, report=build.fresh(shared), is_held=True)
    assert texts(provider, referral) == []


def test_a_report_about_another_providers_model_is_not_shared(referral, provider, deployment):
    releases.record_release(actor=COMMAND, deployment=deployment, version="9", models=["else/m"])
    other = build.report(deployment, "Elsewhere.", version="9", share_with_providers=True)
    build.join(referral.incident, other)
    assert "Elsewhere." not in texts(provider, referral)


def test_a_referral_leaves_the_incident_open_and_follows_its_merges(
    referral, team, provider, deployment, base
):
    assert build.fresh(referral.incident).state == "new"
    second = build.incident(build.report(deployment, "Second.", share_with_providers=True))
    third = build.incident(build.report(deployment))
    regrouping.merge(actor=team, target=second, incident_ids=[referral.incident_id])
    last = regrouping.merge(actor=team, target=third, incident_ids=[second.pk])
    assert selectors.case(provider, build.fresh(referral)).incident == third
    assert list(selectors.of_incident(team, third)) == [referral]
    assert "Second." in texts(provider, referral)
    assert any("provider of basis/one" in item.sentence for item in timeline(team, third))
    with pytest.raises(Conflict, match="already waits"):
        services.refer(actor=team, incident=third, model=base)
    regrouping.undo(actor=team, correction=last)
    assert selectors.case(provider, build.fresh(referral)).incident == second


def test_a_deployer_refers_only_its_own_part_of_a_pattern_and_the_operator_the_rest(
    pattern, team, operator, provider, rivals, base, browse
):
    url = f"/patterns/{pattern.pk}/refer/"
    form = browse(team).get(f"{url}?model={base.pk}").text
    assert "rival/tuned" not in form and "checked" in form
    browse(team).post(url, {"model": base.pk, "note": "Teamnote"})
    assert [item.incident.deployment.slug for item in Referral.objects.all()] == ["helper"]
    browse(operator).post(url, {"model": base.pk, "note": "Operatorsnote"})
    ours, theirs = Referral.objects.order_by("pk")
    assert theirs.incident == rivals
    rival = browse(build.member(rivals.deployment.deployer))
    seen = "".join(
        rival.get(path).text
        for path in (theirs.get_absolute_url(), pattern.get_absolute_url(), "/api/v1/referrals/")
    )
    assert "Rivalwords" in seen
    assert not any(word in seen for word in ("Teamnote", "Operatorsnote", "Sharedwords", "Helper"))
    assert rival.get(ours.get_absolute_url()).status_code == 404
    answer = {"answer": "accepted", "cause": "shared", "also": [theirs.pk]}
    browse(provider).post(f"{ours.get_absolute_url()}answer/", answer)
    assert {(item.state, item.cause) for item in Referral.objects.all()} == {("accepted", "shared")}


def test_a_merged_pattern_keeps_its_referrals(pattern, team, incident, rivals, deployment, base):
    [referral] = services.refer_pattern(actor=team, pattern=pattern, model=base)
    more = [build.incident(build.report(deployment)).pk for _ in range(3)]
    seen = {*more, incident.pk, rivals.pk}
    patterns._store([more, [incident.pk, rivals.pk]], seen)
    patterns._store([[*more, rivals.pk]], seen)
    heir = build.fresh(pattern).merged_into
    assert list(selectors.of_pattern(team, heir.pk)) == [referral]
    assert len(services.refer_pattern(actor=team, pattern=pattern, model=base)) == 3


def test_a_dispute_needs_a_reason_and_the_reporter_learns_what_came_of_it(
    referral, provider, operator, shared, browse
):
    assert "An answer is due by" in story(shared) and "can read your masked" in story(shared)
    with pytest.raises(Refused, match="needs a reason"):
        services.answer_referrals(
            actor=provider, referrals=[referral], answer="disputed", cause="use"
        )
    dispute = {"referrals": [referral], "answer": "disputed", "cause": "use", "reason": "Because"}
    with pytest.raises(Forbidden):
        services.answer_referrals(actor=operator, **dispute)
    services.answer_referrals(actor=provider, **dispute)
    assert "Disputed referrals to rule on" in browse(operator).get("/inbox/").text
    services.rule(actor=operator, referral=referral, cause="model", ruling="Reproduced.")
    page = story(shared)
    assert "The maker disputes it" in page and "operator ruled: the model itself" in page
    assert "Because" not in page and "Teamnote" not in page
    services.answer_referrals(actor=provider, **dispute | {"answer": "accepted"})
    with pytest.raises(Conflict, match="already accepted"):
        services.answer_referrals(actor=provider, **dispute)


def test_an_overdue_referral_is_owed_shown_to_the_operator_and_chased_once(
    referral, provider, operator, base, browse, mailoutbox
):
    with build.days_ago(-14):
        assert not selectors.ignored()
    with build.days_ago(-15):
        assert list(selectors.ignored()) == [referral]
        assert "Overdue referrals" in browse(operator).get("/inbox/").text
        owed = [
            item for source in members(OwedSource) for item in source.find(provider, base.provider)
        ]
        assert referral.get_absolute_url() in [item.url for item in owed]
        services.remind_overdue()
        services.remind_overdue()
    build.run_jobs()
    assert sum("Overdue" in mail.subject for mail in mailoutbox) == 1


def test_the_operator_exports_for_an_unclaimed_provider_and_enters_its_answer(
    team, operator, incident, base, shared, browse
):
    with build.days_ago(20):
        referral = services.refer(actor=team, incident=incident, model=base, note="<b>Note</b>")
    client = browse(operator)
    assert not selectors.ignored() and "Referrals to send" in client.get("/inbox/").text
    response = client.post(f"{referral.get_absolute_url()}document/")
    document = response.getvalue().decode()
    assert "attachment" in response["Content-Disposition"]
    assert "Sharedwords" in document and "&lt;b&gt;Note" in document
    assert "900111" not in document and "Privatewords" not in document
    assert selectors.ignored() and "cannot be called back" in story(shared)
    client.post(f"{referral.get_absolute_url()}answer/", {"answer": "accepted", "cause": "model"})
    assert build.fresh(referral).is_relayed


def test_a_withdrawn_referral_is_gone_for_the_provider(referral, team, provider, operator, base):
    services.withdraw(actor=team, referral=referral)
    assert not selectors.referrals(provider)
    again = services.refer(actor=operator, incident=referral.incident, model=base)
    with pytest.raises(Forbidden):
        services.withdraw(actor=team, referral=again)


def test_the_api_refers_answers_and_names_what_is_wrong(incident, provider, base, api):
    deployer = api(key=build.key(incident.deployment.deployer, "read", "triage"))
    maker = api(key=build.key(base.provider, "read", "triage"))
    ai_models.add_model(actor=COMMAND, name="else/m")
    good = {"incident": incident.pk, "model": "Basis/One"}
    for field, value in [
        ("model", "else/m"),
        ("model", "no/such"),
        ("model", "a\0"),
        ("note", "x" * 2001),
        ("due_on", str(clock.today() + timedelta(days=2))),
        ("incident", 10**30),
    ]:
        response = deployer.post("/api/v1/referrals/", good | {field: value}, format="json")
        assert (response.status_code, list(response.json())) == (400, [field])
    [made] = deployer.post("/api/v1/referrals/", good, format="json").json()["referrals"]
    url = f"/api/v1/referrals/{made['id']}/"
    assert maker.get("/api/v1/referrals/?state=open").json()["count"] == 1
    [report] = maker.get(f"{url}reports/").json()["results"]
    assert report["text"].startswith("Sharedwords") and "900111" not in report["text"]
    answer = {"answer": "accepted", "cause": "model"}
    assert maker.post(f"{url}answer/", answer, format="json").json()["state"] == "accepted"
    assert maker.get("/api/v1/referrals/?state=open").json()["count"] == 0


def test_the_list_takes_no_more_queries_for_more_referrals(
    referral, team, provider, deployment, base, browse, django_assert_max_num_queries
):
    client = browse(provider)
    with django_assert_max_num_queries(30) as one:
        client.get("/referrals/")
    count = len(one)
    for _ in range(3):
        services.refer(actor=team, incident=build.incident(build.report(deployment)), model=base)
    with django_assert_max_num_queries(count):
        assert client.get("/referrals/").text.count("Not yet classified") == 4


def test_a_models_page_shows_each_viewer_only_their_incidents_and_patterns(
    pattern, team, provider, incident, rivals, browse
):
    url = AIModel.objects.get(name="basis/one").get_absolute_url()
    ours, makers = (browse(viewer).get(url).text for viewer in (team, provider))
    assert incident.get_absolute_url() in ours and rivals.get_absolute_url() not in ours
    assert "1 incident with 2 reports" in ours and "2 incidents with 3 reports" in makers
    assert pattern.get_absolute_url() in makers and incident.get_absolute_url() not in makers
    assert "Patterns" not in Client().get(url).text
