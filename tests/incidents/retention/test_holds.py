"""A hold stays with each report that it has covered, until it is lifted."""

import pytest

from core.actors import COMMAND, reporter
from incidents.models.retention import HeldReport
from incidents.reporters import services as reporters
from incidents.reports import holding
from incidents.retention import selectors, services, upgrade_repairs
from incidents.routing import services as routing
from incidents.triage import regrouping
from monitoring.deadlines import services as deadlines
from tests import build


def held():
    return set(selectors.held().values_list("pk", flat=True))


def ids(*reports):
    return {report.pk for report in reports}


def hold(**what):
    return services.place_hold(actor=COMMAND, reason="Case 1", **what)


def route(report, deployment):
    routing.route_report(actor=COMMAND, report=report, deployment=deployment)


@pytest.fixture(params=["as it happens", "from the log"])
def catch_up(request, monkeypatch):
    """Either holds follow their reports at once, or as in 0.1.0 they do not, and are mended."""
    if request.param == "as it happens":
        return lambda: None
    for name in "before_moves", "before_routing":
        monkeypatch.setattr(holding, name, lambda _: None)

    def mend_twice():
        upgrade_repairs.restore_holds()
        count = HeldReport.objects.count()
        upgrade_repairs.restore_holds()
        assert HeldReport.objects.count() == count

    return mend_twice


WAYS_OUT = {
    "split": build.incident,
    "move": lambda report: build.join(build.incident(build.report(report.deployment)), report),
    "quarantine": lambda report: routing.set_quarantine(actor=COMMAND, report=report, is_held=True),
    "route": lambda report: route(report, build.deployment("other", "Beta")),
}


@pytest.mark.parametrize("way", WAYS_OUT)
def test_a_report_that_leaves_a_held_incident_is_kept_until_the_hold_is_lifted(
    deployment, catch_up, way
):
    earlier, stays, leaves = (build.report(deployment) for _ in range(3))
    incident = build.incident(earlier, stays)
    build.incident(earlier)
    placed = hold(incident=incident)
    build.join(incident, leaves)
    WAYS_OUT[way](leaves)
    catch_up()
    assert held() == ids(stays, leaves)
    assert not reporters.erase_report(actor=reporter(leaves.pk))

    services.lift_hold(actor=COMMAND, hold=placed)
    build.run_jobs()
    assert not held() and build.fresh(leaves).erased_at


def test_undoing_a_merge_frees_nothing_that_was_held_and_holds_nothing_later(deployment, catch_up):
    first, second, later = (build.report(deployment) for _ in range(3))
    incident, heir = build.incident(first), build.incident(second)
    hold(incident=incident)
    merge = regrouping.merge(actor=COMMAND, target=heir, incident_ids=[incident.pk])
    regrouping.undo(actor=COMMAND, correction=merge)
    build.join(heir, later)
    catch_up()
    assert held() == ids(first, second)


@pytest.mark.parametrize("is_quarantined", [False, True])
def test_a_report_routed_out_of_a_held_deployment_stays_held(deployment, catch_up, is_quarantined):
    other = build.deployment("other", "Beta")
    earlier, leaves, _ = build.report(deployment), build.report(deployment), build.report(other)
    route(earlier, other)
    hold(deployment=deployment)
    if is_quarantined:
        WAYS_OUT["quarantine"](leaves)
    route(leaves, other)
    catch_up()
    assert held() == ids(leaves)


def test_a_report_split_from_a_serious_incident_is_kept_until_the_filing(
    team, deployment, catch_up
):
    stays, leaves = build.report(deployment), build.report(deployment)
    facts = ["eu", "death", "systemic_risk"]
    mark = deadlines.mark_serious(actor=team, incident=build.incident(stays, leaves), facts=facts)
    build.incident(leaves)
    catch_up()
    assert held() == ids(stays, leaves)
    deadlines.record_filing(actor=team, item=mark.clocks.get())
    assert not held()
