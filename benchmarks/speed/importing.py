"""`import_reports` on an embedded site, against a process that only encodes the same texts."""

from collections.abc import Iterator
from time import perf_counter

from benchmarks.speed import sites, texts
from benchmarks.speed.results import Result
from incidents.engine.encoding.models import BASE as DEFAULT_MODEL

COUNT = 6000


def measure() -> Iterator[Result]:
    with sites.scratch() as site:
        path = texts.write(site.folder / "reports.csv", texts.real(COUNT))
        site.run("migrate")
        site.run("prepare_encoder")  # as `make install` does
        site.run("add_deployment", "app", "--deployer", "Acme", "--model", "acme/one")
        start = perf_counter()
        said = site.run("import_reports", path, "--deployment", "app")
        middle = perf_counter()
        site.python("-m", "benchmarks.speed.float32", DEFAULT_MODEL, path)
        ours, theirs = middle - start, perf_counter() - middle
    if not said.startswith(f"{COUNT} added"):
        raise SystemExit(said)
    yield Result("Import of 6,000, time", ours / theirs, f"{ours:.1f} : {theirs:.1f} s", most=1)
