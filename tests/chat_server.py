"""A pytest plugin with an OpenAI-compatible server on loopback, whose answers a test scripts."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from incidents.engine.language_model import trial


def says(content, finish_reason="stop", **more):
    """The bytes of a chat completion."""
    text = content if isinstance(content, str) else json.dumps(content)
    choice = {"message": {"content": text}, "finish_reason": finish_reason}
    return [b"HTTP/1.0 200 OK\r\n\r\n", json.dumps({"choices": [choice], **more}).encode()]


def status(code, headers=""):
    return [f"HTTP/1.0 {code} X\r\n{headers}\r\n".encode()]


def reads(data, know):
    """Answer a reading. `know` gives the summary, theme and flag of a report's words."""
    items = []
    for report in data["reports"]:
        words = report.get("text") or report["conversation"]
        summary, theme, flag = know(f"{words} {report.get('added', '')}".strip())
        danger = flag and {"flag": flag, "quote": words[-20:], "sure": True}
        items.append({"id": report["id"], "summary": summary, "themes": [theme], "danger": danger})
    return {"reports": items}


def matches(data, title_of=str):
    """Answer a matching: lines with one title are one problem."""
    listed = {title_of(item["examples"][0]): item["id"] for item in data["incidents"]}
    titles = {report["id"]: title_of(report["problem"]) for report in data["reports"]}
    groups = [{"incident": listed.get(t), "title": t, "reports": [pk]} for pk, t in titles.items()]
    return {"groups": groups, "merges": []}


def from_the_key(text):
    """What is right for a report of the trial."""
    [case] = [case for case in trial.cases() if case.text == text]
    return case.problem.replace("_", " "), case.themes[0], "health" if case.is_danger else None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        data = json.loads(body["messages"][-1]["content"])
        self.server.sent.append(data)
        reply = self.server.replies.pop(0) if self.server.replies else self.server.answer(data)
        with suppress(OSError):
            for chunk in says(reply) if isinstance(reply, dict | str) else reply:
                self.wfile.write(chunk)

    def log_message(self, *args):
        pass


@pytest.fixture
def chat_server():
    """It gives its `replies` in turn, and then what `answer` makes of each request's data."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.sent, server.replies = [], [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
