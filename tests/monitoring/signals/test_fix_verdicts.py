import pytest
from django.urls import reverse

from core import clock
from core.actors import COMMAND, SYSTEM, reporter
from core.errors import Conflict, Forbidden
from incidents.fixes import services as fixes
from incidents.fixes import verdicts
from incidents.grouping.events import REPORTS_GROUPED
from incidents.grouping.placement import Moves
from incidents.publishing import services as publishing
from incidents.triage import regrouping
from incidents.triage.timeline import timeline
from tests import build
from tests.monitoring.watching import file, listed, send_usage, server_of, watch

LANDED = 45  # days ago
BEFORE = range(LANDED + 56, LANDED, -2)
AFTER = range(LANDED - 1, 0, -1)


@pytest.fixture
def deployment(site):
    return listed()


def grouped(reports):
    """An incident that the machine made of these reports."""
    moves = Moves(reports[0].deployment_id)
    [incident] = moves.open()
    moves.send({report.pk: incident.pk for report in reports})
    moves.commit(SYSTEM, REPORTS_GROUPED)
    return build.fresh(incident)


def fixed(deployment, before=BEFORE, landed=LANDED, **fields):
    reports = file(deployment, before, **fields)
    with build.days_ago(landed):
        incident = grouped(reports)
        build.fix(incident)
    return build.fresh(incident), reports


def state(incident):
    return build.fresh(incident).state


def test_a_working_fix_is_verified_and_every_view_names_the_evidence(
    deployment, team, browse, client
):
    reports = file(deployment, BEFORE, "It gave me the wrong opening hours for branch {}.")
    build.settle(deployment)
    incident = build.fresh(reports[0]).incident
    with build.days_ago(LANDED):
        build.fix(incident)
    with build.days_ago(LANDED - 14):
        assert not watch("fix")
        assert "too early to say" in browse(team).get(f"/signals/incidents/{incident.pk}/").text
    [signal] = watch("fix")
    assert signal.facts["outcome"] == "fell" and state(incident) == "verified"
    assert watch("fix") == [signal]
    assert "Verified: reports fell." in [item.sentence for item in timeline(team, incident)]
    evidence = "Reports of this problem fell after the fix."
    assert evidence in client.post("/receipt/", {"receipt": reports[0].receipt}, follow=True).text
    assert evidence in browse(team).get(incident.get_absolute_url()).text
    publishing.publish(actor=team, incident=incident, title="Hours", summary="Wrong hours.")
    assert evidence in client.get(reverse("published_incident", args=[incident.pk])).text

    verdicts.answer_fix(actor=reporter(reports[0].pk), worked=False)
    assert state(incident) == "disputed"


@pytest.mark.parametrize("way_out", ["stay", "move", "split"])
def test_a_fix_that_does_nothing_gets_no_credit_wherever_its_reports_are_put(
    deployment, team, way_out
):
    incident, _ = fixed(deployment, range(LANDED + 56, LANDED, -1))
    first, *rest = file(deployment, [*AFTER, *AFTER[:14]], dated=False)
    build.join(incident, first, *(rest if way_out != "split" else ()))
    if way_out == "move":
        build.join(build.incident(*file(deployment, [0])), first, *rest)
    elif way_out == "split":
        build.join(build.incident(first), *rest)
    [signal] = watch("fix")
    assert signal.facts["outcome"] == "not_halved" and state(incident) == "fix_landed"


@pytest.mark.parametrize("cause", ["usage", "reports", "moves"])
def test_a_verdict_that_rests_on_the_deployer_is_self_reported_and_does_not_verify(
    deployment, team, browse, cause
):
    if cause == "moves":
        incident, _ = fixed(deployment, [LANDED + 1])
        build.join(incident, *file(deployment, BEFORE))
    else:
        incident, _ = fixed(
            deployment, **({"actor": server_of(deployment)} if cause == "reports" else {})
        )
    if cause == "usage":
        send_usage(deployment, dict.fromkeys(range(110), 500))
    [signal] = watch("fix")
    assert (signal.facts["outcome"], signal.facts["rests_on"]) == ("fell", [cause])
    assert state(incident) == "fix_landed"
    assert "This is self-reported" in browse(team).get(incident.get_absolute_url()).text


@pytest.mark.parametrize("is_undone", [False, True])
def test_unrelated_reports_gathered_before_the_fix_is_recorded_buy_no_verification(
    deployment, team, is_undone
):
    incident, others = grouped(file(deployment, [LANDED + 1])), grouped(file(deployment, BEFORE))
    with build.days_ago(LANDED + 0.5):
        merge = regrouping.merge(actor=team, target=incident, incident_ids=[others.pk])
    with build.days_ago(LANDED):
        build.fix(incident)
        if is_undone:
            regrouping.undo(actor=team, correction=merge)
    [signal] = watch("fix")
    assert (signal.facts["outcome"], signal.facts["rests_on"]) == ("fell", ["moves"])
    assert state(incident) == "fix_landed"


def test_hollowing_out_an_incident_so_that_new_reports_go_elsewhere_buys_no_verification(
    deployment,
):
    incident, reports = fixed(deployment)
    elsewhere = grouped(file(deployment, AFTER))
    with build.days_ago(LANDED - 0.5):
        build.join(elsewhere, *reports[1:])
    [signal] = watch("fix")
    assert (signal.facts["outcome"], signal.facts["rests_on"]) == ("fell", ["moves"])
    assert state(incident) == "fix_landed"


def test_a_fall_that_holds_without_the_reports_moved_in_still_verifies(deployment):
    incident, _ = fixed(deployment)
    build.join(incident, *file(deployment, [LANDED + 3, LANDED + 30]))
    [signal] = watch("fix")
    assert (signal.facts["before"], signal.facts["rests_on"]) == (15, [])
    assert state(incident) == "verified"


def test_a_fall_that_follows_usage_is_no_verdict(deployment):
    fixed(deployment)
    send_usage(deployment, {ago: 5000 if ago > LANDED else 50 for ago in range(110)})
    assert not watch("fix")


def test_a_backdated_landing_buys_no_verdict(deployment):
    incident = build.incident(*file(deployment, BEFORE))
    fix = build.fix(incident, landed=False)
    with build.days_ago(LANDED):
        claimed = clock.now()
    fixes.land_fix(actor=COMMAND, fix=fix, landed_at=claimed)
    for days_on in 0, 64:
        with build.days_ago(-days_on):
            assert not watch("fix")


def test_reports_that_wait_for_the_encoder_hold_the_verdict_back(deployment):
    fixed(deployment)
    waiting = file(deployment, [LANDED - 2])
    assert not watch("fix")
    build.incident(*waiting)
    assert watch("fix")


def test_with_no_baseline_or_no_evidence_it_is_unverified_after_eight_weeks(site, browse):
    deployment = listed(90)
    incident, _ = fixed(deployment, [*range(88, 70, -1)] * 2, landed=70)
    assert not watch("fix")
    verdicts.lapse_unverified()
    assert state(incident) == "unverified"
    page = browse(build.member(deployment.deployer)).get(f"/signals/incidents/{incident.pk}/").text
    assert "needs 56 monitored days before the fix, and there were 20" in page


def test_outside_evidence_follows_a_merge_yields_to_a_recurrence_and_lapses_on_rollback(
    deployment, team
):
    incident, _ = fixed(deployment, [5], landed=3)
    given = {"incident": incident, "fix": incident.fix, "kind": "retest"}
    with pytest.raises(Forbidden):
        verdicts.corroborate(actor=team, **given)
    for holds, after in (True, "verified"), (False, "fix_landed"), (True, "verified"):
        verdicts.corroborate(actor=SYSTEM, holds=holds, **given)
        assert state(incident) == after
    heir = build.incident(*file(deployment, [9]))
    regrouping.merge(actor=team, target=heir, incident_ids=[incident.pk])
    assert state(heir) == "verified"

    fixes.roll_back_fix(actor=team, fix=incident.fix)
    with pytest.raises(Conflict):
        verdicts.corroborate(actor=SYSTEM, **given)
    with build.days_ago(2):
        fixes.land_fix(actor=team, fix=incident.fix)
    assert state(heir) == "fix_landed"
    build.join(heir, *file(deployment, [0]))
    verdicts.corroborate(actor=SYSTEM, **given)
    assert state(heir) == "regressed"
