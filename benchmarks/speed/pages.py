"""Pages at 1,000,000 reports on PostgreSQL, against the same at 100,000.

Each is opened by the operator, by the deployer with half the reports, by one with a fiftieth, and
by one with about 4,500 on both sites.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from statistics import quantiles
from time import perf_counter
from typing import Any

import django

from benchmarks.speed import sites
from benchmarks.speed.results import Result

VIEWERS = {"operator": "app-1", "app-1": "app-1", "app-7": "app-7", "app-8": "app-8"}
ROUNDS = 4  # the first warms up
WORDS = ("the", "subscription", "refund", "charged twice", '"wrong dose"', "zanzibar", "kobadifu")
MEANINGS = ("It forgets what I say", "Me cobraron dos veces", "It was rude to my child")
QUEUES = ("", "view=unanswered", "view=dismissed", "view=verified", "level=4", "page=5")


def measure() -> Iterator[Result]:
    with sites.large() as site:
        found = site.ask(__name__)
    for page, (small, large) in found.items():
        before, after = (1000 * quantiles(one["times"], n=20)[-1] for one in (small, large))
        detail = f"{after:.0f} : {before:.0f} ms; the slowest first visit {large['first']:.1f} s"
        yield Result(f"{page} at 1,000,000, p95", after / before, detail, most=2)
        detail = f"at most {large['queries']} : {small['queries']}"
        yield Result("  more queries", large["queries"] - small["queries"], detail, most=0)


def _paths(slug: str) -> dict[str, list[str]]:
    from incidents.models import Incident

    largest = Incident.objects.filter(deployment__slug=slug).order_by("-report_count", "pk")
    return {
        "Queue": [f"/queue/?{query}" for query in (*QUEUES, "sort=size", "sort=latest")],
        "Incident": [largest[rank].get_absolute_url() for rank in (0, 1, 5, 30, 200, 400)],
        "Search by words": [f"/reports/?q={words}" for words in ("", *WORDS)],
        "Search by meaning": [f"/reports/?by=meaning&q={text}" for text in MEANINGS],
        "Dashboard": ["/dashboard/", f"/dashboard/?deployment={slug}"],
    }


def _run() -> dict[str, list[dict[str, Any]]]:
    from django.core.cache import cache
    from django.db import connection, reset_queries
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from analytics.dashboard import snapshots
    from core.models import User

    snapshots.FRESH *= 100  # the run takes longer, and has no worker to count again
    found: dict[str, list[dict[str, Any]]] = defaultdict(
        lambda: [{"times": [], "queries": 0, "first": 0} for _ in sites.LARGE]
    )
    for number in range(ROUNDS):
        for at, size in enumerate(sites.LARGE):
            sites.turn_to(size)
            if not number:
                cache.clear()
            for viewer, slug in VIEWERS.items():
                client = Client(HTTP_HOST="127.0.0.1")
                client.force_login(User.objects.get(email=f"{viewer}@example.org"))
                for page, paths in _paths(slug).items():
                    for path in paths:
                        reset_queries()  # once their log is full, none is counted
                        with CaptureQueriesContext(connection) as queries:
                            start = perf_counter()
                            status = client.get(path).status_code
                            taken, own = perf_counter() - start, found[page][at]
                        if status != 200:
                            raise SystemExit(f"{path} answered {status}.")
                        if number:
                            own["times"].append(taken)
                            own["queries"] = max(own["queries"], len(queries))
                        else:
                            own["first"] = max(own["first"], taken)
    return found


if __name__ == "__main__":
    django.setup()
    print(json.dumps(_run()))
