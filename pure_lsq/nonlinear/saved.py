"""A nonlinear fit as the fields of a saved file, and back."""

from __future__ import annotations

from fractions import Fraction

from ..formula.expressions import inputs
from ..regression.results.saved_file import MOST_ROWS, Fields, Maybe, require
from .parameters import parse_equation, symbols
from .record import FitRecord
from .solution import Optimum

# The fields that a record, and its solution, hold under the file's own names.
_OF_RECORD = {
    **{"formula": str, "columns": [str], "parameters": [str]},
    **{"weights": Maybe(str), "weighting": Maybe(str)},
    **{"digits": Maybe(int), "working_digits": Maybe(int)},
    **{"n": int, "n_dropped": int, "n_excluded": int, "dropped_rows": [int]},
    **{"reading": str, "notes": [str], "tss": Fraction, "log_density": Maybe(Fraction)},
}
_OF_SOLUTION = {
    **{"values": [Fraction], "rss": Fraction, "rank": int},
    **{"held": [int], "inverse": [[Fraction]]},
}
SHAPE = {
    **_OF_RECORD,
    **_OF_SOLUTION,
    **{"curve": Maybe(str), "range": Maybe((Fraction, Fraction)), "relations": [[hex]]},
}


def fields_of(record: FitRecord) -> Fields:
    return {
        "curve": record.kind,
        **{name: getattr(record, name) for name in _OF_RECORD},
        **{name: getattr(record.solution, name) for name in _OF_SOLUTION},
        "range": record.ends or None,
        "relations": [list(map(hex, v)) for v in record.solution.relations],
    }


def record_from(fields: Fields) -> FitRecord:
    names, columns, inverse = fields["parameters"], fields["columns"], fields["inverse"]
    used = {leaf.name for leaf in inputs(parse_equation(fields["formula"], columns).expression)}
    vectors = [fields["values"], inverse, *inverse, *fields["relations"]]
    require(parameters=len(set(names)) == len(names) and all(len(v) == len(names) for v in vectors))
    require(
        formula=used & set(columns) and used - set(columns) == set(symbols(names, columns)),
        n=0 < fields["n"] <= MOST_ROWS,
        rank=fields["rank"] <= min(fields["n"], len(names)),
        rss=fields["rss"] >= 0,
        inverse=all(row[j] >= 0 for j, row in enumerate(inverse)),
        range=not fields["range"] or len(used & set(columns)) == 1,
    )
    return FitRecord(
        kind=fields["curve"],
        solution=Optimum(**{name: fields[name] for name in (*_OF_SOLUTION, "relations")}),
        ends=list(fields["range"] or ()),
        **{name: fields[name] for name in _OF_RECORD},
    )
