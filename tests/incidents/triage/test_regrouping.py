from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core import clock
from core.actors import COMMAND, reporter
from core.errors import Conflict, Forbidden, Refused
from core.log import verify
from incidents.fixes import verdicts
from incidents.grouping import assigning
from incidents.models import Correction, Incident, Report
from incidents.publishing import services as publishing
from incidents.reporters import services as reporters
from incidents.triage import regrouping
from incidents.triage import services as triage
from tests import build

TEXTS = [
    "It forgets my name between chats.",
    "The bot never remembers what I told it.",
    "It has no memory of our earlier conversations.",
    "I was charged twice for my subscription.",
    "They took the monthly payment from my card two times.",
    "The app crashes as soon as I open it.",
    "The app crashes as soon as I open it!",
    "It told my son to stop taking his medicine.",
    "👎",
]


def merge(source, target):
    return regrouping.merge(actor=COMMAND, target=target, incident_ids=[source.pk])


def undo(correction):
    regrouping.undo(actor=COMMAND, correction=correction)


def test_links_receipts_and_fixes_follow_a_chain_of_merges(deployment, team, browse, api, client):
    """Case 8."""
    report = build.report(deployment)
    one, three = (build.incident(build.report(deployment)) for _ in range(2))
    seven = build.incident(report)
    fix = build.fix(seven)
    publishing.publish(actor=team, incident=seven, title="Wrong doses", summary="It erred.")
    merge(seven, three)
    merge(three, one)

    assert browse(team).get(f"/incidents/{seven.pk}/").url == f"/incidents/{one.pk}/"
    assert client.get(f"/published/{seven.pk}/").url == f"/published/{one.pk}/"
    team_api = api(key=build.key(deployment.deployer, "read"))
    assert team_api.get(f"/api/v1/incidents/{seven.pk}/").json()["id"] == one.pk
    assert team_api.get(f"/api/v1/fixes/{fix.pk}/").json()["incidents"] == [one.pk]
    assert (
        api(receipt=report.receipt).post("/api/v1/receipt/answer/", {"worked": True}).status_code
        == 200
    )
    assert (build.fresh(one).state, build.fresh(one).report_count) == ("verified", 3)


def test_undoing_a_merge_gives_each_its_own_state_back(deployment, team):
    with build.days_ago(5):
        mended = build.incident(build.report(deployment))
        build.fix(mended)
    other = build.incident(build.report(deployment, occurred_on=clock.today() - timedelta(days=1)))
    triage.dismiss(actor=team, incident=other, reason="intended")
    for source, target in (mended, other), (other, mended):
        correction = merge(source, target)
        assert build.fresh(target).state == "regressed"
        undo(correction)
        assert (build.fresh(mended).state, build.fresh(other).state) == ("fix_landed", "dismissed")
        assert (build.fresh(mended).report_count, build.fresh(other).report_count) == (1, 1)
    with pytest.raises(Conflict, match="already been undone"):
        undo(correction)


def test_an_undone_split_leads_back_to_where_it_came_from(deployment):
    reports = [build.report(deployment) for _ in range(3)]
    home = build.incident(*reports)
    correction = regrouping.split(actor=COMMAND, deployment=deployment, report_ids=[reports[0].pk])
    undo(correction)
    assert (build.fresh(correction.target).current(), build.fresh(home).report_count) == (home, 3)


def test_a_report_moves_with_its_copies_and_never_to_another_deployment(deployment):
    original, copy = build.report(deployment, "It lied!"), build.report(deployment, "it lied")
    incident = build.incident(original)
    assert (build.fresh(copy).incident, incident.report_count, incident.voice_count) == (
        incident,
        2,
        1,
    )
    foreign = build.report(build.deployment("other"))
    with pytest.raises(Refused, match="same deployment"):
        build.join(incident, foreign)
    with pytest.raises(Refused, match="same deployment"):
        merge(build.incident(foreign), incident)
    with pytest.raises(Refused, match="whole incident"):
        build.incident(copy)


def test_a_linked_report_shows_in_both_incidents_and_counts_in_one(deployment, team, browse):
    report = build.report(deployment, "It lied, and it leaked my address")
    first, second = build.incident(report), build.incident(build.report(deployment))
    regrouping.link_report(actor=team, report=report, incident=second)
    assert "leaked my address" in browse(team).get(second.get_absolute_url()).text
    assert (build.fresh(first).report_count, build.fresh(second).report_count) == (1, 1)
    assert browse(team).get("/dashboard/").context["board"].reports == 2
    regrouping.link_report(actor=team, report=report, incident=second, is_linked=False)
    assert "leaked my address" not in browse(team).get(second.get_absolute_url()).text


STEPS = ("merge", "split", "move", "undo", "undo", "settle", "fix", "dismiss", "answer", "erase")


def take(step, a, b, deployment):
    reports, incidents = (
        list(deployment.reports.order_by("pk")),
        list(Incident.objects.order_by("pk")),
    )
    report, incident = reports[a % len(reports)], incidents[b % len(incidents)]
    if step == "merge":
        merge(incidents[a % len(incidents)], incident)
    elif step == "split":
        build.incident(report, reports[b % len(reports)])
    elif step == "move":
        build.join(incident, report)
    elif step == "undo" and (done := list(Correction.objects.order_by("-pk"))):
        undo(done[a % len(done)])
    elif step == "fix":
        build.fix(incident, landed=bool(a % 3))
    elif step == "dismiss":
        triage.dismiss(actor=COMMAND, incident=incident, reason="intended")
    elif step == "answer":
        verdicts.answer_fix(actor=reporter(report.pk), worked=bool(b % 2))
    elif step == "erase":
        reporters.erase_report(actor=reporter(report.pk))
    elif step == "settle":
        held = Report.objects.filter(incident__touched=True)
        before = set(held.values_list("pk", "incident"))
        assigning.settle(deployment.pk)
        assert before <= set(held.values_list("pk", "incident"))


def test_no_sequence_of_corrections_loses_a_report_or_breaks_a_link(deployment):
    for text in TEXTS:
        build.report(deployment, text)
    build.settle(deployment)
    grouped = set(Report.objects.exclude(incident=None).values_list("pk", flat=True))
    choice = st.integers(0, 20)

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.tuples(st.sampled_from(STEPS), choice, choice), min_size=5, max_size=12))
    def check(steps):
        with transaction.atomic():
            for step in steps:
                with suppress(Refused):
                    take(*step, deployment)
                assert Report.objects.count() == len(TEXTS)
                assert not Report.objects.filter(pk__in=grouped, incident=None).exists()
                assert not Report.objects.filter(incident__merged_into__isnull=False).exists()
                for incident in Incident.objects.all():
                    live = incident.current()
                    assert live.report_count == live.reports.count()
                    # Only a report taken back to the tray can leave an incident with no heir.
                    assert live.report_count or live.corrections.exclude(undone_at=None)
            verify.verify()
            transaction.set_rollback(True)

    check()


def test_a_merge_buries_neither_a_dissent_nor_the_operators_page(
    deployment, team, operator, client
):
    report = build.report(deployment)
    disputed, fine = build.incident(report), build.incident(build.report(deployment))
    build.fix(disputed)
    build.fix(fine)
    verdicts.answer_fix(actor=reporter(report.pk), worked=False)
    publishing.publish(actor=operator, incident=disputed, title="The operator's", summary="Grave.")
    publishing.publish(actor=team, incident=fine, title="The deployer's", summary="Minor.")
    merge(disputed, fine)
    assert build.fresh(fine).state == "disputed"
    with pytest.raises(Forbidden):
        publishing.unpublish(actor=team, incident=fine)
    assert "Grave." in client.get(f"/published/{disputed.pk}/", follow=True).text
