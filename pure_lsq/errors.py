"""Everything we raise is a `PureLsqError`, and everything we warn of is a `PureLsqWarning`."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any


class PureLsqError(Exception):
    """The base class of our exceptions."""


class InputError(PureLsqError, ValueError):
    """A value, file or option that cannot be used. The message names it and its place."""


class ShapeError(InputError):
    """Rows of unequal length, or shapes that do not go together."""


class FormulaError(InputError):
    """A formula that cannot be read, or that names no column of the data."""


class LimitError(InputError):
    """Input past one of the bounds in `pure_lsq.limits`."""


class SingularError(PureLsqError, ArithmeticError):
    """The operation needs a matrix of full rank, or a positive definite one."""


class IrrationalError(PureLsqError, ArithmeticError):
    """The result needs a square root that no fraction holds."""


class RangeError(PureLsqError, OverflowError):
    """The result is beyond the range of floats."""

    def __init__(
        self, message: str = "the result is beyond the range of floats; use exact=True or digits="
    ) -> None:
        super().__init__(message)


class ConvergenceError(PureLsqError, ArithmeticError):
    """An iteration diverged or ran out of steps. `x` is its last iterate, `history` its losses."""

    def __init__(self, message: str, x: Sequence[Any] = (), history: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.x = list(x)
        self.history = list(history)


class MissingExtraError(PureLsqError, ImportError):
    """An optional library is not installed. The message says how to install it."""


class PureLsqWarning(UserWarning):
    """The base class of our warnings."""


class RankWarning(PureLsqWarning):
    """Some terms of a fit depend on the others."""


class MissingDataWarning(PureLsqWarning):
    """Rows with missing values were left out of a fit."""


def quote(value: object) -> str:
    """A user's value as a message shows it: escaped, and cut short when long."""
    try:
        text = repr(value)
    except ValueError:  # Python prints no int past 4,300 digits
        text = "a very long number"
    return text if len(text) <= 60 else f"{text[:40]}...{text[-10:]}"


def choose(name: str, value: object, choices: Sequence[object]) -> None:
    """Refuse an option whose value is not among `choices`."""
    if not isinstance(value, Hashable) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise InputError(f"{name} must be one of {listed}, not {quote(value)}")


def whole_number(name: str, value: Any, least: int) -> int:
    """An option's value as an int, which must be `least` or more."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {quote(value)}")
    return int(value)
