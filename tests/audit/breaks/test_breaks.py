"""Each kind of break, beside an innocent twin that must not be listed."""

from datetime import timedelta

import pytest

from audit.breaks import selectors
from core import clock
from core.actors import COMMAND, reporter
from core.log import events
from incidents.fixes import services as fixes
from incidents.fixes import verdicts
from incidents.grouping.events import REPORTS_GROUPED
from incidents.grouping.placement import Moves
from incidents.models import Contest
from incidents.models.referrals import Referral
from incidents.referrals.events import REFERRAL_MADE
from incidents.triage import dialogue, regrouping
from incidents.triage import services as triage
from incidents.triage.contests import rule_on_contest
from monitoring.deadlines import services as deadlines
from monitoring.models.signals import Signal
from monitoring.signals.events import SIGNAL_RAISED
from supplychain.duties.events import TIER_ASSESSED
from supplychain.models import AIModel
from supplychain.models.duties import Assessment, Tier
from tests import build
from tests.build import days_ago


@pytest.fixture
def new(deployment):
    def incident(days=0):
        with days_ago(days):
            report = build.report(deployment)
            made = build.incident(report)
        made.reporter = reporter(report.pk)
        return made

    return incident


@pytest.fixture
def listed(auditor):
    return lambda kind: {
        b.incident_id: b.outcome for b in selectors.breaks(auditor) if b.kind == kind
    }


def plan(incident, due_in):
    due_on = clock.today() + timedelta(days=due_in)
    return fixes.record_fix(
        actor=COMMAND, incidents=[incident], kind="prompt", description="Soon", due_on=due_on
    )


def test_an_incident_never_answered_or_answered_late(new, listed):
    never, late, prompt, _young = new(10), new(10), new(10), new(6)
    with days_ago(4):
        triage.triage(actor=COMMAND, incident=prompt)
    triage.triage(actor=COMMAND, incident=late)
    assert listed("unanswered") == {never.pk: "", late.pk: "Answered 3 days late."}


def test_neither_a_merge_nor_a_lower_tier_hides_a_missing_answer(new, listed, deployment):
    buried, answered = new(10), new(10)
    with days_ago(9):
        triage.triage(actor=COMMAND, incident=answered)
    regrouping.merge(actor=COMMAND, target=answered, incident_ids=[buried.pk])
    lowered = Assessment(deployment=deployment, tier=Tier.LOW, tier_before=Tier.MODERATE)
    events.save(COMMAND, TIER_ASSESSED, lowered)
    assert listed("unanswered")[answered.pk].startswith("Merged, unanswered")


def test_a_report_that_was_set_aside_and_never_answered(deployment, auditor):
    with days_ago(10):
        never, answered = build.report(deployment), build.report(deployment)
        moves = Moves(deployment.pk)
        moves.put([never.pk, answered.pk], None, "set_aside")
        moves.commit(COMMAND, REPORTS_GROUPED)
        dialogue.reply(actor=COMMAND, report=answered, text="Can you say more?")
    [found] = selectors.described(selectors.breaks(auditor))
    assert (found.kind, found.timeline) == ("unanswered", never.get_absolute_url())


def test_a_contested_dismissal(new, listed):
    contested, accepted = new(), new()
    for incident in (contested, accepted):
        triage.dismiss(actor=COMMAND, incident=incident, reason="other", note="No")
    dialogue.contest_decision(actor=contested.reporter, reason="It happened")
    assert listed("contested") == {contested.pk: ""}
    rule_on_contest(actor=COMMAND, contest=Contest.objects.get(), upheld=True, ruling="Yes")
    assert listed("contested") == {contested.pk: "The operator ruled for the reporter."}


def test_a_fix_overdue_landed_late_or_replaced_once_overdue(new, listed):
    owed, late, replaced, prompt, replanned, today = (new(21) for _ in range(6))
    with days_ago(20):
        made = {item: plan(item, 10) for item in (owed, late, replaced, prompt, replanned)}
        plan(today, 20)
    with days_ago(10):
        fixes.land_fix(actor=COMMAND, fix=made[prompt])
        plan(replanned, 30)
    fixes.land_fix(actor=COMMAND, fix=made[late])
    plan(replaced, 30)
    assert listed("overdue") == {
        owed.pk: "",
        late.pk: "Landed 9 days late.",
        replaced.pk: "It was dropped, and never landed.",
    }


def test_a_backdated_fix_even_after_its_rollback(new, listed):
    backdated, honest = new(), new()
    build.fix(honest)
    fix = plan(backdated, 1)
    fixes.land_fix(actor=COMMAND, fix=fix, landed_at=clock.now() - timedelta(days=30))
    fixes.roll_back_fix(actor=COMMAND, fix=fix)
    assert listed("backdated") == {backdated.pk: ""}


def test_a_landing_that_was_moved_back_afterwards(new, listed, deployment):
    incident, release = new(), deployment.releases.get()
    fix, earlier = build.fix(incident), clock.now() - timedelta(days=30)
    assert listed("backdated") == {}
    fixes.redate_fix(actor=COMMAND, fix=fix, release=release, landed_at=earlier)
    assert listed("backdated") == {incident.pk: ""}


def test_a_fix_never_verified_whether_or_not_the_job_has_run(new, listed):
    silent, confirmed, recent = new(61), new(61), new(61)
    with days_ago(60):
        build.fix(silent, confirmed)
        verdicts.answer_fix(actor=confirmed.reporter, worked=True)
    with days_ago(50):
        build.fix(recent)
    assert listed("unverified") == {silent.pk: ""}
    verdicts.lapse_unverified()
    assert listed("unverified") == {silent.pk: ""}
    verdicts.answer_fix(actor=silent.reporter, worked=True)
    assert listed("unverified") == {silent.pk: "Now verified."}


def test_a_regression_or_dispute_even_after_another_fix(new, listed, deployment):
    regressed, held, disputed = new(11), new(11), new(11)
    with days_ago(10):
        build.fix(regressed, held, disputed)
    build.join(regressed, build.report(deployment, occurred_on=clock.today()))
    build.join(held, build.report(deployment, occurred_on=clock.today() - timedelta(days=12)))
    verdicts.answer_fix(actor=disputed.reporter, worked=False)
    assert (listed("regressed"), listed("disputed")) == ({regressed.pk: ""}, {disputed.pk: ""})
    plan(regressed, 5)
    assert listed("regressed") == {regressed.pk: "Now fix planned, with another fix."}


def test_a_referral_ignored_or_answered_late(new, listed):
    model = AIModel.objects.get(name="basis/one")
    build.member(model.provider)

    def refer(due_in, answered=None):
        due_on = clock.today() + timedelta(days=due_in)
        item = Referral(incident=new(), ai_model=model, by_operator=True, due_on=due_on)
        if answered is not None:
            item.answer, item.cause = "accepted", "model"
            item.answered_at = clock.now() - timedelta(days=answered)
        events.save(COMMAND, REFERRAL_MADE, item)
        return item.incident_id

    ignored, late, _prompt, _open = refer(-5), refer(-5, 1), refer(-5, 5), refer(0)
    assert listed("ignored") == {ignored: "", late: "Answered 3 days late."}


def test_a_dismissed_signal(new, listed, deployment):
    dismissed, heeded = new(), new()
    for incident, state in [(dismissed, "dismissed"), (heeded, "acknowledged")]:
        signal = Signal(kind="surge", key=state, facts={}, series=[], state=state, reason="Noise")
        signal.deployment, signal.incident = deployment, incident
        events.save(COMMAND, SIGNAL_RAISED, signal)
    assert listed("signal") == {dismissed.pk: ""}


def test_a_legal_deadline_missed_or_called_off_at_the_last_minute(new, listed, team):
    missed, late, prompt, last_minute, early = incidents = [new(21) for _ in range(5)]
    facts = ["california", "frontier", "critical_safety"]  # 15 days
    with days_ago(20):
        marks = {i: deadlines.mark_serious(actor=team, incident=i, facts=facts) for i in incidents}
    with days_ago(19):
        deadlines.withdraw(actor=team, mark=marks[early], reason="A mistake")
    with days_ago(6):
        deadlines.record_filing(actor=team, item=marks[prompt].clocks.get())
        deadlines.withdraw(actor=team, mark=marks[last_minute], reason="Not so serious")
    deadlines.record_filing(actor=team, item=marks[late].clocks.get())
    assert listed("missed") == {missed.pk: "", late.pk: "Filed 5 days late."}
    assert listed("eve") == {last_minute.pk: ""}


def test_a_merge_just_before_the_answer_was_due(new, listed):
    sly, heir, timely, other = new(6), new(), new(2), new()
    regrouping.merge(actor=COMMAND, target=heir, incident_ids=[sly.pk])
    regrouping.merge(actor=COMMAND, target=other, incident_ids=[timely.pk])
    assert listed("eve") == {heir.pk: ""}


def test_a_downgrade_just_before_a_fix_was_due(new, listed):
    lowered, early, raised, landed = incidents = [new(21) for _ in range(4)]
    with days_ago(20):
        for incident in incidents:
            triage.triage(actor=COMMAND, incident=incident, severity=3)
            fix = plan(incident, 21)
    with days_ago(10):
        triage.triage(actor=COMMAND, incident=early, severity=1)
        fixes.land_fix(actor=COMMAND, fix=fix)
    for incident, severity in [(lowered, 1), (raised, 4), (landed, 1)]:
        triage.triage(actor=COMMAND, incident=incident, severity=severity)
    assert listed("eve") == {lowered.pk: ""}


def test_the_page_links_to_timelines_within_the_grant_in_a_bounded_number_of_queries(
    new, auditor, browse, django_assert_max_num_queries
):
    with days_ago(10):
        outside = build.incident(build.report(build.deployment("rival", "Rival", "rival/tuned")))
    first, client = new(10), browse(auditor)
    with django_assert_max_num_queries(80) as few:
        page = client.get("/audit/").text
    assert f'href="/incidents/{first.pk}/#timeline"' in page
    assert f"/incidents/{outside.pk}/" not in page
    count = len(few)
    for _ in range(4):
        plan(new(10), -2)
    with django_assert_max_num_queries(count):
        client.get("/audit/")
    assert client.get("/api/v1/breaks/?kind=unanswered&state=ended").json()["count"] == 4
    assert client.get("/audit/breaks.csv?kind=overdue").getvalue().count(b"#timeline") == 4
    for query, status in [("kind=x", 400), ("grant=x", 400), ("deployment=rival", 404)]:
        assert client.get(f"/audit/?{query}").status_code == status
