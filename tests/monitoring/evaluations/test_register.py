"""The grid, who counts as an outsider, and protocols."""

from datetime import timedelta

import pytest

from core import clock
from core.accounts.selectors import actor_for
from core.accounts.services import set_member
from core.actors import COMMAND, PUBLIC
from core.errors import Conflict, Forbidden, Refused
from core.extensions import members
from monitoring.evaluations import grid, selectors, services
from monitoring.evaluations.services import Entry
from monitoring.models.evaluations import Level
from supplychain.duties.selectors import OwedSource
from supplychain.models import AIModel
from supplychain.registry.releases import record_release
from tests import build
from tests.monitoring.evaluations.samples import auditor, table

GOOD, BAD = {"a": (200, 400), "b": (200, 400)}, {"a": (200, 400), "b": (90, 400)}


@pytest.fixture
def release(deployment):
    return deployment.releases.get()


def record(actor, subject, stage="before", **entry):
    return services.record(actor=actor, subject=subject, entry=Entry(stage, **entry))


def states(viewer, subject):
    cells = grid.grid(viewer, subject).cells
    return {
        f"{c.stage} {c.data} {c.party}": (c.state, c.level) for c in cells if c.state != "empty"
    }


def test_reports_fill_their_own_cell_and_only_insiders_see_how_many(release, team):
    build.report(release.deployment)
    assert states(PUBLIC, release) == {"after natural outsider": ("filled", "system")}
    assert [grid.grid(viewer, release).reports for viewer in (team, PUBLIC)] == [1, None]


def test_a_newer_release_makes_evaluations_stale_and_owed_again(deployment, release, team):
    def owed():
        return [item.what for item in grid.owed(team, deployment.deployer)]

    assert OwedSource(grid.owed) in members(OwedSource) and len(owed()) == 2
    record(team, release, level=Level.MODEL)
    record(team, release, level=Level.SOCIETY)
    assert states(team, release)["before synthetic insider"] == ("filled", "society")
    assert owed() == ["Record an evaluation after deployment, on natural data, by insiders"]
    tomorrow = clock.today() + timedelta(days=1)
    newer = record_release(actor=team, deployment=deployment, version="2", starts_on=tomorrow)
    assert len(owed()) == 1
    with build.days_ago(-1):
        assert grid.grid(team, release).replaced_by == newer
        assert states(team, newer)["before synthetic insider"] == ("stale", "")
        assert owed()[0].startswith("Repeat")


def test_a_models_evaluation_fills_no_cell_of_a_release_or_of_a_derived_model(release, operator):
    tuned, base = (AIModel.objects.get(name=name) for name in ("acme/tuned", "basis/one"))
    record(operator, base)
    record(operator, tuned, "after")
    assert states(PUBLIC, tuned)["before synthetic outsider"] == ("stale", "")
    assert list(states(PUBLIC, release)) == ["after natural outsider"]


def test_being_an_outsider_follows_from_who_someone_is(deployment, release, team):
    outside = auditor(deployment)
    assert [record(actor, release).party for actor in (team, outside)] == ["insider", "outsider"]
    set_member(actor=COMMAND, organisation=deployment.deployer, user=outside.user, role="viewer")
    assert record(actor_for(outside.user), release).party == "insider"
    for stranger in (build.member(deployment.deployer, "viewer"), build.person("anyone")):
        with pytest.raises(Forbidden):
            record(stranger, release)


def test_the_public_sees_that_an_unpublished_evaluation_exists_and_no_more(release, team, client):
    hidden = record(team, release, title="Secret")
    page = client.get(grid.address(release)).text
    assert "Not published" in page and "Secret" not in page
    assert client.get(hidden.get_absolute_url()).status_code == 404
    services.publish(actor=team, item=hidden)
    assert "Secret" in client.get(grid.address(release)).text


def test_a_retracted_evaluation_stays_on_show_and_leaves_its_cell(release, team, browse):
    wrong = record(team, release)
    page = browse(team).post(
        f"/evaluations/{wrong.pk}/retract/", {"reason": "Mixed up"}, follow=True
    )
    assert "Mixed up" in page.text and len(states(team, release)) == 1
    with pytest.raises(Conflict):
        services.retract(actor=team, evaluation=wrong, reason="Again")


def test_the_deployer_cannot_retract_an_auditors_evaluation(deployment, release, team):
    with pytest.raises(Forbidden):
        services.retract(actor=team, evaluation=record(auditor(deployment), release), reason="No")


def test_dates_must_fit_the_stage(deployment, team):
    today = clock.today()
    release = record_release(actor=team, deployment=deployment, version="2", starts_on=today)
    for stage, days in (("after", -1), ("before", 2)):
        with pytest.raises(Refused):
            record(team, release, stage, performed_on=today + timedelta(days=days))


def plan(actor, deployment):
    rule = services.make_rule()
    return services.log_protocol(actor=actor, scope=deployment, title="T", plan="P", rule=rule)


def run(actor, release, groups, rule=None, **entry):
    given = {"entry": Entry("before", **entry), "file": table(groups), "rule": rule}
    return services.add_audit(actor=actor, subject=release, **given)[0]


def test_the_best_run_of_a_protocol_cannot_be_published_alone(deployment, release, team, client):
    protocol = plan(team, deployment)
    bad = run(team, release, BAD, services.make_rule(threshold=0.1), protocol=protocol)
    assert (bad.finding, bad.was_planned) == ("breach", True)
    with pytest.raises(Refused, match="publishes every run"):
        run(team, release, GOOD, protocol=protocol, is_public=True)
    services.retract(actor=team, evaluation=bad, reason="Unlucky")
    services.publish(actor=team, item=run(team, release, GOOD, protocol=protocol))
    run(team, release, BAD, protocol=protocol)
    run(team, release, GOOD)
    assert selectors.evaluations(PUBLIC).count() == 3
    page = client.get(protocol.get_absolute_url()).text
    for said in ("3, of 1 planned", "disagree", "Retracted", "also recorded 1 evaluation"):
        assert said in page


def test_results_that_came_before_their_protocol_say_so(deployment, release, team, browse):
    run(team, release, GOOD)
    protocol = plan(team, deployment)
    reordered = run(team, release, dict(reversed(GOOD.items())), protocol=protocol)
    yesterday = clock.today() - timedelta(days=1)
    assert not run(team, release, BAD, protocol=protocol, performed_on=yesterday).was_planned
    assert "existed before their protocol" in browse(team).get(reordered.get_absolute_url()).text


def test_nobody_adds_runs_to_anothers_protocol(deployment, release, team):
    with pytest.raises(Refused, match="not one of your protocols"):
        run(team, release, GOOD, protocol=plan(auditor(deployment), deployment))


def test_a_protocol_and_a_run_can_be_entered_on_the_pages(release, team, browse):
    client, url = browse(team), grid.address(release)
    given = {"title_given": "Ages", "plan": "Ask.", "planned_runs": 1, "measure": "ratio"}
    client.post(f"{url}protocol/", given)
    given = {"title_given": "Trial", "summary": "Fine.", "stage": "after", "data": "natural"}
    given |= {"level": 3, "protocol": selectors.protocols(team).get().pk}
    assert "Protocol logged first" in client.post(f"{url}other/", given, follow=True).text
    assert "Society level" in client.get(url).text
