import json
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.db import transaction

from audit.bundles import selectors
from audit.offline import witness
from core.actors import COMMAND
from core.log import notes, tree, verify
from tests import build
from tests.servers import free_port


@pytest.fixture
def look(site, client, tmp_path, capsys, monkeypatch):
    """Runs the witness against the test's site, which this thread serves on loopback."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Relay(BaseHTTPRequestHandler):
        def do_GET(self):
            response = client.get(self.path)
            self.send_response(response.status_code)
            self.end_headers()
            self.wfile.write(response.content)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Relay) as server, ThreadPoolExecutor(1) as pool:
        server.timeout = 0.01

        def run(*options):
            tree.seal()
            url = f"http://127.0.0.1:{server.server_port}/"
            running = pool.submit(witness.main, [url, *map(str, options)])
            while not running.done():
                server.handle_request()
            return running.result(), "".join(capsys.readouterr())

        run.folder = tmp_path / "state/harmtrace"
        yield run


def forget(settings):
    """As an operator would: go back in the database, and remove the exported checkpoint."""
    transaction.set_rollback(True)
    for path in settings.DATA_DIR.glob("checkpoint*.txt"):
        path.unlink()


def test_a_log_that_only_grows_passes_from_empty(look):
    code, said = look()
    assert code == 0 and "First sight" in said and tree.verifier_key() in said
    deployment = build.deployment()
    for count in (0, 0, 1, 5):
        for _ in range(count):
            build.report(deployment)
        code, said = look()
        assert code == 0 and "still begins with" in said


@pytest.mark.parametrize(
    ("reports", "named"), [(1, "cut short"), (2, "rewritten"), (5, "rewritten")]
)
def test_a_history_rebuilt_and_signed_with_the_sites_own_key_is_caught(
    look, settings, reports, named
):
    def history(count):
        deployment = build.deployment()
        for _ in range(count):
            build.report(deployment)

    with transaction.atomic():
        history(2)
        assert look()[0] == 0
        seen = tree.latest_checkpoint().note
        forget(settings)
    history(reports)
    for _ in ("now", "and again, since it does not accept the new history"):
        code, said = look()
        assert code == 1 and "ALARM" in said and named in said
    verify.verify()  # from the inside, nothing is wrong
    kept = json.loads(max(look.folder.glob("*alarm*")).read_text())
    assert (kept["checkpoint"], kept["served"]) == (seen, tree.latest_checkpoint().note)


def test_a_site_with_another_key_is_caught(look, settings):
    other = notes.verifier_key("log", notes.Ed25519PrivateKey.generate())
    assert look("--key", other)[0] == 1
    assert look("--key", tree.verifier_key())[0] == 0
    assert look("--key", other)[0] == 2
    settings.SECRET_KEY = "another"
    code, said = look()
    assert code == 1 and "does not fit the key" in said


def test_a_damaged_state_or_a_silent_site_is_no_pass_and_no_alarm(look, tmp_path):
    state = tmp_path / "state.json"
    state.write_text("{}")
    code, said = look("--state", state)
    assert (code, state.read_text()) == (2, "{}") and "damaged" in said
    assert witness.main([f"http://127.0.0.1:{free_port()}"]) == 2


def test_the_witness_catches_a_bundle_of_another_history_or_of_a_clock_set_back(
    look, deployment, settings, tmp_path
):
    def export(name):
        bundle = selectors.of_incident(COMMAND, build.incident(build.report(deployment)))
        (tmp_path / name).write_text(json.dumps(bundle))
        return tmp_path / name

    assert look()[0] == 0
    with transaction.atomic():
        forked = export("forked")
        forget(settings)
    honest = export("honest")
    with build.days_ago(200):
        backdated = export("backdated")
    assert look("--check", honest)[0] == 0
    assert "rewritten" in look("--check", forked)[1]
    code, said = look("--check", backdated)
    assert code == 1 and "was not in the log when this witness looked" in said
