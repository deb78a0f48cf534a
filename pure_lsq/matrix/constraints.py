"""The options `equal=`, `bounds=` and `nonnegative=`, checked."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from math import inf
from typing import Any

from ..arithmetic import Rows, Vector
from ..arithmetic.numbers import Exact, convert_each, rational
from ..errors import InputError, ShapeError, quote
from ..report.numbers import show
from ..solvers.constrained import least_squares
from ..solvers.constrained.active_set import Box
from ..solvers.data_matrix import DataMatrix
from .entries import is_sequence, listed
from .system import System


def solve_within(
    system: System, method: str, ridge: Exact, equal: Any, bounds: Any, nonnegative: bool
) -> Rows:
    if method != "auto":
        raise InputError('constraints have their own algorithm: leave method="auto"')
    A = system.A
    equations = [] if equal is None else _equations(equal, A)
    return least_squares.solve(A, system.rhs, ridge, equations, _box(bounds, nonnegative, A.width))


def _box(bounds: Any, nonnegative: bool, width: int) -> Box:
    given = (None, None) if bounds is None else _pair("bounds", bounds, "(low, high)")
    low, high = _side(given[0], "low", -inf, width), _side(given[1], "high", inf, width)
    if nonnegative:
        low = [max(bound, Fraction(0)) for bound in low]
    for j, (least, most) in enumerate(zip(low, high)):
        if least > most:
            raise InputError(
                f"the constraints are infeasible: entry {j} of x has the low bound "
                f"{show(least, 17)}, above its high bound {show(most, 17)}"
            )
    return Box(low, high)


def _pair(name: str, value: Any, form: str) -> list[Any]:
    if not is_sequence(value) or len(pair := listed(value, name)) != 2:
        raise InputError(f"{name}= takes a pair {form}, not {quote(value)}")
    return pair


def _side(given: Any, name: str, absent: float, width: int) -> Vector:
    def bound(value: Any) -> Any:
        if isinstance(value, str) and value.strip().lstrip("+") == str(absent):
            return absent
        is_absent = value is None or (not is_sequence(value) and value == absent)
        return absent if is_absent else Fraction(rational(value))

    values = listed(given, name) if is_sequence(given) else [given] * width
    if len(values) != width:
        raise ShapeError(f"there are {width} unknowns, but {len(values)} {name} bounds")
    return convert_each(bound, values, lambda j: f"{name} bound {j}")


def _equations(equal: Any, A: DataMatrix) -> Rows:
    """One equation may be given as a flat row and a number."""
    C, d = _pair("equal", equal, "(C, d), for Cx = d")
    if not is_sequence(d):
        C, d = [C] if _is_one_row(C) else C, [d]
    try:
        system = System(C, d, A.arithmetic.exact, A.arithmetic.digits)
    except InputError as error:
        raise type(error)(f"in equal=, where C stands for A and d for b: {error}") from None
    missing = A.width - system.A.width  # sparse rows need not name the last columns
    if system.A.height and (missing < 0 or (missing and system.A.is_dense)):
        raise ShapeError(f"there are {A.width} unknowns, but C has {system.A.width} columns")
    if len(system.rhs) != 1:
        raise ShapeError("equal= takes one d, with an entry for each row of C")
    return [[*row, *[0] * missing, side] for row, side in zip(system.A.rows, system.rhs[0])]


def _is_one_row(C: Any) -> bool:
    if not is_sequence(C):
        return isinstance(C, Mapping)
    return not any(is_sequence(entry) or isinstance(entry, Mapping) for entry in listed(C, "C"))
