"""A dismissal has one outcome, however many contest it."""

import pytest

from core.actors import COMMAND, reporter
from core.errors import Conflict
from incidents.models import Contest
from incidents.routing import services as routing
from incidents.triage import dialogue, regrouping
from incidents.triage import services as triage
from incidents.triage.contests import rule_on_contest
from incidents.triage.timeline import timeline
from tests import build


@pytest.fixture
def reports(deployment):
    return [build.report(deployment) for _ in range(3)]


@pytest.fixture
def dismissed(reports):
    return triage.dismiss(actor=COMMAND, incident=build.incident(*reports), reason="intended")


def contest(report):
    return dialogue.contest_decision(actor=reporter(report.pk), reason="It is a harm.")


def rule(made, upheld, ruling="So it is."):
    rule_on_contest(actor=COMMAND, contest=made, upheld=upheld, ruling=ruling)


def outcomes():
    return list(Contest.objects.order_by("pk").values_list("upheld", flat=True))


@pytest.mark.parametrize(("upheld", "state"), [(True, "triaged"), (False, "dismissed")])
def test_one_ruling_settles_every_contest_of_a_dismissal(dismissed, reports, upheld, state):
    first, second = map(contest, reports[:2])
    rule(first, upheld, "We wrote to kim@example.org, and weighed it.")
    with pytest.raises(Conflict, match="has been ruled on"):
        rule(second, not upheld)
    assert (outcomes(), build.fresh(dismissed).state) == ([upheld, upheld], state)
    assert build.fresh(second).ruling == "We wrote to [email], and weighed it."


def test_upholding_a_later_contest_overturns_the_earlier_ruling(dismissed, reports):
    rule(contest(reports[0]), False)
    rule(contest(reports[1]), True)
    assert (outcomes(), build.fresh(dismissed).state) == ([True, True], "triaged")


def test_a_dismissal_that_was_taken_back_cannot_be_said_to_stand(dismissed, reports):
    made = contest(reports[0])
    triage.reopen(actor=COMMAND, incident=dismissed)
    with pytest.raises(Conflict, match="reopened"):
        rule(made, False)


def test_the_operator_corrects_a_ruling_either_way(dismissed, reports, operator, browse):
    first, _ = map(contest, reports[:2])
    rule(first, False, "First words.")
    for given, upheld, state in ("yes", True, "triaged"), ("no", False, "dismissed"):
        browse(operator).post(f"/contests/{first.pk}/correct/", {"upheld": given, "ruling": given})
        assert (outcomes(), build.fresh(dismissed).state) == ([upheld, upheld], state)
    assert "First words." in browse(operator).get(dismissed.get_absolute_url()).text


def test_undoing_a_merge_does_not_bring_back_an_overturned_dismissal(dismissed, reports):
    made, other = contest(reports[0]), build.incident(build.report(dismissed.deployment))
    merge = regrouping.merge(actor=COMMAND, target=other, incident_ids=[dismissed.pk])
    rule(made, True)
    regrouping.undo(actor=COMMAND, correction=merge)
    assert build.fresh(dismissed).state == "triaged"


def test_a_ruling_does_not_reach_the_company_that_the_report_was_routed_to(dismissed, reports):
    made, other = contest(reports[0]), build.deployment("other", "Other")
    second = build.incident(
        routing.route_report(actor=COMMAND, report=reports[0], deployment=other)
    )
    triage.dismiss(actor=COMMAND, incident=second, reason="intended")
    rule(made, True)
    assert (build.fresh(dismissed).state, build.fresh(second).state) == ("triaged", "dismissed")
    assert "contest.ruled" not in [item.kind for item in timeline(COMMAND, second)]
