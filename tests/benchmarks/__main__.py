"""Time pure_lsq beside its peers, on fresh random input, and check that the answers agree."""

import argparse
import platform

from . import linear_algebra, processes, regression, timing

SUITES = {
    "headline": linear_algebra.headline,
    "width": linear_algebra.width,
    "regression": regression.cases,
}

parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
parser.add_argument(
    "suites", nargs="*", help=f"any of {', '.join(SUITES)}, processes (default: all)"
)
parser.add_argument("--only", default="", help="the cases whose names hold this text")
parser.add_argument("--seconds", type=float, default=1.0, help="the time to spend on each entry")
args = parser.parse_args()

print(platform.python_implementation(), platform.python_version(), platform.machine())
for suite in args.suites or [*SUITES, "processes"]:
    if suite == "processes":
        processes.run(args.only)
    else:
        timing.run((case for case in SUITES[suite]() if args.only in case.name), args.seconds)
