"""What one cell holds: nothing, a number as people write it, or a label."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from math import gcd
from typing import Any

from ..arithmetic.numbers import Exact, looks_like_number, parse, rational
from ..errors import InputError, quote

MISSING = frozenset(["", ".", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "nat", "none", "null"])
_WORDS = frozenset(["None", "none", "NONE", "Na", "Nan", "Nat", "nat", "NAT"])  # among labels
UNSAVED = "#UNSAVED!"  # stands for a formula whose value a workbook does not hold

# A guess at the decimal mark. It holds only for numbers that do not contain the other mark.
POINT_IF_ALONE, COMMA_IF_ALONE = ".,", ",."

_GAPS = " '’\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_TYPOGRAPHY = str.maketrans("０１２３４５６７８９．，＋－−–", "0123456789.,+---")
_GROUPED = {  # by the decimal mark: numbers such as 1,234,567.8 and 1 234 567,8
    mark: re.compile(
        rf"[+-]?[1-9][0-9]{{0,2}}([{other}{_GAPS}])[0-9]{{3}}(\1[0-9]{{3}})*([{mark}][0-9]*)?"
    )
    for mark, other in (".,", ",.")
}
# A number with a sign, a unit or a slip attached, a spreadsheet's error, or an infinity.
_NEARLY_A_NUMBER = (
    r"(?:[^\w\s]{1,3}\s?)?[.,]?\d[\d\s.,']*(?:[eE][+-]?\d+)?"
    r"(?:[^\d\s.,']\S{0,4}|\s[^\d\s]\S{0,11}|(?:±|\+/?-)\s?[\d.,]+)?"
    r"|#[A-Z/0]+[!?]|#NV|[+-]?(?i:inf|infinity|∞)"
)
_PADDED_RATIO = re.compile(r"0\d/\d+|\d+/0\d")  # a date, as nobody writes a fraction so
_LEVEL = r"[-+.\d]+(e[-+]?\d\d?|E[-+]\d\d?)?"  # 1E2 may be a well, and 1/2 a ratio of parts
_MONTH_NAME = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    "|nov(ember)?|dec(ember)?"
)
_YEAR = r"(19|20)\d\d"
_MONTH_AND_DAY = r"(0?[1-9]|1[0-2])/\d\d?|([0-2]?\d|3[01])/(0?[1-9]|1[0-2])"  # or a short year
_DATE = (
    r"(?i)\d{1,4}([-/.])(?:\d\d?|[a-z]{3,9})\1\d{1,4}(?!\d)|\d+:\d\d|\d{4}-\d\d$"
    rf"|({_YEAR}/(\d\d?|{_YEAR})|\d\d?/{_YEAR}|{_PADDED_RATIO.pattern})$"
    rf"|(\w+,? )?(\d\d?\.?[ -]?)?({_MONTH_NAME})\.?[ -]?\d{{1,4}}\b"
)


def is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell.strip().lower() in MISSING
    if isinstance(cell, (int, float)):
        return cell != cell
    return cell is None or quote(cell).lower() in MISSING or _is_nan(cell)


def is_missing_label(cell: Any) -> bool:
    """A treatment may be None, and an element Na."""
    return is_missing(cell) and not (isinstance(cell, str) and cell.strip() in _WORDS)


def _is_nan(cell: Any) -> bool:
    try:
        return bool(cell != cell)
    except (ArithmeticError, TypeError, ValueError):  # a signalling NaN, or no scalar at all
        return False


def spelled_plainly(text: str, mark: str) -> str | None:
    """The text without grouping and with a decimal point, if it is a number under this mark."""
    if text[:1].isalpha():
        return None
    text = text.strip() if text.isascii() else text.strip().translate(_TYPOGRAPHY)
    if grouped := _GROUPED[mark].fullmatch(text):
        text = text.replace(grouped[1], "")
    elif mark == "," and "." in text:
        return None
    text = text.replace(mark, ".")
    return text if looks_like_number(text) and not _PADDED_RATIO.fullmatch(text) else None


def is_number(text: str) -> bool:
    return bool(spelled_plainly(text, ".") or spelled_plainly(text, ","))


def is_nearly_a_number(text: str) -> bool:
    return len(text) < 100 and bool(re.fullmatch(_NEARLY_A_NUMBER, text.strip()))


def is_date(cell: Any) -> bool:
    return (
        bool(re.match(_DATE, cell.strip())) if isinstance(cell, str) else hasattr(cell, "isoformat")
    )


def are_dates(cells: Sequence[Any]) -> bool:
    """1/2024 and 10/24 are fractions only among other numbers, or all in their lowest terms."""
    if all(map(is_date, cells)):
        return True
    pairs = [re.fullmatch(_MONTH_AND_DAY, str(cell).strip()) for cell in cells]
    return all(pairs) and any(gcd(*map(int, pair[0].split("/"))) > 1 for pair in pairs if pair)


def is_label(cell: Any) -> bool:
    """Is this text that nobody could have meant for a number or a date?"""
    return isinstance(cell, str) and not (
        is_number(cell) or is_nearly_a_number(cell) or is_date(cell)
    )


def number(cell: Any, mark: str | None) -> Exact:
    """The cell's exact value. Unless `mark` settles it, text must have just one reading."""
    if not isinstance(cell, str):
        return rational(cell)
    if mark and mark[1:] not in cell:
        mark = mark[0]
    readings = {spelled_plainly(cell, m) for m in mark or ".,"}
    found = sorted(reading for reading in readings if reading)
    if len(found) > 1:
        raise InputError(
            f"{quote(cell)} could be {found[0]} or {found[1]}; name the decimal mark with decimal="
        )
    if not found and is_number(cell):
        raise InputError(
            f"{quote(cell)} is not a number where the decimal mark (decimal=) is {mark!r}"
        )
    if not found and is_date(cell):
        raise InputError(f"{quote(cell)} is not a number")
    return parse(found[0] if found else cell)


def label(cell: Any, mark: str | None = ".") -> str:
    """The level that a cell names. A number has one spelling, so 1, 01 and 1.0 are one level."""
    # A column of codes with a gap turns float.
    if type(cell) is int or (isinstance(cell, float) and cell.is_integer()):
        return str(int(cell))
    text = tidy(str(cell))
    plain = spelled_plainly(text, mark[0] if mark and isinstance(cell, str) else ".")
    plain = plain or spelled_plainly(text, ",")
    if not plain or not re.fullmatch(_LEVEL, plain):
        return text
    whole, _, decimals = format(Decimal(plain), "f").partition(".")
    return f"{whole}.{decimals}".rstrip("0").rstrip(".") if Decimal(plain) else "0"


def tidy(text: str) -> str:
    """The text in one spelling of its spaces and accents. Some exports pad with NUL."""
    text = " ".join(text.replace("\0", " ").split())
    return text if text.isascii() else unicodedata.normalize("NFC", text)
