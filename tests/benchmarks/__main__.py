"""Time pure_lsq beside its peers, on fresh random input, and check that the answers agree."""

import argparse
import platform

from . import (
    commands,
    inference,
    linear_algebra,
    nonlinear,
    processes,
    regression,
    sparse,
    timing,
    verifying,
)

SUITES = {
    "headline": linear_algebra.headline,
    "width": linear_algebra.width,
    "regression": regression.cases,
    "regression-growth": regression.growth,
    "inference": inference.cases,
    "verifying": verifying.cases,
}
WHOLE_PROCESSES = {
    "processes": processes.run,
    "commands": commands.run,
    "sparse": sparse.run,
    "nonlinear": nonlinear.run,
    "nist": nonlinear.run_nist,
}

parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
names = [*SUITES, *WHOLE_PROCESSES]
parser.add_argument("suites", nargs="*", help=f"any of {', '.join(names)} (default: all)")
parser.add_argument("--only", default="", help="the cases whose names hold this text")
parser.add_argument("--seconds", type=float, default=1.0, help="the time to spend on each entry")
args = parser.parse_args()

print(platform.python_implementation(), platform.python_version(), platform.machine())
for suite in args.suites or names:
    if suite in WHOLE_PROCESSES:
        WHOLE_PROCESSES[suite](args.only)
    else:
        timing.run((case for case in SUITES[suite]() if args.only in case.name), args.seconds)
