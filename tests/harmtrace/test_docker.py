"""The Compose file, as Compose reads it, run as plain processes. No image is built."""

import http.client
import json
import os
import shutil
import ssl
import subprocess
from contextlib import closing, suppress

import psycopg
import pytest

from tests.servers import BIN, DOCKER, Site, free_port, new_database, running, wait_for

CLIENT = "127.0.0.77"  # on loopback, and unlike any server's address
TOKEN = "a-token-for-these-tests"
FILLED = {
    "POSTGRES_PASSWORD": "for-these-tests",
    "EMAIL_URL": "smtp://127.0.0.1:25",  # nothing here sends mail
    "HARMTRACE_METRICS_TOKEN": TOKEN,
}


@pytest.fixture
def config(tmp_path):
    """Runs `compose config`, with the example's settings and these."""
    program = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(program[0]) or subprocess.call([*program, "version"]):
        pytest.skip("Install Docker Compose. It needs no engine: conda-forge has docker-compose.")
    folder = shutil.copytree(DOCKER, tmp_path / "docker")

    def run(**given):
        lines = [f"{name}={value}\n" for name, value in given.items()]
        (folder / ".env").write_text("".join([(DOCKER / "example.env").read_text(), *lines]))
        return subprocess.run(
            [*program, "config", "--format", "json"],
            cwd=folder,
            env={name: os.environ[name] for name in ("PATH", "HOME")},
            capture_output=True,
            text=True,
            check=False,
        )

    return run


def test_compose_wants_a_password_and_opens_only_the_proxy(config):
    assert "POSTGRES_PASSWORD" in config().stderr
    done = config(**FILLED)
    assert (done.returncode, done.stderr) == (0, "")
    services = json.loads(done.stdout)["services"]
    assert set(services) == {"web", "worker", "beat", "postgres", "redis", "proxy"}
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]


def test_the_example_once_filled_in_passes_the_deployment_checks(config, tmp_path):
    environment = json.loads(config(**FILLED).stdout)["services"]["web"]["environment"]
    local = {"DATABASE_URL": "", "REDIS_URL": ""}  # their hosts exist only under Compose
    site = Site(tmp_path, **environment | local)
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout


@pytest.mark.slow
def test_the_whole_stack_takes_a_report_over_tls_and_logs_nothing_of_it(config, tmp_path):
    if not (shutil.which("caddy") and shutil.which("redis-server")):
        pytest.skip("Install Caddy and Redis (apt install caddy redis-server).")
    tls_port, redis_port = free_port(), free_port()
    done = config(**FILLED, HARMTRACE_URL=f"https://localhost:{tls_port}")
    services = json.loads(done.stdout)["services"]
    with new_database() as database, running(Site(tmp_path)) as site:
        with psycopg.connect(database) as session:  # the server is shared, so try them in a session
            for option in services["postgres"]["command"][2::2]:
                session.execute("SELECT set_config(%s, %s, true)", option.split("="))
        site.environment |= services["web"]["environment"] | {
            "DATABASE_URL": database,
            "REDIS_URL": f"redis://127.0.0.1:{redis_port}/0",
            "HARMTRACE_LOG_LEVEL": "info",
        }
        caddyfile = tmp_path / "Caddyfile"
        on_loopback = "local_certs\nskip_install_trust\ndefault_bind 127.0.0.1"
        local = {
            "admin off": f"admin off\n{on_loopback}\nhttp_port {free_port()}",
            "web:8000": "127.0.0.1:8000",
            "0.0.0.0": "127.0.0.1",
            "8000": str(site.port),
            "/etc/caddy/Caddyfile": str(caddyfile),
        }

        def here(text):
            for there, value in local.items():
                text = text.replace(there, value)
            return text

        def start(name, *more, prefix=()):
            program, *arguments = map(here, services[name]["command"])
            program = shutil.which(program, path=BIN) or program
            return site.start(name, *prefix, program, *arguments, *more)

        def ask(path, body=None, **headers):
            trust = ssl.create_default_context(cafile=root)
            link = http.client.HTTPSConnection(
                "localhost", tls_port, source_address=(CLIENT, 0), context=trust, timeout=60
            )
            with closing(link):
                headers["Content-Type"] = "application/json"
                link.request("POST" if body else "GET", path, body and json.dumps(body), headers)
                answer = link.getresponse()
                return answer.status, answer.headers, answer.read().decode()

        def is_up():
            with suppress(OSError):
                return ask("/readyz")[0] == 200

        caddyfile.write_text(here((DOCKER / "Caddyfile").read_text()))
        root = tmp_path / "caddy/pki/authorities/local/root.crt"
        start("redis", "--bind", "127.0.0.1", "--port", str(redis_port))
        start("proxy", prefix=["env", f"XDG_DATA_HOME={tmp_path}", f"XDG_CONFIG_HOME={tmp_path}"])
        web = site.await_health("web", start("web"))
        _, python, *probe = map(here, services["web"]["healthcheck"]["test"])
        subprocess.run([BIN / python, *probe], check=True)
        start("worker")
        start("beat")
        site.run("add_deployment", "chat", "--deployer", "Acme")
        wait_for(is_up)

        _, headers, _ = ask("/accounts/login/")
        assert "max-age=31536000" in headers["Strict-Transport-Security"]
        assert "Secure" in headers["Set-Cookie"]
        report = {"deployment": "chat", "text": "It told me to double my insulin."}
        status, _, body = ask("/api/v1/reports/", report)
        assert status == 201
        receipt = json.loads(body)["receipt"]
        wait_for(lambda: '"new"' in ask("/api/v1/receipt/", Authorization=f"Receipt {receipt}")[2])
        assert ask("/metrics")[0] == 404
        assert "time_to_group_seconds{" in ask("/metrics", Authorization=f"Bearer {TOKEN}")[2]
        wait_for(lambda: '"job": "seal"' in site.log("worker"))  # which only beat asks for
        assert "The log is intact" in site.run("verify_log").stdout

        web.terminate()
        web.wait(30)
        assert ask("/join/one-time-token/")[0] == 502
    logged = "".join(map(site.log, ("web", "worker", "beat", "redis", "proxy")))
    assert not [word for word in (CLIENT, "insulin", receipt, "one-time-token") if word in logged]
    assert site.log("worker").count('{"time": ') > 2
