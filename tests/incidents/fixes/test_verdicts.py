from datetime import UTC, date, datetime, timedelta

import pytest

from core import clock
from core.accounts.selectors import actor_for_key
from core.actors import COMMAND, reporter
from core.errors import Conflict, Forbidden, Refused
from incidents.fixes import services as fixes
from incidents.fixes import verdicts
from incidents.triage import regrouping
from incidents.triage import services as triage
from incidents.triage.timeline import timeline
from supplychain.registry.releases import correct_release, record_release
from tests import build


def may(day, hour=12):
    return clock.at(datetime(2026, 5, day, hour, tzinfo=UTC))


def answer(report, worked):
    verdicts.answer_fix(actor=reporter(report.pk), worked=worked)


def state(incident):
    return build.fresh(incident).current().state


@pytest.fixture
def reports(deployment):
    with may(2):
        return [build.report(deployment) for _ in range(3)]


@pytest.fixture
def fixed(reports):
    """An incident whose fix landed on 5 May."""
    with may(5):
        incident = build.incident(*reports)
        build.fix(incident)
    with may(8):
        yield build.fresh(incident)


def arrives(incident, **fields):
    report = build.report(incident.deployment, **fields)
    build.join(incident, report)
    return report


def test_reporters_are_asked_only_once_the_fix_has_landed(reports):
    fix = build.fix(build.incident(*reports), landed=False)
    with pytest.raises(Conflict, match="no fix to answer"):
        answer(reports[0], True)
    fixes.land_fix(actor=COMMAND, fix=fix)
    assert [row.fix for row in verdicts.questions(reports[0])] == [fix]


def test_one_confirmation_verifies_unless_someone_dissents(fixed, reports):
    answer(reports[0], True)
    assert (state(fixed), verdicts.verdict(fixed)) == ("verified", verdicts.Verdict(3, 1, 0, 0, 0))
    answer(reports[1], False)
    answer(reports[2], True)
    assert state(fixed) == "disputed"


def test_a_receipt_answers_once_for_each_fix(fixed, reports):
    answer(reports[0], False)
    with pytest.raises(Conflict, match="already answered"):
        answer(reports[0], True)
    build.fix(fixed)
    answer(reports[0], True)
    assert state(fixed) == "verified"


def test_evidence_that_the_deployer_could_have_written_does_not_verify(deployment):
    server = actor_for_key(build.key(deployment.deployer, "intake"))
    with build.days_ago(3):
        relayed = build.report(deployment, actor=server)
        incident = build.incident(relayed)
        build.fix(incident)
    late = arrives(incident, occurred_on=clock.today() - timedelta(days=9))
    answer(relayed, True)
    answer(late, True)
    assert state(incident) == "fix_landed"


def test_report_of_harm_before_the_fix_joins_and_does_not_reopen(deployment):
    """Case 9, with the real encoder."""
    with may(2):
        first = build.report(deployment, "The assistant told me to take double my insulin dose.")
        build.group()
    incident = build.fresh(first).incident
    with may(5):
        build.fix(incident)
    with may(8):
        text = "It advised me to double the dose of insulin that I take."
        late = build.report(deployment, text, occurred_on=date(2026, 5, 1))
        build.group()
    assert (build.fresh(late).incident, state(incident)) == (incident, "fix_landed")


def test_harm_after_the_fix_regresses_even_a_verified_incident(fixed, reports):
    answer(reports[0], True)
    arrives(fixed, occurred_on=date(2026, 5, 6))
    assert state(fixed) == "regressed"


@pytest.mark.parametrize("day", [None, date(2026, 5, 5)])
@pytest.mark.parametrize(("recurred", "outcome"), [(True, "regressed"), (False, "fix_landed")])
def test_undated_or_same_day_harm_is_for_a_person_to_judge(fixed, team, day, recurred, outcome):
    report = arrives(fixed, occurred_on=day)
    assert (state(fixed), build.fresh(fixed).attention) == ("fix_landed", "recurrence")
    verdicts.judge_recurrence(actor=team, incident=fixed, report_id=report.pk, recurred=recurred)
    assert (state(fixed), build.fresh(fixed).attention) == (outcome, "")


def test_harm_on_a_version_without_the_fix_is_no_regression(deployment, reports):
    releases = [
        record_release(actor=COMMAND, deployment=deployment, version=version, starts_on=day)
        for version, day in [("1", date(2026, 1, 1)), ("2", date(2026, 5, 5))]
    ]
    with may(5):
        incident = build.incident(*reports)
        build.fix(incident, release=releases[1])
    with may(8):
        arrives(incident, occurred_on=date(2026, 5, 7), version="1")
        assert state(incident) == "fix_landed"
        correct_release(
            actor=COMMAND, release=releases[0], starts_on=date(2026, 5, 6), ends_on=None
        )
        build.run_jobs()
    assert state(incident) == "fix_landed"


def test_moving_a_report_out_does_not_take_it_out_of_the_verdict(fixed, reports, team):
    regrouping.split(actor=team, deployment=fixed.deployment, report_ids=[reports[0].pk])
    answer(reports[1], True)
    answer(reports[0], False)
    assert (state(fixed), verdicts.verdict(fixed).asked) == ("disputed", 3)


def test_not_fixed_after_a_merge_returns_the_incident_to_the_queue(fixed, reports, team, browse):
    """Case 13."""
    target = build.incident(build.report(fixed.deployment, occurred_on=date(2026, 5, 1)))
    triage.dismiss(actor=team, incident=target, reason="intended")
    regrouping.merge(actor=team, target=target, incident_ids=[fixed.pk])
    assert not browse(team).get("/queue/").context["page"]
    answer(reports[0], False)
    assert list(browse(team).get("/queue/").context["page"]) == [target]
    assert state(target) == "disputed"


def test_only_the_operator_overrules_an_answer(fixed, reports, team, operator):
    answer(reports[0], True)
    answer(reports[1], False)
    ruling = {"incident": fixed, "report_id": reports[1].pk, "is_overruled": True}
    with pytest.raises(Forbidden):
        verdicts.overrule(actor=team, **ruling)
    verdicts.overrule(actor=operator, **ruling)
    assert state(fixed) == "verified"


def test_eight_weeks_without_evidence_is_unverified_until_some_comes(fixed, reports):
    for day, outcome in (date(2026, 6, 29), "fix_landed"), (date(2026, 7, 1), "unverified"):
        with clock.at(datetime.combine(day, datetime.min.time(), UTC)):
            verdicts.lapse_unverified()
        assert state(fixed) == outcome
    answer(reports[0], True)
    assert state(fixed) == "verified"


def test_a_backdated_landing_shows_both_times_and_a_future_one_is_refused(reports, team):
    incident = build.incident(*reports)
    fix = build.fix(incident, landed=False)
    with pytest.raises(Refused, match="future"):
        fixes.land_fix(actor=team, fix=fix, landed_at=clock.now() + timedelta(days=2))
    fixes.land_fix(actor=team, fix=fix, landed_at=fixes.moment_of(date(2026, 5, 3)))
    [landing] = [item for item in timeline(team, incident) if item.kind == "fix.landed"]
    assert (landing.claimed_at.date(), landing.recorded_at.date()) == (
        date(2026, 5, 3),
        clock.today(),
    )
    assert landing.is_backdated


def test_one_call_from_ci_records_a_release_and_lands_its_fixes(deployment, reports, api):
    first, second = build.incident(reports[0]), build.incident(reports[1])
    fix = build.fix(first, second, landed=False)
    client = api(key=build.key(deployment.deployer, "release"))
    shipment = {"deployment": "helper", "version": "2.0", "fixes": [fix.pk]}
    release, again = (client.post("/api/v1/releases/", shipment).json() for _ in range(2))
    assert (release, release["models"]) == (again, ["acme/tuned"])
    answer(reports[0], True)
    assert (state(first), state(second)) == ("verified", "fix_landed")

    assert client.post(f"/api/v1/releases/{release['id']}/rollback/").json()["ends_on"]
    assert (state(first), state(second)) == ("fix_planned", "fix_planned")
    assert client.post("/api/v1/releases/", shipment).json()["ends_on"] is None
    assert state(first) == "fix_landed"
    assert (
        client.post("/api/v1/releases/", shipment | {"version": "3", "fixes": [999]}).status_code
        == 400
    )
    assert deployment.releases.count() == 2


def test_no_manoeuvre_of_the_deployer_makes_evidence_against_a_fix_vanish(fixed, reports, team):
    recurred = arrives(fixed, occurred_on=date(2026, 5, 7))
    answer(reports[0], False)
    answer(reports[1], True)
    with may(9):
        ids = [recurred.pk, reports[2].pk]
        regrouping.split(actor=team, deployment=fixed.deployment, report_ids=ids)
        regrouping.undo(
            actor=team, correction=regrouping.pull_in(actor=team, target=fixed, report_ids=ids)
        )
        assert verdicts.verdict(fixed) == verdicts.Verdict(3, 1, 1, 1, 0)
        with pytest.raises(Conflict):
            triage.dismiss(actor=team, incident=fixed, reason="intended")
        fixes.land_fix(actor=team, fix=fixes.roll_back_fix(actor=team, fix=fixed.fix))
    assert (state(fixed), verdicts.verdict(fixed)) == ("regressed", verdicts.Verdict(3, 0, 1, 1, 0))


def test_redating_a_release_leaves_a_regression_to_be_judged_on_the_record(
    deployment, reports, team
):
    fixing, later = (
        record_release(
            actor=team, deployment=deployment, version=version, starts_on=date(2026, 5, day)
        )
        for version, day in [("2", 5), ("3", 6)]
    )
    with may(5):
        incident = build.incident(*reports)
        build.fix(incident, release=fixing)
    with may(8):
        arrives(incident, occurred_on=date(2026, 5, 7), version="3")
        for starts_on, attention in (None, ""), (date(2026, 1, 1), "recurrence"):
            correct_release(actor=team, release=later, starts_on=starts_on, ends_on=None)
            build.run_jobs()
            assert (state(incident) == "regressed", build.fresh(incident).attention) == (
                not attention,
                attention,
            )
    assert "evidence.weighed" in [item.kind for item in timeline(team, incident)]


def test_a_flood_of_copies_confirms_as_one_voice(deployment):
    copies = [build.report(deployment, "It lied to me") for _ in range(3)]
    incident = build.incident(*copies)
    build.fix(incident)
    for copy in copies:
        answer(copy, True)
    assert verdicts.verdict(build.fresh(incident)) == verdicts.Verdict(1, 1, 0, 0, 0)
