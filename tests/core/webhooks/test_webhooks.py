"""Signing, sending and retrying webhooks, and the guard on their addresses."""

import json
import socket
import time
from datetime import UTC, datetime, timedelta
from ipaddress import ip_network

import pytest
import standardwebhooks
from django.urls import reverse
from django.utils import timezone
from django.utils.http import http_date

from core.errors import Refused
from core.jobs import runner
from core.models import Delivery, Job, Webhook
from core.webhooks import delivery, guard, services, transport
from tests import build


@pytest.fixture
def hook(team, deployment, receiver):
    made, made.secret = services.add_webhook(
        actor=team, organisation=deployment.deployer, url=receiver.url
    )
    return made


@pytest.fixture
def names(monkeypatch):
    """Stands in for DNS: each look-up takes the next list of addresses from `names`."""
    answers, real = [], socket.getaddrinfo

    def look_up(host, port, *args, **kwargs):
        if host == "127.0.0.1":
            return real(host, port, *args, **kwargs)
        return [(0, 0, 0, "", (address, port)) for address in answers.pop(0)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return answers


def publish(hook):
    services.publish(hook.organisation_id, "thing.happened", [{"id": 1}], timezone.now())
    runner.drain(["outbound"])
    return Delivery.objects.order_by("pk").last()


def skip_to_the_next_attempt():
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
    runner.hurry(Job.objects.filter(kind="webhook"))
    runner.drain(["outbound"])


def test_signature_matches_the_published_vector(public_data):
    vector = json.loads((public_data / "vectors/standard-webhooks/sign.json").read_text())
    at = datetime.fromtimestamp(vector["timestamp"], UTC)
    secret = f"whsec_{vector['secret_base64']}"
    headers = delivery.signed_headers(secret, vector["id"], at, vector["payload"])
    assert headers["webhook-signature"] == vector["signature"]
    assert headers["webhook-timestamp"] == str(vector["timestamp"])


def test_receiver_can_verify_a_test_and_the_log_shows_it(hook, receiver, team, browse):
    client = browse(team)
    client.post(reverse("webhook_action", args=[hook.pk, "test"]))
    build.run_jobs()
    [(path, headers, body)] = receiver.requests
    assert path == "/hook?token=hush"
    assert standardwebhooks.Webhook(hook.secret).verify(body, headers)["type"] == "webhook.test"
    page = client.get(hook.get_absolute_url()).text
    assert "Delivered" in page and headers["webhook-id"] in page
    assert hook.secret[6:] not in page + str(list(Webhook.objects.values()))


def test_failure_is_retried_on_the_schedule_under_one_id_and_then_given_up(hook, receiver):
    receiver.status = 500
    sent = publish(hook)
    for seconds in (5, 300, 1800, *(hours * 3600 for hours in (2, 5, 10, 14, 20, 24))):
        wait = Job.objects.get(kind="webhook").run_after - timezone.now()
        assert wait.total_seconds() == pytest.approx(seconds, abs=3)
        skip_to_the_next_attempt()
    assert [headers["webhook-id"] for _, headers, _ in receiver.requests] == [sent.message_id] * 10
    assert not Job.objects.filter(kind="webhook").exists()


def test_new_message_neither_waits_for_a_retry_nor_loses_it(hook, receiver):
    receiver.status = 503
    first = publish(hook)
    receiver.status = 200
    assert publish(hook).is_delivered
    skip_to_the_next_attempt()
    assert build.fresh(first).outcomes == ["HTTP 503", "HTTP 200"]


def test_gone_switches_the_webhook_off_until_an_owner_switches_it_on(hook, receiver, team, browse):
    receiver.status = 410
    assert publish(hook).due_at is None
    publish(hook)
    assert len(receiver.requests) == 1
    receiver.status = 200
    browse(team).post(reverse("webhook_action", args=[hook.pk, "enable"]))
    assert publish(hook).is_delivered


def test_redirect_is_a_failure_and_is_not_followed(hook, receiver):
    receiver.status = 307
    assert not publish(hook).is_delivered
    assert len(receiver.requests) == 1


def test_answer_that_trickles_is_cut_off(hook, receiver, monkeypatch):
    monkeypatch.setattr(transport, "TIMEOUT", 0.6)
    receiver.trickles, started = True, time.monotonic()
    assert publish(hook).outcomes == ["No answer in time"]
    assert time.monotonic() - started < 2


def test_https_never_falls_back_to_plain_text(team, deployment, receiver):
    url = receiver.url.replace("http", "https")
    hook, _ = services.add_webhook(actor=team, organisation=deployment.deployer, url=url)
    assert not publish(hook).is_delivered
    assert not receiver.requests


def test_removed_webhook_gets_nothing_more(hook, receiver, team):
    services.send_test(actor=team, webhook=hook)
    services.remove_webhook(actor=team, webhook=hook)
    build.run_jobs()
    assert not receiver.requests and not runner.troubled().exists()


def test_log_keeps_thirty_days(hook):
    old, new = publish(hook), publish(hook)
    Delivery.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=31))
    delivery.prune()
    assert list(Delivery.objects.all()) == [new]


def test_guard_allows_public_addresses_and_the_operators_networks_only(settings):
    closed = """127.0.0.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 192.0.0.8
        198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%1 fd00::1 fec0::1
        ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 2001:db8::1"""
    assert not list(filter(guard.is_allowed, closed.split()))
    assert guard.is_allowed("93.184.215.14") and guard.is_allowed("2606:2800::1")
    settings.WEBHOOK_ALLOW = [ip_network("10.0.0.0/24")]
    assert list(filter(guard.is_allowed, closed.split())) == ["10.0.0.1"]


def test_one_closed_address_among_a_hosts_stops_the_connection(settings, names, monkeypatch):
    settings.WEBHOOK_ALLOW = [ip_network("127.0.0.1/32")]
    monkeypatch.setattr(socket.socket, "connect", lambda *args: pytest.fail("It connected."))
    names.append(["127.0.0.1", "10.0.0.1"])
    with pytest.raises(guard.NotPublic):
        transport.post("https://hooks.test/", b"", {})


def test_host_is_looked_up_once_and_no_proxy_is_used(receiver, names, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{receiver.server_port}")
    names.append(["127.0.0.1"])
    host = f"hooks.test:{receiver.server_port}"
    assert transport.post(f"http://{host}/in", b"{}", {}) == (204, "")
    [(path, headers, _)] = receiver.requests
    assert (path, headers["Host"]) == ("/in", host)  # a proxy is asked for the whole address


def test_address_is_vetted_again_at_each_attempt(hook, receiver, settings):
    settings.WEBHOOK_ALLOW = []
    assert publish(hook).outcomes == ["Not sent: the address is not public"]
    assert not receiver.requests


def test_unusable_address_is_refused_when_it_is_typed(team, deployment):
    urls = """ftp://hooks.test https://a:b@hooks.test https://hooks.test:99999 https://hooks.test/é
        hooks.test http://127.0.0.1/ http://[::1]/ http://[/"""
    for url in [*urls.split(), "https://hooks.test/\0", f"https://hooks.test/{'a' * 500}"]:
        with pytest.raises(Refused):
            services.add_webhook(actor=team, organisation=deployment.deployer, url=url)


@pytest.mark.parametrize(
    ("retry_after", "hours"), [("7200", 2), ("date", 3), ("9" * 400, 24), ("soon", 0), ("1", 0)]
)
def test_a_receiver_that_asks_for_a_pause_gets_it(hook, receiver, retry_after, hours):
    receiver.status = 429
    receiver.retry_after = retry_after.replace("date", http_date(time.time() + 3 * 3600))
    wait = publish(hook).due_at - timezone.now()
    assert abs(wait - max(timedelta(hours=hours), delivery.GAPS[0])) < timedelta(seconds=4)
    if hours:
        publish(hook)
        assert len(receiver.requests) == 1
