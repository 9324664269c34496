"""The program as people install and run it, in processes of its own."""

import random
import re
import shutil
import subprocess
import sys
import sysconfig
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.servers import Site, running, wait_for

ROOT = Path(__file__).parents[2]
ROWS = "text,label\nIt forgets all that I tell it,a\nIt never remembers what I tell it,a\n"
ROWS += "I was charged twice,b\nbad,vague\nIt crashes on opening,\n"


def call(*command, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """This checkout's files as they are now, committed to a repository of their own."""
    folder = tmp_path_factory.mktemp("repository")
    ignored = shutil.ignore_patterns(".*", "data", "dist", "__pycache__")
    shutil.copytree(ROOT, folder, ignore=ignored, dirs_exist_ok=True)
    shutil.copy(ROOT / ".gitignore", folder)
    git = ("git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.org")
    for arguments in ("init",), ("add", "."), ("commit", "-m", "Test"):
        call(*git, *arguments)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.slow
def test_installed_outside_the_checkout_it_imports_groups_and_serves(source, repository, tmp_path):
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository)
        [requirement] = tmp_path.glob("*.whl")
    environment = tmp_path / "environment"
    call(sys.executable, "-m", "venv", "--without-pip", environment)
    # Borrow the dependencies. Their .pth files, and so the checkout, are not followed.
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = environment / "bin/python"
    call(
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
        requirement,
    )
    assert str(environment) in call(
        python, "-c", "import incidents; print(incidents)", cwd=tmp_path
    )

    (tmp_path / "reports.csv").write_text(ROWS)
    with running(Site(tmp_path, environment / "bin/harmtrace")) as site:
        site.serve()
        site.run("add_deployment", "chat", "--deployer", "Acme", "--model", "acme/one")
        site.run("import_reports", "reports.csv", "--deployment", "chat")
        incidents = [row["incident"] for row in site.export("chat")]
        assert incidents[0] == incidents[1] != incidents[2]
        assert "add_user" in site.log("serve")
        home = site.request("/")[1]
        assert "no operator yet" in home
        assets = re.findall(r'"(/static/[^"]+)"', home)
        assert {site.request(path)[0] for path in [*assets, "/static/plotly/plotly.min.js"]} == {
            200
        }
        assert "Continuar" in site.request("/report/", **{"Accept-Language": "es"})[1]
        assert "/api/v1/reports/" in site.request("/api/v1/schema/")[1]["paths"]


def test_a_killed_server_loses_no_acknowledged_report_and_frees_its_port(embedded):
    embedded.run("add_deployment", "chat", "--deployer", "Acme")
    server = embedded.serve()
    assert (
        "Try another --port" in embedded.run("serve", "--port", embedded.port, check=False).stderr
    )
    receipt = embedded.file("chat", "It told me the wrong dose.")
    server.kill()

    def is_down():
        try:
            return not embedded.request("/healthz")
        except OSError:
            return True

    wait_for(is_down, 20)
    embedded.serve()
    wait_for(lambda: embedded.state(receipt) == "new")
    assert "The log is intact" in embedded.run("verify_log").stdout


@pytest.mark.xdist_group("production")
@pytest.mark.parametrize("kind", ["served", "production"])
def test_concurrent_retries_store_one_report_and_every_event_is_sealed_once(kind, request):
    site = request.getfixturevalue(kind)
    site.run("add_deployment", "busy", "--deployer", "Busy")
    answers = []

    def send(key):
        body = {"deployment": "busy", "text": "It froze when I asked it a question."}
        answers.append(site.request("/api/v1/reports/", body, **{"Idempotency-Key": key}))

    keys = [str(uuid.uuid4()) for _ in range(10)]
    with ThreadPoolExecutor(40) as pool:
        list(pool.map(send, sorted(keys * 4)))
    assert [status for status, _ in answers] == [201] * 40
    assert len({(body["id"], body["receipt"]) for _, body in answers}) == 10
    wait_for(lambda: [row["status"] for row in site.export("busy")] == ["grouped"] * 10)
    wait_for(lambda: re.search(r" (\d+) events, \1 of them", site.run("verify_log").stdout))


@pytest.mark.xdist_group("production")
def test_corrections_while_workers_regroup_never_fail_on_a_lock(production):
    site = production
    site.run("add_deployment", "lively", "--deployer", "Lively")
    key = site.run("add_key", "Lively", "--scope", "read", "--scope", "triage").stdout.strip()
    for number in range(24):
        site.file("lively", f"{ROWS.splitlines()[1 + number % 5]} {number}")
    statuses = []

    def ask(path, body=None):
        status, answer = site.request(f"/api/v1/{path}", body, Authorization=f"Bearer {key}")
        statuses.append(status)
        return answer

    wait_for(lambda: not ask("reports/?deployment=lively&status=waiting")["count"])

    def mend(seed):
        chance = random.Random(seed)
        for _ in range(12):
            one, other = chance.sample(ask("reports/?status=grouped")["results"], 2)
            verb = chance.choice(["move", "split"])
            done = ask(f"incidents/{one['incident']}/{verb}/", {"reports": [other["id"]]})
            if "undone_at" in done and chance.random() < 0.5:
                ask(f"corrections/{done['id']}/undo/", {})

    with ThreadPoolExecutor() as pool:
        list(pool.map(mend, range(3)))
    assert set(statuses) <= {200, 400, 409}
    assert "deadlock" not in "".join(map(site.log, ("serve", "one", "two")))
    assert "The log is intact" in site.run("verify_log").stdout


def test_evaluate_grouping_scores_the_pipeline_and_touches_no_site(tmp_path):
    (tmp_path / "labelled.csv").write_text(ROWS)
    output = (
        Site(tmp_path)
        .run("evaluate_grouping", "labelled.csv", "--ignore", "vague", "--one-by-one")
        .stdout
    )
    assert "5 reports grouped, 3 scored, 2 labels" in output
    assert re.search(r"HarmTrace +1\.000 +1\.000 +1\.000", output)
    assert re.search(r"Every report alone +0\.800 +1\.000 +0\.667", output)
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("setting", "arguments", "named"),
    [
        ({"HARMTRACE_INTAKE_RATE": "lots"}, ["migrate"], "HARMTRACE_INTAKE_RATE is “lots”"),
        ({}, ["verify_log"], "Run `harmtrace migrate` first"),
    ],
)
def test_a_mistake_is_named_in_one_line(tmp_path, setting, arguments, named):
    done = Site(tmp_path, **setting).run(*arguments, check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert named in done.stderr


def test_the_migrations_and_the_schema_match_the_code(db):
    from django.core.management import call_command

    call_command("makemigrations", "--check", "--dry-run")
    call_command("spectacular", "--validate", "--fail-on-warn")
