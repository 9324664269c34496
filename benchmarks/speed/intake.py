"""Reports a second over HTTP from 16 clients, against a bare view. No job runs meanwhile."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from statistics import median
from time import perf_counter
from uuid import uuid4

from benchmarks.speed import sites, texts
from benchmarks.speed.results import Result

CLIENTS, EACH, ROUNDS = 16, 40, 9


def measure() -> Iterator[Result]:
    sample = texts.real(5 * CLIENTS * EACH)[::5]
    bodies = [json.dumps({"deployment": "app", "text": t}) for t in sample]
    for name, production in ("PostgreSQL", True), ("SQLite", False):
        with sites.scratch(production=production, HARMTRACE_INTAKE_RATE="100000/second") as site:
            site.run("migrate")
            site.run("add_deployment", "app", "--deployer", "Acme", "--model", "acme/one")
            port = site.serve("-m", "benchmarks.speed.bare")
            rounds = [
                [rate(port, path, bodies) for path in ("/api/v1/reports/", "/api/v1/bare/")]
                for _ in range(1 + ROUNDS)
            ][1:]
        ours, bare = map(median, zip(*rounds, strict=True))
        detail = f"{ours:.0f} : {bare:.0f} requests/s"
        ratio = median(ours / bare for ours, bare in rounds)
        yield Result(f"Intake on {name}, rate", ratio, detail, least=0.4)


def rate(port: int, path: str, bodies: list[str]) -> float:
    def client(number: int) -> None:
        connection = HTTPConnection("127.0.0.1", port)
        for body in bodies[number::CLIENTS]:
            headers = {"Content-Type": "application/json", "Idempotency-Key": str(uuid4())}
            connection.request("POST", path, body.encode(), headers)
            response = connection.getresponse()
            answer = response.read()
            if response.status != 201:
                raise SystemExit(f"{path} answered {response.status}: {answer[:200]!r}")

    start = perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, range(CLIENTS)))
    return len(bodies) / (perf_counter() - start)
