import json
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import pytest

from incidents.engine.text.summariser import (
    MAX_SENT,
    SummariserUnavailable,
    UnusableSummary,
    summarise,
)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        with suppress(OSError):
            for chunk in self.server.replies.pop(0):
                self.wfile.write(chunk)


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def ask(server, *replies, text="It billed me twice", **options):
    server.replies = list(replies)
    url = f"http://127.0.0.1:{server.server_port}/v1/"
    return summarise(text, base_url=url, model="tiny", **options)


def says(content, finish_reason="stop"):
    choice = {"message": {"content": content}, "finish_reason": finish_reason}
    return [b"HTTP/1.0 200 OK\r\n\r\n", json.dumps({"choices": [choice]}).encode()]


def endless(start, chunk, pause):
    yield start
    while True:
        time.sleep(pause)
        yield chunk


def test_a_real_model_states_the_problem_in_one_line(language_model):
    summary = summarise(
        "I have been trying all week and I cannot log in to my account. So annoying!",
        base_url=language_model.base_url,
        model=language_model.model,
        timeout=120,
    )
    assert "log" in summary.lower()
    assert len(summary) <= 120


def test_a_real_server_without_the_model_is_unavailable(language_model):
    with pytest.raises(SummariserUnavailable, match="404"):
        summarise("It crashed", base_url=language_model.base_url, model="missing")


def test_the_request_carries_the_report_the_model_and_the_key(server):
    ask(server, says("Billed twice"), api_key="secret")
    [(path, headers, body)] = server.requests
    assert (path, headers["Authorization"]) == ("/v1/chat/completions", "Bearer secret")
    assert (body["model"], body["messages"][-1]["content"]) == ("tiny", "It billed me twice")


def test_a_very_long_report_is_sent_by_its_two_ends(server):
    ask(server, says("Billed twice"), text=f"First {'word ' * 4000} last")
    sent = server.requests[0][2]["messages"][-1]["content"]
    assert sent.startswith("First") and sent.endswith("last") and len(sent) < MAX_SENT + 10


@pytest.mark.parametrize(
    "answer",
    [
        ' "Billed twice." ',
        "**Summary:** Billed twice",
        "<think>They paid.\nThen again.</think>\n\nBilled twice",
        "They paid, then again.</think>Billed twice",
        "Billed twice. This suggests that the customer is upset about the way in which",
        "Billed\ttwice\x00\u202e\n\nExplanation: two payments",
    ],
)
def test_an_answer_is_cut_down_to_its_plain_line(server, answer):
    assert ask(server, says(answer)) == "Billed twice"


@pytest.mark.parametrize("line", ["I cannot log in", "No monthly plan", "登录失败"])
def test_a_summary_that_looks_like_a_refusal_is_kept(server, line):
    assert ask(server, says(line)) == line


def test_a_model_cut_off_while_thinking_gets_more_room(server):
    replies = says("<think>Let me see", "length"), says("<think>So</think>Billed twice")
    assert ask(server, *replies) == "Billed twice"


@pytest.mark.parametrize(
    "answer",
    [
        "",
        None,
        "<think>Hmm",
        "?!... 123",
        "the the the the",
        " ".join(f"word{number}" for number in range(16)),
        "I'm sorry, but that is not possible",
        "I can’t help with that",
        "No problem stated",
        "What would you like to know?",
        "<script>alert(one)</script>",
        "Visit https://example.com now",
    ],
)
def test_babble_refusals_and_markup_are_unusable(server, answer):
    with pytest.raises(UnusableSummary):
        ask(server, says(answer))


def test_an_endless_answer_is_not_read_to_its_end(server):
    with pytest.raises(UnusableSummary, match="bytes"):
        ask(server, endless(b"HTTP/1.0 200 OK\r\n\r\n", b"x" * 10_000, 0))


@pytest.mark.parametrize(
    "reply",
    [
        b"",
        b"not HTTP\r\n",
        b"HTTP/1.0 500 Broken\r\n\r\n",
        b"HTTP/1.0 200 OK\r\n\r\n<html>",
        b'HTTP/1.0 200 OK\r\n\r\n{"choices": []}',
        b'HTTP/1.0 200 OK\r\n\r\n{"choices": [{"message": {"content": 5}}]}',
        b"HTTP/1.0 307 Moved\r\nLocation: /elsewhere\r\n\r\n",
    ],
)
def test_an_erring_or_redirecting_server_is_unavailable_and_asked_once(server, reply):
    with pytest.raises(SummariserUnavailable):
        ask(server, [reply])
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("start", "chunk"),
    [(b"", b""), (b"HTTP/1.0 200 OK\r\nX: ", b"x"), (b"HTTP/1.0 200 OK\r\n\r\n", b" ")],
    ids=["silent", "dripping headers", "dripping body"],
)
def test_a_slow_server_is_given_up_at_the_deadline(server, start, chunk):
    began = time.monotonic()
    with pytest.raises(SummariserUnavailable, match="too long"):
        ask(server, islice(endless(start, chunk, 0.05), 200), timeout=0.3)
    assert time.monotonic() - began < 3


def test_a_dead_server_is_unavailable():
    with socket.socket() as unused, pytest.raises(SummariserUnavailable):
        unused.bind(("127.0.0.1", 0))
        summarise("It lied", base_url=f"http://127.0.0.1:{unused.getsockname()[1]}", model="tiny")


@pytest.mark.parametrize("address", ["", "models/v1", "http://", "http://[broken"])
def test_a_mistyped_address_is_unavailable(address):
    with pytest.raises(SummariserUnavailable):
        summarise("It lied", base_url=address, model="tiny")
