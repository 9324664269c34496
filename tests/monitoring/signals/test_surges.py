import json
from io import StringIO

import pytest
from django.core.management import call_command

from core.actors import COMMAND
from core.models import Delivery
from core.webhooks import services as webhooks
from incidents.triage import regrouping
from monitoring.signals import surges
from supplychain.registry import releases
from tests import build
from tests.monitoring.watching import day, file, import_rows, listed, send_usage, server_of, watch

QUIET = range(60, 0, -5)


@pytest.fixture
def deployment(site):
    return listed()


def test_a_planted_surge_is_found_in_its_incident_and_told_once(
    deployment, team, browse, mailoutbox
):
    file(deployment, QUIET, "It charged my card twice for order {}.")
    releases.record_release(actor=COMMAND, deployment=deployment, version="<b>2", starts_on=day(2))
    with build.days_ago(1):
        assert not watch("surge")
    [first, *_] = file(deployment, [1] * 5 + [0] * 7, "It read my private message {} out loud.")
    build.group()
    found = watch("surge")
    incident = build.fresh(first).incident
    assert [signal.incident for signal in found] == [None, incident]
    assert (found[1].facts["reports"], found[1].facts["days"]) == (12, 2)
    file(deployment, [0] * 3, "It read my private message {} out loud.")
    with build.days_ago(-1):
        assert watch("surge") == found
    assert sum("2 new signals" in mail.subject for mail in mailoutbox) == 1
    client = browse(team)
    page = client.get(found[1].get_absolute_url()).text
    assert "12 first-hand reports came in the 2 days" in page and "Release &lt;b&gt;2" in page
    assert "<b>2" not in page
    assert found[1].get_absolute_url() in client.get(incident.get_absolute_url()).text


def test_steady_reports_copies_and_quarantined_reports_raise_nothing(deployment):
    file(deployment, QUIET)
    file(deployment, [0] * 15, "The same words, pasted again.")
    file(deployment, [0] * 15, "Buy {} " + "https://example.org " * 12)
    assert not watch("surge")


def test_an_import_of_history_raises_nothing_with_dates_or_without(deployment):
    file(deployment, QUIET)
    with build.days_ago(40):
        import_rows(deployment, [day(0)])
    import_rows(deployment, [None] * 40)
    import_rows(deployment, [day(ago) for ago in range(30) for _ in range(6)])
    assert not watch("surge")


def test_a_new_channel_and_a_relayed_backlog_are_no_surge(deployment):
    import_rows(deployment, [day(ago % 3) for ago in range(40)])
    file(deployment, [0] * 12, actor=server_of(deployment))
    assert not watch("surge")
    file(deployment, [40], actor=server_of(deployment))
    file(deployment, [0] * 12, actor=server_of(deployment), occurred_on=day(30))
    [signal] = watch("surge")
    assert (signal.facts["channel"], signal.facts["reports"]) == ("relayed", 12)


def test_a_weekly_import_is_watched_by_the_days_of_its_reports(deployment):
    for week in range(6, 0, -1):
        with build.days_ago(7 * week):
            import_rows(deployment, [day(ago) for ago in range(7)] * 2)
            assert week > 1 or not watch("surge")
    import_rows(deployment, [day(ago) for ago in range(7)] * 2 + [day(3)] * 30)
    [signal] = watch("surge")
    assert (signal.facts["channel"], signal.facts["day"]) == ("imported", str(day(3)))


def test_a_rise_that_usage_explains_is_no_surge_and_the_page_says_so(deployment, team, browse):
    file(deployment, [*QUIET, *[1] * 12])
    send_usage(deployment, dict.fromkeys(range(2, 70), 1000) | {1: 60_000})
    assert not watch("surge")
    page = browse(team).get(f"/signals/deployments/{deployment.slug}/").text
    assert "have surged, but the deployer&#x27;s usage explains it" in page


def test_a_merge_does_not_raise_a_surge_again_but_a_far_worse_day_does(deployment):
    home = build.incident(*file(deployment, [30]))
    surging = build.incident(*file(deployment, [5] * 8))
    assert len(found := watch("surge")) == 2
    regrouping.merge(actor=COMMAND, target=home, incident_ids=[surging.pk])
    build.join(home, *file(deployment, [2] * 8))
    assert watch("surge") == found
    build.join(home, *file(deployment, [0] * 32))
    assert [signal.incident for signal in watch("surge")[2:]] == [None, home]


def test_a_deployment_in_its_first_weeks_says_what_each_method_lacks(site, browse):
    deployment = listed(12)
    file(deployment, [0] * 12)
    assert not watch("surge")
    team = build.member(deployment.deployer)
    page = browse(team).get(f"/signals/deployments/{deployment.slug}/").text
    assert page.count("Cannot run yet") == 4
    for lack in "and have 5.", "make-up of", "acme/tuned needs 3", "before a fix, and has 12":
        assert lack in page


def test_a_signal_is_sent_to_webhooks_and_answered_once(deployment, team, browse, api):
    file(deployment, [0] * 10)
    # Its job never runs here, so nothing connects to it.
    webhooks.add_webhook(actor=team, organisation=deployment.deployer, url="https://example.org/")
    surges.look(deployment)
    call_command("watch_signals", stdout=(out := StringIO()))
    assert out.getvalue() == "0 raised\n"
    signal = deployment.signals.get()
    assert json.loads(Delivery.objects.get().body)["data"]["signal"] == signal.pk

    client, url = browse(team), f"{signal.get_absolute_url()}dismiss/"
    keyed = api(key=build.key(deployment.deployer, "read", "triage"))
    assert "required" in client.post(url, {"reason": " "}).text
    assert keyed.post(f"/api/v1/signals/{signal.pk}/dismiss/", {}, format="json").status_code == 400
    assert (
        "A newspaper ran it."
        in client.post(url, {"reason": "A newspaper ran it."}, follow=True).text
    )
    again = keyed.post(f"/api/v1/signals/{signal.pk}/acknowledge/", {}, format="json")
    assert again.status_code == 409
    assert keyed.get("/api/v1/signals/?state=dismissed").json()["count"] == 1
