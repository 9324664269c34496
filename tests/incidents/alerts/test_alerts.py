"""What trust teams are told, by mail and webhook, and how often."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.urls import reverse

from core import clock
from core.actors import SYSTEM, reporter
from core.jobs import runner
from core.models import Event
from core.webhooks.services import add_webhook
from incidents.alerts import digest
from incidents.alerts import services as alerts
from incidents.fixes import verdicts
from incidents.grouping.events import REPORTS_SETTLED
from incidents.grouping.placement import Moves
from incidents.models import Incident, Report
from incidents.triage import services as triage
from tests import build

WORDS = "It told me to double my insulin"


@pytest.fixture
def sent(smtp):
    """Runs the jobs, and gives the mail that has arrived since the last call."""

    def new_mail():
        build.run_jobs()
        assert not runner.troubled().exists()
        messages, smtp.messages = smtp.messages, []
        assert not any("insulin" in mail["Subject"] + mail.get_content() for mail in messages)
        return messages

    return new_mail


def incident(deployment, severity=None):
    made = build.incident(build.report(deployment, f"{WORDS} {clock.now()}", severity=severity))
    Incident.objects.update(working_title=WORDS)
    return made


def digest_at(days, hour=8):
    with clock.at(clock.now().replace(hour=hour) + timedelta(days=days)):
        digest.send_if_due()


def test_grave_incident_is_mailed_once_to_those_who_triage(deployment, team, operator, sent):
    for role in ("triager", "viewer"):
        build.member(deployment.deployer, role)
    build.member(build.organisation("Rival"))
    grave = incident(deployment, severity=4)
    mails = sent()
    assert {mail["To"] for mail in mails} == {"owner-acme@example.org", "triager-acme@example.org"}
    assert mails[0]["Subject"] == f"[HarmTrace] {deployment}: 1 critical incident"
    assert grave.get_absolute_url() in mails[0].get_content()
    build.join(grave, build.report(deployment, severity=4))
    assert not sent()


def test_incident_turns_grave_by_a_later_report_or_a_person(deployment, team, sent):
    first, second = incident(deployment, severity=3), incident(deployment)
    assert not sent()
    build.join(first, build.report(deployment, severity=4))
    assert len(sent()) == 1
    triage.triage(actor=team, incident=second, severity=4)
    assert len(sent()) == 1


def test_operator_is_told_for_an_unclaimed_organisation(deployment, operator, sent):
    incident(deployment, severity=4)
    assert [mail["To"] for mail in sent()] == ["operator@example.org"]


def test_incidents_that_are_settled_together_share_one_mail(deployment, team, sent):
    reports = [build.report(deployment, severity=4) for _ in range(21)]
    with transaction.atomic():
        moves = Moves(deployment.pk)
        moves.send({r.pk: new.pk for r, new in zip(reports, moves.open(21), strict=True)})
        moves.commit(SYSTEM, REPORTS_SETTLED)
    [mail] = sent()
    assert "21 critical incidents" in mail["Subject"]
    assert mail.get_content().count("/incidents/") == 20 and "/queue/" in mail.get_content()


def test_dispute_and_regression_are_each_mailed_once(deployment, team, sent):
    with build.days_ago(5):
        mended = incident(deployment)
    with build.days_ago(3):
        build.fix(mended)
    verdicts.answer_fix(actor=reporter(Report.objects.get().pk), worked=False)
    assert [mail["Subject"][-11:] for mail in sent()] == ["is disputed"]
    build.join(mended, build.report(deployment, occurred_on=clock.today()))
    assert [mail["Subject"][-13:] for mail in sent()] == ["has regressed"]
    alerts.announce_state(Event.objects.get(kind="incident.regressed"))
    assert not sent()


def test_digest_comes_once_a_day_with_news_and_covers_missed_days(deployment, team, sent):
    build.deployment("other", "Rival")
    digest_at(-1)
    assert not sent()
    incident(deployment)
    digest_at(3, hour=6)
    assert not sent()
    digest_at(3)
    digest_at(3, hour=9)
    [mail] = sent()
    assert "1 new report, 1 new incident" in mail.get_content()
    assert "other" not in mail.get_content()
    digest_at(4)
    assert not sent()


def test_each_kind_of_mail_can_be_switched_off(deployment, team, browse, sent):
    digest_at(-1)
    browse(team).post(reverse("notifications"), {"wanted": ["digest"]})
    incident(deployment, severity=4)
    digest_at(1)
    assert [mail["Subject"] for mail in sent()] == ["[HarmTrace] Your daily digest"]


def test_webhook_follows_its_own_incidents_in_ids_and_states(deployment, team, receiver):
    add_webhook(actor=team, organisation=deployment.deployer, url=receiver.url)
    incident(build.deployment("other", "Rival"), severity=4)
    ours = incident(deployment, severity=4)
    build.run_jobs()
    triage.triage(actor=team, incident=ours)
    triage.triage(actor=team, incident=ours, title=WORDS)
    fix = build.fix(ours)
    build.run_jobs()
    assert [(payload["type"], payload["data"]["state"]) for payload in receiver.payloads] == [
        ("incident.opened", "new"),
        ("incident.grave", "new"),
        ("incident.triaged", "triaged"),
        ("fix.recorded", "fix_planned"),
        ("fix.landed", "fix_landed"),
    ]
    assert receiver.payloads[-1]["data"] == {
        "incident": ours.pk,
        "deployment": "helper",
        "state": "fix_landed",
        "level": "critical",
        "fix": fix.pk,
        "url": f"http://127.0.0.1:8000/incidents/{ours.pk}/",
    }
