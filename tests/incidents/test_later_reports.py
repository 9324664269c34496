"""A decision speaks for the reports that were there, and for nothing that comes later."""

import pytest

from core.actors import reporter
from incidents.decisions import details
from incidents.models import Announcement, Message, Report
from incidents.services import alerts, dialogue, tally, triage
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
    tally.recount([build.fresh(lowered)])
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
        details.rate_details(report.pk)
        assert seen(lowered) == outcome
    assert not Message.objects.filter(gravity=None).exists()
