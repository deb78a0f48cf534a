"""Numbers as text."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Decimal
from math import isfinite

from ..arithmetic import Number
from ..arithmetic.numbers import fraction_text, leading_digits, times_power_of_two


def show(value: Number, significant: int | None = None) -> str:
    """A number in full, or rounded to `significant` digits. None is a dash.

    >>> from fractions import Fraction
    >>> show(Fraction(2, 3)), show(Fraction(2, 3), 4), show(2.0), show(1.25e-7, 2)
    ('2/3', '0.6667', '2', '1.2e-07')
    """
    if value is None:
        return "-"
    if isinstance(value, float):
        text = (
            f"{value + 0.0:.{significant}g}"
            if significant and isfinite(value)
            else repr(value + 0.0)
        )
        return text.removesuffix(".0")
    if not hasattr(value, "_mpf_"):
        return (
            _decimal(value.as_integer_ratio(), significant) if significant else fraction_text(value)
        )
    negative, mantissa, exponent, size = map(int, value._mpf_)
    if size < 0:  # infinite
        return str(float(value))
    ratio = times_power_of_two(-mantissa if negative else mantissa, 1, exponent)
    return _decimal(ratio, significant or value.context.dps)


def brief(value: Number, significant: int = 7) -> str:
    """A float to a few digits. Fractions and mpmath numbers were asked for, and stay whole."""
    return show(value, significant if isinstance(value, float) else None)


def _decimal(ratio: tuple[int, int], significant: int) -> str:
    """In the style of a float's "g" format."""
    count, place = leading_digits(*ratio, significant)
    point = len(fraction_text(abs(count))) + place  # how many digits stand before it
    text, e, power = decimal_text(count, place, not -4 < point <= significant).partition("e")
    return (text.rstrip("0").rstrip(".") if "." in text else text) + e + power


def decimal_text(count: int, place: int, has_exponent: bool) -> str:
    """count·10^place, with every digit of the count.

    >>> decimal_text(-120, -4, False), decimal_text(-120, -4, True)
    ('-0.0120', '-1.20e-02')
    """
    number = Decimal(f"{fraction_text(count)}e{place}")
    if not has_exponent:
        return f"{number:f}"
    return f"{number:e}".partition("e")[0] + f"e{number.adjusted():+03d}"


def linear_sum(terms: Iterable[tuple[str, str]]) -> str:
    """The sum of coefficient·name, for coefficients as text. A blank name is the constant."""
    text = ""
    for coefficient, name in terms:
        size = coefficient.lstrip("-")
        product = name if name and size == "1" else f"{size}·{name}" if name else size
        sign = "-" if coefficient.startswith("-") else "+"
        text += f" {sign} {product}" if text else sign.strip("+") + product
    return text or "0"
