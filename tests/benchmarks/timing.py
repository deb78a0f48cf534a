"""Cases, and how they are timed and shown."""

import gc
import time
from collections.abc import Callable
from typing import NamedTuple


class Case(NamedTuple):
    """Each contestant takes the lists that `make` returns, and gives a flat list of numbers."""

    name: str
    make: Callable
    ours: Callable
    peer_name: str = ""
    peer: Callable = None
    tolerance: float = 1e-8
    floor: Callable = None  # the same count of multiply-adds as bare dot products
    compiled: Callable = None  # numpy, python-flint or statsmodels


def race(case, seconds=1.0):
    """The best time of each contestant, taking turns on fresh input. The answers must agree."""
    runners = {k: f for k in ("ours", "peer", "floor", "compiled") if (f := getattr(case, k))}
    gc.collect()
    gc.freeze()  # or a collection of the peers' many modules lands in someone's time
    times = {key: [] for key in runners}
    while due := [k for k, t in times.items() if sum(t) < seconds and len(t) < 200]:
        data, answers = case.make(), {}
        for key in due:
            gc.collect(1)
            start = time.perf_counter()
            answers[key] = runners[key](*data)
            times[key].append(time.perf_counter() - start)
        if "peer" in answers and "ours" in answers and len(times["ours"]) <= 3:
            check(case, answers["ours"], answers["peer"])
    return {key: min(values) for key, values in times.items()}


def flat(answer):
    if hasattr(answer, "to_Matrix"):
        answer = answer.to_list()
    if hasattr(answer, "tolist"):
        answer = answer.tolist()
    if callable(answer) and not hasattr(answer, "evalf"):  # work that is no part of the timing
        answer = answer()
    if isinstance(answer, (list, tuple)):
        return [x for part in answer for x in flat(part)]
    return [answer]


def check(case, ours, theirs):
    from tests.oracle import Fraction, value

    def number(x):
        is_ratio = hasattr(x, "denominator")
        return Fraction(int(x.numerator), int(x.denominator)) if is_ratio else value(x)

    ours, theirs = [list(map(number, flat(answer))) for answer in (ours, theirs)]
    slack = Fraction(case.tolerance) * max(map(abs, theirs))
    agree = len(ours) == len(theirs) and all(abs(a - b) <= slack for a, b in zip(ours, theirs))
    assert agree, f"{case.name}: the answers differ"


def duration(seconds):
    if seconds is None:
        return ""
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size or unit == "µs":
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def times_as(slow, fast):
    if not slow or not fast:
        return ""
    return f"{slow / fast:.0f}×" if slow > 20 * fast else f"{slow / fast:.1f}×"


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def run(cases, seconds):
    print_header("case", "ours", "peer", "its time", "we are faster", "ours / floor", "compiled")
    for case in cases:
        t = race(case, seconds)
        peer = [case.peer_name, duration(t.get("peer")), times_as(t.get("peer"), t["ours"])]
        rest = [times_as(t["ours"], t.get("floor")), duration(t.get("compiled"))]
        print_row(case.name, duration(t["ours"]), *peer, *rest)
