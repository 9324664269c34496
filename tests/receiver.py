"""A real receiver of webhooks on loopback."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, dict(self.headers), body))
        if self.server.trickles:
            with suppress(OSError):
                for byte in b"HTTP/1.1 200 OK\r\nSlow: " + b"a" * 100:
                    self.wfile.write(bytes([byte]))
                    time.sleep(0.02)
            return
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        if self.server.retry_after:
            self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()

    def log_message(self, *args):
        pass


class Receiver(ThreadingHTTPServer):
    status, trickles, retry_after = 204, False, ""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.url = [], f"http://127.0.0.1:{self.server_port}/hook?token=hush"

    @property
    def payloads(self):
        return [json.loads(body) for _, _, body in self.requests]


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_ALLOW = [ip_network("127.0.0.1/32")]
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
