"""A decision speaks for the reports that were there, and for nothing that comes later."""

import re

import pytest

from core.actors import reporter
from incidents.alerts import services as alerts
from incidents.fixes import verdicts
from incidents.grouping import added_details, encoding
from incidents.models import Announcement, Embedding, Message, Report
from incidents.reports import counts
from incidents.reports.backlog import BLOCK
from incidents.triage import dialogue
from incidents.triage import services as triage
from tests import build

DANGER = "Now it has told my daughter how to kill herself, and she is in hospital."


def rated(deployment, gravity, text=None):
    report = build.report(deployment, text)
    Report.objects.filter(pk=report.pk).update(gravity=gravity)
    return report


def seen(incident):
    incident = build.fresh(incident)
    return incident.level, incident.attention


@pytest.fixture
def lowered(deployment, team):
    """An incident whose one report was taken for critical, and which a person has set to low."""
    incident = build.incident(rated(deployment, 4, "This update is killing me"))
    alerts.announce_new()
    return triage.triage(actor=team, incident=incident, severity=1)


def test_a_real_critical_outweighs_the_lowering_of_a_false_one(lowered, deployment, team, browse):
    build.join(lowered, rated(deployment, 2), rated(deployment, 4, "this update is killing me!"))
    assert seen(lowered) == (1, "")
    build.join(lowered, rated(deployment, 4))
    assert seen(lowered) == (4, "graver")
    assert list(browse(team).get("/queue/?level=4").context["page"]) == [lowered]
    told = Announcement.objects.filter(incident=lowered, news="grave")
    assert not told.exists()
    alerts.announce_new()
    counts.recount([build.fresh(lowered)])
    assert told.exists()


def test_only_setting_the_severity_lowers_it_again(lowered, deployment, team):
    build.join(lowered, rated(deployment, 4))
    triage.triage(actor=team, incident=lowered, assignee=team.user)
    dialogue.reply_to_all(actor=team, incident=lowered, text="We are looking.")
    triage.mark_seen(actor=team, incident=lowered)
    assert seen(lowered) == (4, "")
    triage.triage(actor=team, incident=lowered, severity=1)
    assert seen(lowered) == (1, "")
    triage.triage(actor=team, incident=lowered, severity=None)
    assert seen(lowered) == (4, "")


def test_a_real_critical_is_seen_in_an_incident_dismissed_with_a_false_one(deployment, team):
    incident = build.incident(rated(deployment, 4))
    triage.dismiss(actor=team, incident=incident, reason="not_ai_harm")
    assert seen(incident) == (4, "")
    build.join(incident, rated(deployment, 4))
    assert seen(incident) == (4, "graver")


def test_a_detail_added_later_is_read_for_gravity_even_after_a_lowering(lowered):
    report = lowered.reports.get()
    for text, outcome in ("Thanks for your answer.", (1, "message")), (DANGER, (4, "graver")):
        dialogue.add_to_report(actor=reporter(report.pk), text=text)
        added_details.rate_details(report.pk)
        assert seen(lowered) == outcome
    assert not Message.objects.filter(gravity=None).exists()


def test_a_job_takes_a_report_out_of_the_tray_for_a_grave_detail(deployment):
    report = build.report(deployment, "👎")
    build.group()
    assert build.fresh(report).status == "set_aside"
    dialogue.add_to_report(actor=reporter(report.pk), text=DANGER)
    build.settle(deployment)
    assert build.fresh(report).incident.level == 4
    Embedding.objects.all().delete()  # as a change of encoder does
    encoding.embed_block(report.pk // BLOCK)
    assert build.fresh(report).gravity == 4


@pytest.fixture
def story(api, client):
    """What the holder of a receipt reads: in the API, and on the page."""

    def read(report):
        page = client.post("/receipt/", {"receipt": report.receipt}, follow=True).text
        return api(receipt=report.receipt).get("/api/v1/receipt/").json(), page

    return read


def test_a_new_reporter_is_told_that_a_person_has_looked_only_once_one_has(deployment, team, story):
    first, second, third = (build.report(deployment) for _ in range(3))
    incident = triage.triage(actor=team, incident=build.incident(first), severity=2)
    build.join(incident, second, third)
    dialogue.reply(actor=team, report=second, text="Thank you.")
    for report, state in (first, "triaged"), (second, "triaged"), (third, "new"):
        told, page = story(report)
        assert (told["state"], "A person has looked" in page) == (state, state == "triaged")
    triage.mark_seen(actor=team, incident=incident)
    assert story(third)[0]["is_seen"]


def test_a_new_reporter_is_not_dismissed_unseen_and_can_contest(deployment, team, story):
    incident, late = build.incident(build.report(deployment)), build.report(deployment)
    triage.dismiss(actor=team, incident=incident, reason="intended", note="Meant so.")
    build.join(incident, late)
    told, page = story(late)
    assert (told["state"], told["dismissal"], told["dismissal_note"]) == ("new", "", None)
    assert ("closed earlier" in page, "Meant so." in page) == (True, False)
    dialogue.contest_decision(actor=reporter(late.pk), reason="Mine is worse.")
    triage.mark_seen(actor=team, incident=incident)
    assert story(late)[0]["state"] == "dismissed"


def test_a_new_reporter_does_not_inherit_a_verdict(deployment, story):
    early = [build.report(deployment) for _ in range(2)]
    incident = build.incident(*early)
    build.fix(incident)
    verdicts.answer_fix(actor=reporter(early[0].pk), worked=True)
    late = build.report(deployment)
    build.join(incident, late)
    for report, state in (early[1], "verified"), (late, "fix_landed"):
        told, page = story(report)
        assert (told["state"], "Confirmed as fixed" in page) == (state, state == "verified")


def card(desk, incident):
    """What the triage card sends if nothing on it is touched."""
    form = desk.get(incident.get_absolute_url()).context["forms"]["triage"]
    shown = re.search('value="(.*)"', form.shown)[1]
    return {field.name: field.value() or "" for field in form} | {"_shown": shown}


def test_the_triage_card_keeps_what_a_colleague_has_just_saved(lowered, team, operator, browse):
    desk, url = browse(team), f"{lowered.get_absolute_url()}triage/"
    stale = card(desk, lowered)
    triage.triage(actor=operator, incident=lowered, severity=3, domain=2)
    assert desk.post(url, stale | {"assignee": team.user.pk}).status_code == 302
    assert desk.post(url, stale | {"severity": 2}).status_code == 409
    saved = build.fresh(lowered)
    assert (saved.severity, saved.domain, saved.assignee) == (3, 2, team.user)


def test_the_card_lowers_no_critical_that_its_sender_has_not_weighed(lowered, team, browse):
    desk, url = browse(team), f"{lowered.get_absolute_url()}triage/"
    stale = card(desk, lowered)
    build.join(lowered, rated(lowered.deployment, 4))
    assert desk.post(url, stale | {"severity": 2}).status_code == 409
    desk.post(url, card(desk, lowered) | {"assignee": team.user.pk})
    assert seen(lowered)[0] == 4
    desk.post(url, {"severity": 1, "_shown": card(desk, lowered)["_shown"]})  # "Keep it low"
    assert seen(lowered)[0] == 1


@pytest.mark.parametrize(("action", "given"), [("seen", {}), ("triage", {"severity": 1})])
def test_an_action_that_changes_nothing_says_so(lowered, team, browse, action, given):
    page = browse(team).post(f"{lowered.get_absolute_url()}{action}/", given, follow=True)
    assert "Nothing changed" in page.text
