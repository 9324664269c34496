"""Real sites in processes of their own, and a real browser."""

import csv
import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

BIN = Path(sys.executable).parent
DOCKER = Path(__file__).parents[1] / "docker"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(0.25)
    return result


class Site:
    """A data folder, and the processes that run on it."""

    def __init__(self, folder, program=BIN / "harmtrace", **environment):
        self.folder, self.program, self.processes = folder, program, []
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {k: v for k, v in os.environ.items() if k != "DATABASE_URL"}
        self.environment = inherited | {
            "DJANGO_SETTINGS_MODULE": "harmtrace.settings",
            "HARMTRACE_DATA": str(folder / "data"),
            "HARMTRACE_INTAKE_RATE": "1000/second",
            **environment,
        }

    def copy_database(self, file):
        """Start from an SQLite file, such as `migrated_sqlite`. Migrating takes ten seconds."""
        (self.folder / "data").mkdir(mode=0o700)
        shutil.copy(file, self.folder / "data/db.sqlite3")

    def run(self, *arguments, check=True):
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=400,
            check=False,
        )
        assert done.returncode == 0 or not check, done.stderr
        return done

    def start(self, name, *command):
        with (self.folder / f"{name}.log").open("ab") as log:
            process = subprocess.Popen(
                command, env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def serve(self, command="serve"):
        process = self.start(command, self.program, command, "--port", str(self.port))
        return self.await_health(command, process)

    def await_health(self, name, process):
        def is_up():
            assert process.poll() is None, self.log(name)
            try:
                return self.request("/healthz")[0] == 200
            except OSError:
                return False

        wait_for(is_up, 400)
        return process

    def stop(self):
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()
        self.processes = []

    def request(self, path, body=None, **headers):
        data = None if body is None else json.dumps(body).encode()
        sent = urllib.request.Request(
            self.url + path, data, {"Content-Type": "application/json", **headers}
        )
        try:
            response = urllib.request.urlopen(sent, timeout=60)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            text = response.read().decode()
        return response.status, json.loads(text) if "json" in response.headers[
            "Content-Type"
        ] else text

    def file(self, deployment, text, **fields):
        status, body = self.request(
            "/api/v1/reports/", {"deployment": deployment, "text": text, **fields}
        )
        assert status == 201, body
        return body["receipt"]

    def state(self, receipt):
        return self.request("/api/v1/receipt/", Authorization=f"Receipt {receipt}")[1]["state"]

    def add_user(self, email, *roles):
        """Gives the password."""
        return re.search(r"Password: (\S+)", self.run("add_user", email, *roles).stdout)[1]

    def export(self, deployment):
        text = self.run("export_reports", "--deployment", deployment, "--raw").stdout
        return list(csv.DictReader(io.StringIO(text)))


@contextmanager
def running(site):
    try:
        yield site
    finally:
        site.stop()


@pytest.fixture
def embedded(tmp_path, migrated_sqlite):
    with running(Site(tmp_path)) as site:
        site.copy_database(migrated_sqlite)
        yield site


@pytest.fixture(scope="session")
def served(tmp_path_factory, migrated_sqlite):
    with running(Site(tmp_path_factory.mktemp("served"))) as site:
        site.copy_database(migrated_sqlite)
        site.serve()
        yield site


def server_url(name):
    """Of POSTGRES or REDIS."""
    if not (url := os.environ.get(f"HARMTRACE_TEST_{name}")):
        pytest.skip(
            "Install and start PostgreSQL and Redis (apt install postgresql redis-server). Set "
            "HARMTRACE_TEST_POSTGRES=postgres://USER@127.0.0.1/postgres and "
            "HARMTRACE_TEST_REDIS=redis://127.0.0.1:6379/9."
        )
    return url


@contextmanager
def new_database():
    """Gives the address of an empty PostgreSQL database, and drops it afterwards."""
    import psycopg

    postgres, name = server_url("POSTGRES"), f"harmtrace_{uuid.uuid4().hex}"
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield f"{postgres.rpartition('/')[0]}/{name}"
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def compose_command(service, port):
    """A service's command in the Compose file, with its defaults, and on loopback."""
    given = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"][service]["command"]
    program, *arguments = (re.sub(r"\$\{\w+:-(.*)\}", r"\1", word) for word in given)
    local = {"0.0.0.0": "127.0.0.1", "8000": str(port)}
    return [BIN / program, *(local.get(word, word) for word in arguments)]


@pytest.fixture(scope="session")
def production(tmp_path_factory):
    """The Compose file's web, two workers and beat, as plain processes on PostgreSQL and Redis."""
    folder, redis = tmp_path_factory.mktemp("production"), server_url("REDIS")
    with new_database() as url, running(Site(folder, DATABASE_URL=url, REDIS_URL=redis)) as site:
        site.await_health("serve", site.start("serve", *compose_command("web", site.port)))
        for name in ("one", "two"):
            site.start(name, *compose_command("worker", site.port), "-n", name, "-l", "INFO")
        site.start("beat", *compose_command("beat", site.port))
        yield site


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The served demo, with `.password` for each of its accounts and `.receipt`."""
    with running(Site(tmp_path_factory.mktemp("demo"))) as site:
        site.serve("demo")
        site.password = re.search(r"operator@example.org +(\S+)", site.log("demo"))[1]
        site.receipt = re.search(r"receipt: (\S+)", site.log("demo"))[1]
        yield site


@pytest.fixture(scope="module")
def chromium():
    """For a module, not the session: Playwright's event loop would make Django refuse the ORM."""
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("HARMTRACE_TEST_CHROMIUM") or next(
        filter(None, map(shutil.which, names)), None
    )
    if not program:
        pytest.skip("Install Chromium (apt install chromium), or set HARMTRACE_TEST_CHROMIUM.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """Opens a new visitor's page. Afterwards, no script may have failed or broken the CSP."""
    contexts, faults = [], []

    def open_page(site, *, phone=False, **options):
        size = {"width": 360, "height": 740} if phone else {"width": 1280, "height": 900}
        contexts.append(chromium.new_context(base_url=site.url, viewport=size, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
        page.on(
            "request",
            lambda r: re.match(r"https?://(?!127\.0\.0\.1)", r.url) and faults.append(r.url),
        )
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def sign_in(page, email, password):
    page.goto("/accounts/login/")
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign In").click()
    page.get_by_role("button", name="Sign out").wait_for()
    return page
