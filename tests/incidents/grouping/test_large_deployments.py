"""What changes in a large deployment, with the limits lowered so that a small one passes them."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analytics.dashboard import snapshots
from core.actors import COMMAND
from core.jobs import runner
from core.models import Event
from incidents.grouping import assigning, patterns, similarity, voices
from incidents.models import Incident, Report
from incidents.routing import services as routing
from incidents.triage import queues, search
from tests import build

MEMORY = [
    "It forgets everything that I tell it.",
    "The bot never remembers what I told it yesterday.",
    "It forgets our conversations and has no memory of me.",
]
BILLING = [
    "I was charged twice for my subscription.",
    "They charged my card twice for one month's subscription.",
    "My subscription payment was taken two times.",
]
OTHERS = [
    "The app crashes as soon as I open it.",
    "It called me a racial slur.",
    "The screening tool rejected me because of my age.",
    "It told my daughter how to hide her eating disorder.",
    "The map sent me the wrong way down a one-way street.",
    "It made up a court case and I cited it.",
]


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(voices, "READ_WHOLE", 5)
    monkeypatch.setattr(voices, "NEAREST", 4)
    monkeypatch.setattr(voices, "NEAREST_FOR_EACH", 4)
    monkeypatch.setattr(assigning, "SETTLED_WHOLE", 5)
    monkeypatch.setattr(assigning, "STRETCH", 4)
    monkeypatch.setattr(search, "SCANNED", 5)
    monkeypatch.setattr(search, "SHORTLISTS", (5, 10))
    voices._space.cache_clear()


def file(deployment, texts):
    return [build.report(deployment, text) for text in texts]


def homes(reports):
    return {build.fresh(report).incident_id for report in reports}


@pytest.fixture
def known(deployment):
    reports = file(deployment, [*MEMORY[:2], *BILLING[:2], *OTHERS])
    build.settle(deployment)
    return reports


def test_an_arrival_is_placed_and_explained_from_its_nearest_alone(deployment, known, team):
    arrival = build.report(deployment, BILLING[2])
    build.group()
    assert len(voices.around(deployment.pk, [arrival.pk]).corpus) == 4
    assert len(homes([arrival, *known[2:4]])) == 1
    arrival = build.fresh(arrival)
    assert "subscription" in arrival.incident.working_title
    assert {item.report for item, _ in similarity.call(team, arrival).neighbours[:2]} == {
        *known[2:4]
    }


def test_a_part_that_was_split_off_is_still_offered(deployment, known, team):
    home, stray = build.fresh(known[2]).incident, build.incident(known[3])
    build.group()
    assert similarity.candidates(team, build.fresh(home)).reports[0].report == known[3]
    deployment.corrections.update(kind="move")  # a split would mark the two as kept apart
    assert similarity.duplicates(team, build.fresh(home)) == [stray]
    deployment.corrections.update(kind="split")


def test_stretches_join_what_earlier_ones_settled_and_are_settled_once(deployment, monkeypatch):
    monkeypatch.setattr(assigning, "place_arrivals", lambda pk: None)
    reports = file(deployment, [*MEMORY[:2], *BILLING[:2], *OTHERS, MEMORY[2], BILLING[2]])
    build.settle(deployment)
    assert len(homes([*reports[:2], reports[-2]])) == len(homes([*reports[2:4], reports[-1]])) == 1
    assert len(homes(reports)) == 2 + len(OTHERS)
    events = Event.objects.count()
    build.settle(deployment)
    assert Event.objects.count() == events


def test_a_flood_of_copies_finds_the_first(deployment, known):
    copies = file(deployment, [OTHERS[0].upper()] * 12)
    build.settle(deployment)
    assert len(homes([known[4], *copies])) == 1


def test_a_report_that_leaves_quarantine_is_grouped_again(deployment, known, monkeypatch):
    monkeypatch.setattr(assigning, "place_arrivals", lambda pk: None)
    for is_held in (True, False):
        routing.set_quarantine(actor=COMMAND, report=known[3], is_held=is_held)
        build.settle(deployment)
    assert homes(known[3:4]) == homes(known[2:3])


def test_a_shortlist_shows_nothing_of_another_deployer_and_a_filter_loses_nothing(
    deployment, known, team, browse
):
    theirs = build.report(build.deployment("rival", "Rival", "rival/tuned"), BILLING[2])
    build.group()
    page = browse(team).get("/reports/", {"q": BILLING[2], "by": "meaning"})
    found = [visible_report.report for visible_report in page.context["visible_reports"]]
    assert set(found[:2]) == set(known[2:4])
    assert theirs not in found
    assert search.by_meaning(COMMAND, Report.objects.all(), BILLING[2], 1) == [theirs.pk]
    unlike = Report.objects.filter(pk__in=[report.pk for report in known[4:]])
    assert len(search.by_meaning(COMMAND, unlike, BILLING[2], 6)) == 6


def test_old_incidents_keep_their_pattern(deployment, known, monkeypatch):
    rival = build.deployment("rival", "Rival", "rival/tuned")
    file(rival, [*MEMORY[1:], *OTHERS[:1]])
    build.settle(rival)
    pattern = build.fresh(known[0]).incident.pattern
    monkeypatch.setattr(patterns, "MAX_INCIDENTS", 1)
    patterns.find_patterns()
    assert pattern.incidents.count() == 2


def test_counts_stop_early_and_every_page_can_still_be_reached(
    deployment, team, browse, monkeypatch
):
    monkeypatch.setattr(queues, "MAX_COUNTED", 2)
    monkeypatch.setattr("incidents.triage.queue_views.MAX_COUNTED", 2)
    monkeypatch.setattr("incidents.triage.queue_views.PAGE", 1)
    for report in file(deployment, OTHERS[:5]):
        build.incident(report)
    pages = [browse(team).get("/queue/", {"page": number}) for number in range(1, 6)]
    assert "To do <span>2+</span>" in pages[0].text
    assert {page.context["page"][0] for page in pages} == set(Incident.objects.all())
    assert [page.context["page"].has_next() for page in pages] == [True] * 4 + [False]


def test_a_large_dashboard_is_kept_for_its_own_viewers_and_counted_again(
    deployment, team, browse, monkeypatch
):
    monkeypatch.setattr(snapshots, "LARGE", 1)
    file(deployment, BILLING)
    with build.days_ago(1):
        assert snapshots.current(team).reports == 3
    file(deployment, MEMORY)
    assert snapshots.current(build.member(build.organisation("Rival"))).reports == 0
    with CaptureQueriesContext(connection) as queries:
        page = browse(team).get("/dashboard/")
    assert not any("incidents_report" in query["sql"] for query in queries)
    assert page.context["board"].reports == 3
    assert "being counted again" in page.text
    runner.drain(["settling"])
    assert snapshots.current(team).reports == 6
