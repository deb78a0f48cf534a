"""The other figures of a published fit: standard errors, t, p, R² and the rest.

A printed figure must be right to its last digit, and a bound such as "<0.001" must hold. Beyond
that, each figure is allowed what a stable solver would lose on this problem.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from ..arithmetic import Number, Vector
from ..arithmetic.numbers import Exact, convert_each, rational
from ..errors import InputError, ShapeError, quote
from ..matrix.entries import is_sequence, listed
from ..report.numbers import show
from .claims import claim, log_size
from .names import by_our_names

# These have no units, and are differences of numbers near 1 or larger, even when they are near 0.
_AT_LEAST_ONE = ("t", "r_squared", "adj_r_squared", "f_statistic", "log_likelihood", "aic", "bic")
# These are measured together, since any one of them may be 0.
_TOGETHER = """coef fitted residuals standardized_residuals studentized_residuals cooks_distance
covariance""".split()
_TAILS = ("p", "f_p", "chi2_p")


class CheckedFigure(NamedTuple):
    name: str
    claimed: str
    true: Any  # None if the fit leaves it undefined
    passed: bool

    @property
    def shown(self) -> str:
        """The true value, to more digits than were claimed."""
        digits = min(17, max(7, len(self.claimed)))
        return "undefined" if self.true is None else show(self.true, digits)


def check_figures(
    fit: Any, figures: Mapping[Any, Any], tolerance: float, noise: Mapping[str, Exact]
) -> Iterator[CheckedFigure]:
    """`tolerance` is the relative error that rounding may have left in a figure.

    Below its `noise`, a figure cannot be told from 0.
    """
    for name, claimed in figures.items():
        if not isinstance(name, str) or name.startswith("_") or not hasattr(fit, name):
            raise InputError(
                f"a fit has no figure {quote(name)}; it has stderr, t, p, r_squared and others"
            )
        true = fit.conf_int() if name == "conf_int" else getattr(fit, name)
        pairs = list(_pairs(name, claimed, true))
        sizes: Vector = [abs(_number(true)) for _, _, true in pairs if true is not None]
        floor = max(sizes, default=0) if name in _TOGETHER else int(name in _AT_LEAST_ONE)
        for label, given, true in pairs:
            allowed = 0 if true is None else _allowed(name, _number(true), floor, tolerance)
            yield _checked(label, given, true, allowed, noise.get(label, noise.get(name, 0)))


def _pairs(name: str, claimed: Any, true: Any) -> Iterator[tuple[str, Any, Any]]:
    """Each claimed number with its label and its true value. By name, any may be left out."""
    if isinstance(true, Mapping) and hasattr(claimed, "keys"):
        rows = claimed.T if hasattr(claimed, "iloc") else claimed  # a frame's keys are its columns
        for term, value in by_our_names(dict(rows), list(true), f"the entries of {name}").items():
            yield from _pairs(f"{name}[{term}]", value, true[term])
    elif isinstance(true, Mapping) or is_sequence(true):
        parts = dict(true) if isinstance(true, Mapping) else dict(enumerate(true))
        if len(given := listed(claimed, name)) != len(parts):
            raise ShapeError(f"{name} has {len(parts)} entries, but {len(given)} are claimed")
        for value, (key, part) in zip(given, parts.items()):
            yield from _pairs(f"{name}[{key}]", value, part)
    elif isinstance(true, str) or callable(true):
        raise InputError(f"{name} is not a number of the fit")
    else:
        yield name, claimed, true


def _number(true: Any) -> Exact:
    """An infinite figure counts as larger than any claim."""
    return rational(true) if abs(true) != inf else 10**400 if true > 0 else -(10**400)


def _checked(label: str, given: Any, true: Any, allowed: Exact, noise: Exact) -> CheckedFigure:
    text = str(given).strip()
    if text.lower().lstrip("+-") in ("inf", "infinity"):
        return CheckedFigure(label, text, true, true is None or true == float(text))
    sign = text[0] if text.startswith(("<", ">")) else ""
    (claimed,) = convert_each(claim, [text[1:] if sign else given], lambda _: label)
    if true is None or claimed.is_missing:
        passed = true is None and claimed.is_missing
    elif sign:
        passed = _number(true) < claimed.value if sign == "<" else _number(true) > claimed.value
    else:
        value, exact = Fraction(claimed.value), Fraction(_number(true))
        is_noise = max(abs(value), abs(exact)) <= noise
        passed = is_noise or abs(value - exact) <= claimed.margin + allowed
    return CheckedFigure(label, sign + str(claimed), true, passed)


def _allowed(name: str, true: Number, floor: Exact, tolerance: float) -> Exact:
    """The error that rounding may have left in this figure."""
    if name in _TAILS:  # p falls like exp(-t²/2), which magnifies the error of t, and underflows
        tolerance, floor = tolerance * (1 + 5 * min(300, -log_size(true))), Fraction(1e-290)
    return Fraction(tolerance) * Fraction(max(abs(true), floor))
