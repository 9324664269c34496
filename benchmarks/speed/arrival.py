"""Grouping a new report in a deployment of 200,000, against one of 20,000, on PostgreSQL."""

import json
import resource
from collections.abc import Iterator
from statistics import median
from time import perf_counter
from typing import Any

import django

from benchmarks.speed import sites, texts
from benchmarks.speed.results import Result

ROUNDS, EACH = 4, 8


def measure() -> Iterator[Result]:
    with sites.large() as site:
        own = texts.write(site.folder / "reports.csv", texts.real(ROUNDS * EACH))
        found = site.ask(__name__, own)
    small, large = (median(times[1:]) for times in found["times"])
    detail = f"{large:.2f} : {small:.2f} s; a process's first took {found['times'][1][0]:.1f} s"
    yield Result("Grouping one of 200,000, time", large / small, detail, most=1.5)
    yield Result("Grouping one of 200,000, peak GB", found["peak"], "", most=2)
    detail = f"{found['settling']:.0f} s for a stretch of 10,000"
    yield Result("Settling in 200,000, peak GB", found["settling peak"], detail, most=2)


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def _run(own: list[str]) -> dict[str, Any]:
    """From a stored report until every job that it causes at once is done: titles and mail too."""
    from core.actors import PUBLIC
    from core.jobs import runner
    from core.models import Job
    from incidents.grouping import assigning
    from incidents.intake import services as intake
    from incidents.intake.drafts import Draft
    from incidents.models import Embedding, Settled
    from supplychain.registry.selectors import deployment_named

    times: list[list[float]] = [[], []]
    for number in range(ROUNDS):
        for size, taken in zip(sites.LARGE, times, strict=True):
            sites.turn_to(size)
            Job.objects.all().delete()
            deployment = deployment_named("app-2")
            for text in own[number::ROUNDS]:
                draft = Draft(deployment=deployment, text=f"{text} {perf_counter():.0f}")
                report, _ = intake.submit_report(actor=PUBLIC, draft=draft)
                start = perf_counter()
                while runner.run_next(["grouping", "default"]):
                    pass
                taken.append(perf_counter() - start)
                report.refresh_from_db()
                if report.status == "waiting" or runner.troubled().exists():
                    raise SystemExit(f"Report {report.pk} was not grouped.")
    found = {"times": times, "peak": _peak()}

    serials = Embedding.objects.filter(deployment=deployment).order_by("-pk").values_list("pk")
    Settled.objects.filter(deployment=deployment).update(through=serials[assigning.STRETCH][0])
    start = perf_counter()
    assigning.settle(deployment.pk)
    return found | {"settling": perf_counter() - start, "settling peak": _peak()}


if __name__ == "__main__":
    import csv
    import sys
    from pathlib import Path

    django.setup()
    with Path(sys.argv[1]).open(encoding="utf-8", newline="") as file:
        print(json.dumps(_run([row["text"] for row in csv.DictReader(file)])))
