"""A nonlinear fit as the fields of a saved file, and back."""

from __future__ import annotations

from fractions import Fraction

from ..regression.results.saved_file import Damage, Fields, Maybe
from .record import Record
from .solution import Solution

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


def fields_of(record: Record) -> Fields:
    return {
        "curve": record.kind,
        **{name: getattr(record, name) for name in _OF_RECORD},
        **{name: getattr(record.solution, name) for name in _OF_SOLUTION},
        "range": record.ends or None,
        "relations": [list(map(hex, v)) for v in record.solution.relations],
    }


def record_from(fields: Fields) -> Record:
    vectors = [fields["values"], fields["inverse"], *fields["inverse"], *fields["relations"]]
    if any(len(vector) != len(fields["parameters"]) for vector in vectors):
        raise Damage("its figures do not go with its parameters")
    return Record(
        kind=fields["curve"],
        solution=Solution(**{name: fields[name] for name in (*_OF_SOLUTION, "relations")}),
        ends=list(fields["range"] or ()),
        **{name: fields[name] for name in _OF_RECORD},
    )
