"""Running where people run it: on other systems, behind proxies and poolers, with TLS services."""

import http.client
import json
import os
import re
import shutil
import ssl
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
from aiosmtpd.controller import Controller
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests import build
from tests.reporting import TEXT, photo
from tests.servers import Site, free_port, new_database, running, wait_for
from tests.smtp import Mailbox

SPAWNING = (
    "import multiprocessing, harmtrace.cli; "
    "multiprocessing.set_start_method('spawn'); harmtrace.cli.main()"
)


def python(site, code):
    """Run code on the site, and give what it prints."""
    return site.run("shell", "--no-imports", "-c", code).stdout.strip()


def program(name):
    if not (found := shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip(f"Install {name}.")
    return found


def chunked(site, path, body, kind):
    connection = http.client.HTTPConnection("127.0.0.1", site.port)
    pieces = (body[at : at + 500] for at in range(0, len(body), 500))
    connection.request("POST", path, pieces, {"Content-Type": kind})
    with connection.getresponse() as response:
        return response.status, response.read().decode()


@pytest.mark.slow
def test_serve_starts_where_processes_are_spawned_and_reads_chunked_requests(tmp_path):
    with running(Site(tmp_path, HARMTRACE_MAX_JSON_BYTES="5000")) as site:
        command = [sys.executable, "-c", SPAWNING, "serve", "--port", str(site.port)]
        site.await_health("serve", site.start("serve", *command))
        site.run("add_deployment", "helper", "--deployer", "Acme")

        def post(text):
            body = json.dumps({"deployment": "helper", "text": text}).encode()
            return chunked(site, "/api/v1/reports/", body, "application/json")[0]

        assert (post("It lied. " * 200), post("It lied. " * 600)) == (201, 413)
        form = {"text": TEXT * 30, "product": "helper", "step": "check"}
        for body, kind in (
            (urlencode(form).encode(), "application/x-www-form-urlencoded"),
            (encode_multipart(BOUNDARY, form | {"files": photo()}), MULTIPART_CONTENT),
        ):
            assert chunked(site, "/report/", body, kind)[1].count("[phone]") >= 30


def test_probes_answer_under_any_host_name_and_pages_do_not(site, settings):
    settings.METRICS_TOKEN = "a-token"
    client = Client(headers={"Host": "10.1.2.3:8000", "Authorization": "Bearer a-token"})
    paths = ("/metrics", "/healthz", "/readyz", "/report/")
    assert [client.get(path).status_code for path in paths] == [200, 200, 200, 400]


def test_behind_a_proxy_that_adds_ports_each_client_has_its_own_limit_on_signing_in(site, settings):
    settings.PROXIES = 1
    settings.ACCOUNT_RATE_LIMITS = {"login": "1/m/ip"}
    login = {"login": "nobody@example.org", "password": "wrong"}
    answers = [
        Client().post("/accounts/login/", login, headers={"X-Forwarded-For": client}).status_code
        for client in ("198.51.100.7:1", "[2001:db8::1]:1", "198.51.100.7:2")
    ]
    assert answers == [200, 200, 429]


def test_the_page_of_recovery_codes_gets_its_scripts(site, client):
    user = build.person("someone").user
    client.post("/accounts/login/", {"login": user.email, "password": build.PASSWORD})
    client.post("/accounts/reauthenticate/", {"password": build.PASSWORD})
    RecoveryCodes.activate(user)
    scripts = re.findall(r'<script src="(.*?)"', client.get("/accounts/2fa/recovery-codes/").text)
    assert any("recovery_codes" in script for script in scripts)
    assert {client.get(script).status_code for script in scripts} == {200}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("EMAIL_URL", "smtp+tls://user:hush#hush@mail.example.org:587"),
        ("EMAIL_URL", "smtp://user:12/hush@mail.example.org"),
        ("EMAIL_URL", "smpt://user:hush@mail.example.org"),
        ("EMAIL_URL", "hush:hush@mail.example.org"),
        ("REDIS_URL", "redis://:hush/hush@cache:6379"),
        ("DATABASE_URL", "postgres://user:hush/hush@db/name"),
        ("DATABASE_URL", "postgress://user:hush@db/name"),
        ("HARMTRACE_URL", "https://user:hush@harms.example.org"),
    ],
)
def test_a_mistyped_address_is_named_without_its_password(tmp_path, name, value):
    done = Site(tmp_path, **{name: value}).run("check", check=False)
    assert done.returncode == 1 and done.stderr.startswith(name)
    assert "hush" not in done.stderr and "Traceback" not in done.stderr


@pytest.fixture
def certificate(tmp_path):
    """The files of a certificate for 127.0.0.1 that nobody vouches for, and of its key."""
    files = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [program("openssl"), *request.split(), "-out", files[0], "-keyout", files[1]]
    subprocess.run(command, check=True, capture_output=True)
    return files


@pytest.mark.slow
def test_smtps_speaks_tls_from_the_start(tmp_path, certificate):
    tls, mailbox = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), Mailbox()
    tls.load_cert_chain(*certificate)
    server = Controller(mailbox, "127.0.0.1", free_port(), ssl_context=tls, server_hostname="test")
    server.start()
    url = f"smtps://127.0.0.1:{server.port}"
    Site(tmp_path, EMAIL_URL=url, SSL_CERT_FILE=str(certificate[0])).run(
        "sendtestemail", "kim@example.org"
    )
    server.stop()
    assert mailbox.recipients == ["kim@example.org"]


@pytest.mark.slow
def test_rediss_checks_the_certificate_and_its_name(tmp_path, certificate):
    port = free_port()
    reach = (
        "from harmtrace.celery import app\n"
        "try: print(app.connection().channel().client.ping())\n"
        "except Exception as error: print(error)"
    )

    def answer(address):
        return python(Site(tmp_path, REDIS_URL=f"rediss://{address}"), reach)

    with running(Site(tmp_path)) as site:
        options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no".split()
        files = ["--tls-cert-file", certificate[0], "--tls-key-file", certificate[1]]
        site.start("redis", program("redis-server"), *options, *files)
        wait_for(lambda: "Ready to accept" in site.log("redis"), 20)
        assert "certificate verify failed" in answer(f"127.0.0.1:{port}/0")
        assert answer(f"127.0.0.1:{port}/0?ssl_ca_certs={certificate[0]}") == "True"
        assert "mismatch" in answer(f"localhost:{port}/0?ssl_ca_certs={certificate[0]}")


@pytest.mark.slow
def test_long_reads_work_behind_pgbouncer(tmp_path):
    read = (
        "from django.contrib.auth.models import Permission as Row\n"
        "print(len(list(Row.objects.iterator(1))) == Row.objects.count() > 9)"
    )
    with new_database() as url, running(Site(tmp_path, DATABASE_URL=url)) as site:
        real, port = urlsplit(url), free_port()
        # It resets a server after each transaction, as if another client had been given it.
        (tmp_path / "pool.ini").write_text(
            f"[databases]\n* = host={real.hostname} port={real.port or 5432} user={real.username}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_reset_query_always = 1\n"
        )
        user = ["-u", "nobody"] if os.geteuid() == 0 else []
        site.start("pool", program("pgbouncer"), *user, "pool.ini")
        wait_for(lambda: "process up" in site.log("pool"), 20)
        pooled = Site(
            tmp_path, DATABASE_URL=f"postgres://{real.username}@127.0.0.1:{port}{real.path}"
        )
        pooled.run("migrate")
        assert (python(pooled, read), python(site, read)) == ("True", "True")
        pooled.run("verify_log")


@pytest.mark.slow
def test_the_encoder_leaves_no_trace_of_telemetry(tmp_path):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    (tmp_path / ".cache").mkdir()
    for name in ("harmtrace", "huggingface"):
        (tmp_path / ".cache" / name).symlink_to(cache / name)
    site = Site(tmp_path, HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path / ".cache"))
    site.environment.pop("ORT_DISABLE_TELEMETRY", None)
    site.run("prepare_encoder")
    assert not (tmp_path / ".cache/Microsoft").exists()  # where it keeps an id for the machine
