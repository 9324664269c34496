"""python -m benchmarks.speed [NAME ...]. Exits 1 if a figure misses its mark."""

import argparse
import sys
from importlib import import_module

from benchmarks.speed import sites

NAMES = ("encoding", "importing", "intake", "workers", "arrival", "pages")

parser = argparse.ArgumentParser(description="Measure speed against baselines.")
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
parser.add_argument("--keep", action="store_true", help="keep the large databases for a next run")
options = parser.parse_args()
if unknown := set(options.names) - set(NAMES):
    parser.error(f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(NAMES)}.")

missed = 0
try:
    for name in options.names or NAMES:
        for result in import_module(f"benchmarks.speed.{name}").measure():
            print(result, flush=True)
            missed += not result.holds
finally:
    if not options.keep:
        sites.drop_large()
sys.exit(1 if missed else 0)
