from datetime import date

import pytest

from analytics.dashboard import charts, selectors
from analytics.explorer import figures
from tests import build


def counts(bars):
    return {bar.name: bar.count for bar in bars if bar.count}


@pytest.fixture
def two_deployers(deployment):
    rival = build.deployment("rival", "<b>Rival</b>", "rival/tuned")
    for made, day in (deployment, 2), (deployment, 4), (rival, 18):
        build.incident(build.report(made, occurred_on=date(2026, 3, day)))


def test_reports_are_counted_over_time_by_deployer_and_up_the_lineage(two_deployers, operator):
    board = selectors.dashboard(operator)
    assert [(bar.name, bar.count) for bar in board.over_time] == [
        ("2026-03-02", 2),
        ("2026-03-09", 0),
        ("2026-03-16", 1),
    ]
    assert counts(board.by_deployer) == {"Acme": 2, "<b>Rival</b>": 1}
    assert counts(board.by_model) == {"basis/one": 3, "acme/tuned": 2, "rival/tuned": 1}
    assert board.open_incidents == 3
    assert "&lt;b&gt;Rival&lt;/b&gt;" in charts.figures(board)["by_deployer"]["data"][0]["y"]


def test_a_deployer_counts_its_own_and_a_provider_its_models_without_names(two_deployers, team):
    assert counts(selectors.dashboard(team).by_model) == {"basis/one": 2, "acme/tuned": 2}
    provider = build.member(build.organisation("basis"))
    board = selectors.dashboard(provider)
    assert (counts(board.by_model), counts(board.by_deployer)) == (
        {"basis/one": 3},
        {selectors.OTHERS: 3},
    )
    assert selectors.dashboard(provider, "rival").reports == 0


def test_time_to_fix_counts_incidents_that_are_still_open(deployment, team):
    for opened, fixed in (10, 8), (10, 4), (4, None), (30, None):
        with build.days_ago(opened):
            incident = build.incident(build.report(deployment))
        if fixed:
            with build.days_ago(fixed):
                build.fix(incident)
    board = selectors.dashboard(team)
    # Of four, one is fixed on day 2. One drops out on day 4. Of the other two, one on day 6.
    assert [(step.days, step.share) for step in board.time_to_fix] == [
        (2, 0.25),
        (6, 0.625),
        (30, 0.625),
    ]
    assert (board.median_days, board.median_interval) == (6, (2, None))


def test_small_counts_are_marked_in_whole_numbers(two_deployers, operator):
    over_time = charts.figures(selectors.dashboard(operator))["over_time"]
    assert over_time["layout"]["yaxis"]["dtick"] == 1
    stack = [["2026", f"Source {number}", 3] for number in range(4)]
    assert figures.trends(stack[:1], [])["layout"]["yaxis"]["dtick"] == 1
    assert "dtick" not in figures.trends(stack, [])["layout"]["yaxis"]
