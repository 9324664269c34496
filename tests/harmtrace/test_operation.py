"""Health, metrics, logs, failing jobs, and the settings that a public site refuses."""

import json
import logging
from datetime import timedelta
from ipaddress import ip_network

import pytest
from django.db import DatabaseError, OperationalError, connection, transaction
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from core import clock
from core.errors import Refused
from core.jobs import runner
from core.models import Event, Job
from harmtrace import logs, safety
from tests import build
from tests.servers import BIN, Site

TOKEN = "a-token-for-these-tests"


def scrape(client):
    text = client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
    samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
    return {(s.name.removeprefix("harmtrace_"), *s.labels.values()): s.value for s in samples}


def test_a_site_without_its_database_or_folder_is_alive_but_not_ready(site, client, settings):
    def down(*arguments):
        raise OperationalError

    assert client.get("/readyz").status_code == 200
    with connection.execute_wrapper(down):
        assert client.get("/healthz").status_code == 200
        answer = client.get("/readyz")
    assert (answer.status_code, answer.json()) == (503, {"database": False, "data_folder": True})
    folder, settings.DATA_DIR = settings.DATA_DIR, settings.DATA_DIR / "unmounted"
    answer, settings.DATA_DIR = client.get("/readyz"), folder
    assert (answer.status_code, answer.json()) == (503, {"database": True, "data_folder": False})


@pytest.mark.parametrize(("token", "sent"), [("", "Bearer "), (TOKEN, ""), (TOKEN, "Bearer é")])
def test_metrics_are_closed_without_the_token(site, client, settings, token, sent):
    settings.METRICS_TOKEN = token
    assert client.get("/metrics", headers={"Authorization": sent}).status_code == 404


def test_metrics_give_depth_oldest_job_and_time_to_group(deployment, client, settings):
    settings.METRICS_TOKEN = TOKEN
    assert ("time_to_group_seconds", "0.5") not in scrape(client)
    start = timezone.now() - timedelta(hours=1)
    for seconds in (0, 10, 20):
        with clock.at(start + timedelta(seconds=seconds)):
            build.report(deployment, f"It forgets all that I tell it, after {seconds} days.")
    Job.objects.filter(kind="embed").update(run_after=start)
    Job.objects.create(kind="mail", key="1", lane="mail:1", state="failed", error="No.")
    before = scrape(client)
    assert before["queue_depth", "grouping"] == len({j.key for j in runner.due(["grouping"])}) < 3
    assert before["oldest_job_seconds", "grouping"] >= 3600
    assert before["time_to_group_seconds", "0.95"] >= 3600  # they are still waiting
    assert (before["jobs_failed", "outbound"], before["queue_depth", "outbound"]) == (1, 0)
    with clock.at(start + timedelta(seconds=25)):
        runner.drain(["grouping"])
    after = scrape(client)
    assert (after["queue_depth", "grouping"], after["oldest_job_seconds", "grouping"]) == (0, 0)
    assert [after["time_to_group_seconds", q] for q in ("0.5", "0.95")] == [15, 25]


def test_the_operator_sees_failed_jobs_and_retries_one_or_all(operator, browse):
    jobs = [
        Job.objects.create(kind="mail", key=n, lane=f"mail:{n}", state="failed", error=f"<b>{n}")
        for n in "123"
    ]
    client = browse(operator)
    assert "Some jobs are failing" in client.get("/inbox/").text
    assert "&lt;b&gt;2" in client.get("/jobs/").text
    assert "Nothing to retry" in client.post("/jobs/retry/", {"job": "x"}, follow=True).text
    assert "Trying 1 job" in client.post("/jobs/retry/", {"job": jobs[1].pk}, follow=True).text
    assert list(runner.due(["outbound"])) == [jobs[1]]
    assert "Trying 2 jobs again" in client.post("/jobs/retry/", follow=True).text
    runner.drain(["outbound"])
    assert not Job.objects.filter(kind="mail").exists()
    assert [e.data["count"] for e in Event.objects.filter(kind="jobs.retried")] == [1, 2]


@pytest.mark.parametrize("formatter", [logs.Json(), logs.Text()], ids=["json", "text"])
def test_logs_say_what_failed_and_where_but_quote_nothing(site, caplog, monkeypatch, formatter):
    def fail(*arguments, **options):
        try:
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute("SELECT 1 FROM secret_diagnosis")
        except DatabaseError as error:
            raise ValueError("secret@example.org") from error

    caplog.handler.setFormatter(formatter)
    monkeypatch.setattr("core.organisations.views.render", fail)
    monkeypatch.setattr("core.keys.fingerprint", fail)
    client = Client(raise_request_exception=False, REMOTE_ADDR="192.0.2.7")
    assert client.get("/join/secret-token/?q=secret").status_code == 500
    assert client.get("/", headers={"Host": "192.0.2.7"}).status_code == 400
    logging.getLogger("library").error("Could not read %s", "secret")
    logging.getLogger("core.anything").error("It said %s.", OSError(28, "secret"))
    assert "secret" not in caplog.text.lower()
    assert "192.0.2.7" not in caplog.text
    for said in ("/join/<str:token>/", "ValueError", "caused by django.db", "in fail", "No space"):
        assert said in caplog.text
    if isinstance(formatter, logs.Json):
        assert [json.loads(line)["level"] for line in caplog.text.splitlines()] == ["error"] * 4


@pytest.fixture
def public(settings, tmp_path):
    settings.SITE_URL, settings.PROXIES = "https://harms.example.org", 1
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.DEFAULT_FROM_EMAIL, settings.DATA_DIR = "harms@example.org", tmp_path
    safety.require("0.0.0.0")
    return settings


@pytest.mark.parametrize(
    ("setting", "value", "named"),
    [
        ("SITE_URL", "http://harms.example.org", "HARMTRACE_URL"),
        ("PROXIES", 0, "HARMTRACE_PROXIES"),
        ("IS_DEMO", True, "demo"),
        ("SECRET_KEY", "short", "site.key"),
        ("SECRET_KEY", safety.TEST_KEY_MARK + "x" * 64, "site.key"),
        ("EMAIL_BACKEND", "django.core.mail.backends.console.EmailBackend", "EMAIL_URL"),
        ("EMAIL_HOST", "mail.example.org", "smtp+tls"),
        ("DEFAULT_FROM_EMAIL", "harmtrace@localhost", "HARMTRACE_MAIL_FROM"),
        ("LLM_URL", "http://models.example.org/v1", "HARMTRACE_LLM_URL"),
        ("METRICS_TOKEN", "short", "HARMTRACE_METRICS_TOKEN"),
        ("WEBHOOK_ALLOW", [ip_network("::/0"), ip_network("0.0.0.0/0")], "WEBHOOK_ALLOW"),
    ],
)
def test_a_public_site_refuses_each_unsafe_setting_by_name(public, setting, value, named):
    setattr(public, setting, value)
    with pytest.raises(Refused) as refusal:
        safety.require()
    [_, fault] = str(refusal.value).splitlines()
    assert named in fault


def test_a_public_site_refuses_an_open_folder_and_a_plain_remote_database(public, monkeypatch):
    public.DATA_DIR.chmod(0o755)
    monkeypatch.setitem(public.DATABASES["default"], "HOST", "db.example.org")
    assert [fault.split(":")[0] for fault in safety.faults()] == ["HARMTRACE_DATA", "DATABASE_URL"]


def test_loopback_needs_nothing_and_any_other_host_needs_all(settings):
    for host in ("127.0.0.1", "localhost", "::1"):
        safety.require(host)
    with pytest.raises(Refused, match=r"(?s)HARMTRACE_URL.*HARMTRACE_PROXIES.*EMAIL_URL"):
        safety.require("0.0.0.0")


@pytest.mark.parametrize(
    "command",
    [["harmtrace", "serve"], ["celery", "-A", "harmtrace", "-b", "memory://", "worker"]],
    ids=["serve", "worker"],
)
def test_no_process_of_an_unsafe_public_site_starts(tmp_path, command):
    site = Site(tmp_path, BIN / command[0], HARMTRACE_URL="http://harms.example.org")
    done = site.run(*command[1:], check=False)
    assert done.returncode == 1
    assert done.stderr.startswith(("CommandError: This site faces", "This site faces the public"))
