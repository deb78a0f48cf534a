"""NIST's 27 nonlinear data sets: the rows, two starts, and the certified results."""

import json
import math
import re
from typing import NamedTuple


class DataSet(NamedTuple):
    formula: str
    data: dict  # columns of text
    starts: list
    params: dict
    stderr: dict
    rss: float


def formulas(shared):
    return json.loads((shared / "nist-nonlinear" / "models.json").read_text())


def load(shared, name):
    lines = (shared / "nist-nonlinear" / f"{name}.dat").read_text().splitlines()
    table = [line.replace("=", "").split() for line in lines[38:60] if re.match(r"\s*b\d+ =", line)]
    first, second, params, stderr = ({row[0]: float(row[k]) for row in table} for k in (1, 2, 3, 4))
    rss = next(float(line.split()[-1]) for line in lines if line.startswith("Residual Sum"))
    columns = zip(*(line.split() for line in lines[60:] if line.strip()))
    data = dict(zip(lines[59].split()[1:], map(list, columns)))
    return DataSet(formulas(shared)[name], data, [first, second], params, stderr, rss)


def digits(found, certified):
    """The fewest correct digits among the values, up to the 11 that are certified."""
    errors = [abs(value / right - 1) for value, right in zip(found, certified.values())]
    return min(-math.log10(max(error, 1e-11)) if error < 1 else 0 for error in errors)
