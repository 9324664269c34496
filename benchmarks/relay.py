"""An OpenAI-compatible server on loopback, whose answers someone else writes into files.

Request 7 is written to `07-reading.request.txt` (or `-matching`), and is answered with what
`07-reading.answer.json` holds, once that is there. So a second run replays the first.
"""

import json
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path

# New weights mask a few words differently. A request that differs by more was not the one answered.
MIN_SAME_LINES = 0.9


def answer(folder: Path, name: str, request: str) -> str | None:
    asked, answered = folder / f"{name}.request.txt", folder / f"{name}.answer.json"
    if answered.exists():
        before, now = (set(text.splitlines()) for text in (asked.read_text("utf-8"), request))
        if before != now:
            print(f"{name}: {len(now - before)} lines differ from the recording.", file=sys.stderr)
        is_same = len(before & now) >= MIN_SAME_LINES * max(len(before), len(now))
        return answered.read_text("utf-8") if is_same else None
    asked.write_text(request, "utf-8")
    print(f"Waiting for {answered}", file=sys.stderr, flush=True)
    while not (answered.exists() and answered.read_text("utf-8").rstrip().endswith("}")):
        time.sleep(0.2)
    return answered.read_text("utf-8")


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """Yield the relay's address."""
    numbers = count(1)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            name = f"{next(numbers):02}-{body['response_format']['json_schema']['name']}"
            request = "".join(f"## {m['role']}\n{m['content']}\n" for m in body["messages"])
            content = answer(folder, name, request)
            if content is None:  # so long a pause that the command ends without the model
                self.send_response(503)
                self.send_header("Retry-After", "900")
                self.end_headers()
                return
            self.send_response(200)
            self.end_headers()
            choice = {"message": {"content": content}, "finish_reason": "stop"}
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    folder.mkdir(parents=True, exist_ok=True)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
