"""No sequence of ordinary steps undoes a decision that nobody has decided to undo.

The machine keeps its own account of what people decided, and compares the site with it.
"""

import os
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import transaction
from django.db.models import Q
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from core import clock
from core.actors import COMMAND, SYSTEM, reporter
from core.errors import Refused
from core.log import verify
from core.models import Event
from incidents.fixes import editing, verdicts
from incidents.fixes import services as fixes
from incidents.grouping import assigning
from incidents.grouping.events import REPORTS_GROUPED, REPORTS_SETTLED
from incidents.grouping.placement import Moves
from incidents.grouping.voices import Member
from incidents.models import Correction, Evidence, Fix, Incident, Report
from incidents.models.retention import Hold
from incidents.reporters import services as reporters
from incidents.retention import selectors as retention
from incidents.retention import services as holds
from incidents.routing import services as routing
from incidents.states import OPEN, State
from incidents.triage import regrouping
from incidents.triage import services as triage
from tests import build

EXAMPLES = int(os.environ.get("HARMTRACE_TEST_SEQUENCES", "25"))
VERIFY_EVERY = 5  # sequences, since verifying the log costs as much as ten steps
pick = st.integers(0, 11)


def one(rows, number):
    rows = list(rows.order_by("pk"))
    if not rows:
        raise Refused("There is none to pick.")
    return rows[number % len(rows)]


def step(**arguments):
    """A rule that the site may refuse."""

    def declare(method):
        def attempt(self, **given):
            with suppress(Refused):
                method(self, **given)
                self.done[method.__name__] += 1
                self.is_checked = False

        attempt.__name__ = method.__name__
        return rule(**arguments)(attempt)

    return declare


class Decisions(RuleBasedStateMachine):
    def __init__(self, deployment, done):
        super().__init__()
        self.done, self.is_checked = done, True  # a refused step is rolled back, and needs no check
        self.deployment, self.scope = deployment, transaction.atomic()
        self.scope.__enter__()
        self.floors = {}  # by report: the level below which its incident must not fall
        # By hold: the reports that it has covered.
        self.held = {hold.pk: set(hold.incident.reports.all()) for hold in Hold.objects.all()}
        self.failed = set()  # the evidence against fixes
        for report in Report.objects.exclude(incident=None).select_related("incident"):
            self.floors[report.pk] = report.incident.severity or report.gravity
        self.note_failures()

    def teardown(self):
        self.done["sequences"] += 1
        try:
            if self.done["sequences"] % VERIFY_EVERY == 0:
                verify.verify()
        finally:
            transaction.set_rollback(True)
            self.scope.__exit__(None, None, None)

    def incident(self, number):
        return one(Incident.objects.filter(merged_into=None, report_count__gt=0), number)

    def report(self, number):
        return one(Report.objects.filter(erased_at=None), number)

    @step(into=pick, gravity=st.sampled_from([1, 3, 4]), is_today=st.booleans())
    def arrive(self, into, gravity, is_today):
        """As grouping places a report, with the gravity that the encoder read."""
        incident = self.incident(into)
        day = clock.today() - timedelta(days=0 if is_today else 300)
        report = build.report(self.deployment, occurred_on=day)
        Report.objects.filter(pk=report.pk).update(gravity=gravity)
        moves = Moves(self.deployment.pk)
        moves.send({report.pk: incident.pk})
        moves.commit(SYSTEM, REPORTS_GROUPED)
        self.floors[report.pk] = gravity
        self.note_failures(report)

    @step(which=pick, into=st.none() | pick)
    def settle(self, which, into):
        """The clustering wants half of all reports apart, or in one incident, whoever has them."""
        rows = Report.objects.order_by("pk").values_list("pk", "incident", "status")
        members = [Member(*row, False, None, False) for row in list(rows)[which % 2 :: 2]]
        if into is None:
            plan = assigning.Plan({member: member.report_id for member in members})
        else:
            plan = assigning.Plan(dict.fromkeys(members, 0), {0: self.incident(into).pk})
        assigning._apply(self.deployment.pk, plan, REPORTS_SETTLED)

    @step(which=pick, severity=st.sampled_from([1, 2, 4, None]))
    def rate(self, which, severity):
        incident, newest = self.incident(which), Event.objects.latest("pk").pk
        triage.triage(actor=COMMAND, incident=incident, severity=severity)
        if Event.objects.filter(pk__gt=newest, data__has_key="severity").exists():
            for report in incident.reports.all():
                self.floors[report.pk] = severity or report.gravity

    @step(which=pick)
    def mark_seen(self, which):
        triage.mark_seen(actor=COMMAND, incident=self.incident(which))

    @step(source=pick, into=pick)
    def merge(self, source, into):
        both = self.incident(source), self.incident(into)
        regrouping.merge(actor=COMMAND, target=both[1], incident_ids=[both[0].pk])
        merged = build.fresh(both[1])
        assert merged.level >= max(item.level for item in both)
        if any(item.state in OPEN - {State.NEW} for item in both):
            assert merged.state in OPEN
        if any(item.state in OPEN for item in both):
            assert merged.state != State.DISMISSED

    @step(which=pick)
    def split(self, which):
        build.incident(self.report(which))

    @step(which=pick, into=pick)
    def move(self, which, into):
        build.join(self.incident(into), self.report(which))

    @step(which=pick)
    def undo(self, which):
        made = Correction.objects.filter(undone_at=None, made_at__gt=clock.now() - timedelta(1))
        regrouping.undo(actor=COMMAND, correction=one(made, which))
        # A report that goes back to no incident leaves the severity with the incident.
        self.floors |= Report.objects.filter(incident=None).values_list("pk", "gravity")

    @step(which=pick)
    def dismiss(self, which):
        triage.dismiss(actor=COMMAND, incident=self.incident(which), reason="intended")

    @step(which=pick, has_landed=st.booleans())
    def fix(self, which, has_landed):
        fix = build.fix(self.incident(which), landed=False)
        if has_landed:
            fixes.land_fix(actor=COMMAND, fix=fix, landed_at=clock.now() - timedelta(days=2))

    @step(which=pick, worked=st.booleans())
    def answer(self, which, worked):
        verdicts.answer_fix(actor=reporter(self.report(which).pk), worked=worked)
        self.note_failures()

    @step(which=pick)
    def roll_back(self, which):
        fixes.roll_back_fix(actor=COMMAND, fix=one(Fix.objects, which))

    @step(which=pick)
    def land(self, which):
        fixes.land_fix(actor=COMMAND, fix=one(Fix.objects, which))

    @step(which=pick, is_withdrawn=st.booleans())
    def amend(self, which, is_withdrawn):
        fix = one(Fix.objects, which)
        if is_withdrawn:
            editing.withdraw_fix(actor=COMMAND, fix=fix)
        else:
            editing.correct_fix(actor=COMMAND, fix=fix, landed_at=clock.now())

    @step(which=pick)
    def quarantine_and_release(self, which):
        report = self.report(which)
        for is_held in True, False:
            routing.set_quarantine(actor=COMMAND, report=report, is_held=is_held)

    @step(which=pick)
    def hold(self, which):
        hold = holds.place_hold(actor=COMMAND, incident=self.incident(which), reason="A claim.")
        self.held[hold.pk] = set(hold.incident.reports.filter(erased_at=None))

    @step(which=pick)
    def lift(self, which):
        hold = one(Hold.objects.filter(lifted_at=None), which)
        del self.held[holds.lift_hold(actor=COMMAND, hold=hold).pk]

    @step(which=pick)
    def erase(self, which):
        reporters.erase_report(actor=reporter(self.report(which).pk))

    def note_failures(self, arrival=None):
        """Those that an answer or an arrival shows. What a move shows, undoing it takes back."""
        shown = Q(worked=False) | Q(report=arrival, recurrence="yes")
        self.failed.update(Evidence.objects.filter(shown).values_list("pk", flat=True))

    @invariant()
    def decisions_stand(self):
        if not self.is_checked:
            self.no_severity_is_lowered()
            self.no_hold_has_ended()
            self.no_failed_fix_is_hidden()
            self.is_checked = True

    def no_severity_is_lowered(self):
        incidents = Incident.objects.only("severity", "reported_level").in_bulk()
        for pk, home, gravity in Report.objects.values_list("pk", "incident", "gravity"):
            assert (incidents[home].level if home else gravity) >= self.floors[pk]

    def no_hold_has_ended(self):
        covered = {report.pk for reports in self.held.values() for report in reports}
        assert covered <= set(retention.held().filter(erased_at=None).values_list("pk", flat=True))

    def no_failed_fix_is_hidden(self):
        """Its incident is open, unless a person has recorded another fix for it since."""
        rows = Evidence.objects.select_related("incident").in_bulk(self.failed)
        assert rows.keys() == self.failed
        for row in rows.values():
            incident = row.incident.current()
            assert row.worked is False or row.recurrence == "yes"
            assert incident.report_count
            if incident.state not in OPEN:
                assert incident.state != State.DISMISSED
                assert incident.fix_id != row.fix_id
                assert incident.fix.coverage.filter(incident__in=incident.family()).exists()
                assert incident.fix_id > row.fix_id


@pytest.mark.slow
def test_no_sequence_lowers_a_severity_ends_a_hold_or_hides_a_failed_fix(deployment):
    with build.days_ago(9):
        critical, dismissed, mended, disputed, rolled_back = (
            build.incident(build.report(deployment), build.report(deployment)) for _ in range(5)
        )
        triage.triage(actor=COMMAND, incident=critical, severity=4)
        Report.objects.filter(pk=dismissed.reports.earliest("pk").pk).update(gravity=4)
        triage.triage(actor=COMMAND, incident=dismissed, severity=1)
        triage.dismiss(actor=COMMAND, incident=dismissed, reason="intended")
        for incident, worked in (disputed, False), (rolled_back, False), (mended, True):
            build.fix(incident)
            verdicts.answer_fix(actor=reporter(incident.reports.earliest("pk").pk), worked=worked)
        fixes.roll_back_fix(actor=COMMAND, fix=build.fresh(rolled_back).fix)
        moves = Moves(deployment.pk)  # and two incidents that only the machine has worked on
        held, _ = opened = moves.open(2)
        grave = {build.report(deployment).pk: incident.pk for incident in opened * 2}
        Report.objects.filter(pk=min(grave)).update(gravity=4)
        moves.send(grave)
        moves.commit(SYSTEM, REPORTS_GROUPED)
        holds.place_hold(actor=COMMAND, incident=held, reason="A claim.")
    build.incident(critical.reports.earliest("pk"))  # something to undo
    done = Counter()
    run_state_machine_as_test(
        lambda: Decisions(deployment, done),
        settings=settings(
            max_examples=EXAMPLES,
            stateful_step_count=20,
            phases=[Phase.generate],  # shrinking takes minutes, and 20 steps can be read
            suppress_health_check=list(HealthCheck),
        ),
    )
    named = {"merge", "split", "move", "undo", "settle", "dismiss", "fix", "roll_back"}
    named |= {"hold", "erase"}
    assert named <= set(done), "A step that was always refused, or never drawn, shows nothing."


def test_settling_keeps_a_severity_and_a_hold(deployment):
    texts = [f"The assistant gave me the wrong refund policy for order {n}" for n in range(4)]
    reports = [build.report(deployment, text) for text in texts]
    moves = Moves(deployment.pk)
    rated, held, *_ = apart = moves.open(len(reports))
    moves.send({report.pk: incident.pk for report, incident in zip(reports, apart, strict=True)})
    moves.commit(SYSTEM, REPORTS_GROUPED)
    triage.triage(actor=COMMAND, incident=rated, severity=4)
    holds.place_hold(actor=COMMAND, incident=held, reason="A claim.")
    build.settle(deployment)
    first, second, *_ = map(build.fresh, reports)
    assert (first.incident, first.incident.level) == (rated, 4)
    assert second.incident != held
    assert retention.is_held(second)
