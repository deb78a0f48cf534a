"""Real fits, printed to the last bit, so that platforms can be compared.

Usage: probe.py [PACKAGE], where PACKAGE is the name to import pure_lsq by. The data is made with
integer arithmetic, so that no platform's math library can change it.
"""

import json
import sys
from contextlib import redirect_stdout
from fractions import Fraction
from importlib import import_module
from io import StringIO
from math import lcm
from pathlib import Path
from tempfile import TemporaryDirectory

PACKAGE = sys.argv[1] if sys.argv[1:] else "pure_lsq"
THERMOCOUPLE = Path(__file__).resolve().parent.parent / "docs" / "examples" / "thermocouple.csv"
SAMPLES = THERMOCOUPLE.parents[2] / "tests" / "saved"
lsq = import_module(PACKAGE)


def show(label, value):
    if isinstance(value, (dict, list, tuple)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            show(f"{label}[{key}]", item)
    else:
        print(label, value.hex() if isinstance(value, float) else ascii(value))


def noise(i):
    return (i * i * 7919 + i * 104729) % 2003 - 1001


def thermocouple():
    coef = lsq.fit("emf ~ T", THERMOCOUPLE).coef
    assert coef == {"Intercept": float(Fraction(-5357, 2800)), "T": float(Fraction(849, 14000))}
    return coef


def ill_conditioned():
    """A multiple of the 20 by 12 Hilbert matrix, whose entries are all exact as floats."""
    scale = lcm(*range(1, 32))
    A = [[float(scale // (i + j + 1)) for j in range(12)] for i in range(20)]
    solution = lsq.lstsq(A, [noise(i) / 8 for i in range(20)])
    assert solution.rank == 12
    return {"x": solution.x, "rss": solution.rss}


def rank_deficient():
    A = [[1, i, noise(i), 3 * i - 2 * noise(i), 7 + i] for i in range(15)]
    solution = lsq.lstsq(A, [noise(i + 50) / 10 for i in range(15)])
    assert solution.rank == 3
    return {"x": solution.x, "rss": solution.rss}


def timestamps():
    t = [1_700_000_000 + 60 * i for i in range(200)]
    y = [(i**3 - 250 * i * i + 40 * noise(i)) / 1000 for i in range(200)]
    result = lsq.polyfit(t, y, 3)
    assert result.rank == 4
    return result.to_dict()


def factor():
    rows = [
        {"x": i / 10, "batch": "abc"[i % 3], "y": (30 * i + 400 * (i % 3) + noise(i)) / 100}
        for i in range(60)
    ]
    result = lsq.fit("y ~ x + C(batch)", rows)
    assert len(result.p) == 4 and all(0 < p < 1 for p in result.p.values())
    return result.to_dict()


def saved():
    """A weighted fit with robust errors, through a file; and files that another platform wrote."""
    data = {
        "x": list(range(1, 31)),
        "y": [(900 * i + i * noise(i) // 9) / 100 for i in range(1, 31)],
    }
    result = lsq.fit("y ~ x", data, weights="1/x^2", robust="HC3")
    with TemporaryDirectory() as folder:
        path = Path(folder, "fit.json")
        result.save(path)
        loaded, content = lsq.load_fit(path), json.loads(path.read_text())
    assert loaded.to_dict() == result.to_dict()
    kept = [lsq.load_fit(SAMPLES / f"{name}.json") for name in ("clusters", "curve", "nonlinear")]
    return [content["sha256"], loaded.invert(100), *(f.to_dict() for f in kept)]


def command_line():
    main = import_module(f"{PACKAGE}.cli").main
    with redirect_stdout(StringIO()) as printed:
        status = main(["fit", str(THERMOCOUPLE), "emf ~ T", "--format", "json"])
    figures = json.loads(printed.getvalue())
    assert status == 0 and figures["coef"] == thermocouple()
    return figures


if __name__ == "__main__":
    for case in (
        thermocouple,
        ill_conditioned,
        rank_deficient,
        timestamps,
        factor,
        saved,
        command_line,
    ):
        show(case.__name__, case())
