"""The file that holds a saved fit: JSON with a version and a checksum.

docs/saved-fits.md defines the format. Each kind of fit declares its fields as a *shape*, which a
file must match before anything is made from it. Exact numbers are hexadecimal text, since JSON's
own are floats to most readers, and long decimal ones take quadratic time to read.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from fractions import Fraction
from hashlib import sha256
from typing import Any, NamedTuple

from ... import __version__, limits
from ...errors import InputError, quote
from ...report.files import refuse_inputs, replacing

FORMAT, VERSION = "pure_lsq fit", 1
MOST_ROWS = 10**12  # more than any fit has read, and few enough for its distributions
Fields = dict[str, Any]


class Maybe(NamedTuple):
    """The shape of a field that may be null, or absent."""

    shape: Any


class Damage(Exception):
    """What is wrong with a file that should hold a saved fit."""


def write(path: Any, fields: Fields, inputs: Iterable[Any]) -> None:
    """One line a field, so that a person can read the first few. `inputs` are never replaced."""
    refuse_inputs(_checked(path), inputs)
    document = {"format": FORMAT, "version": VERSION, "release": __version__} | fields
    document["sha256"] = _checksum(document)
    lines = [f" {json.dumps(key)}: {json.dumps(v, default=_text)}" for key, v in document.items()]
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    limits.SAVED_FIT.check(len(text))
    with replacing(path) as file:
        file.write(text)


def read(path: Any) -> Fields:
    content = bytearray()
    try:
        with open(_checked(path), "rb") as file:
            while piece := file.read(1 << 20):  # one read would set aside room for the whole limit
                content += piece
                limits.SAVED_FIT.check(len(content))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        if FORMAT.encode() in content:
            raise Damage("it is not complete JSON") from None
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a saved fit; write one with save(), or with fit --save")
    if (version := matched(document.get("version"), int, "version")) > VERSION:
        raise InputError(
            f"{path} has version {quote(version)} of the format, and this release reads up to "
            f"version {VERSION}; upgrade pure_lsq"
        )
    if document.pop("sha256", None) != _checksum(document):
        raise Damage("it has changed since it was saved, as its checksum shows")
    return document


def matched(value: Any, shape: Any, name: str) -> Any:
    """The value, with its exact numbers read, if it has this shape.

    A shape is a type, a list of one shape for all items, a tuple of one shape for each item, or a
    dict of shapes. `int` stands for a count or a position, and `hex` for a long integer.
    """
    if isinstance(shape, Maybe):
        return None if value is None else matched(value, shape.shape, name)
    if isinstance(shape, dict) and isinstance(value, dict):
        return {key: matched(value.get(key), inner, key) for key, inner in shape.items()}
    if isinstance(shape, list) and isinstance(value, list):
        return [matched(item, shape[0], name) for item in value]
    if isinstance(shape, tuple) and isinstance(value, list) and len(value) == len(shape):
        return tuple(matched(item, inner, name) for item, inner in zip(value, shape))
    if shape in (hex, Fraction) and isinstance(value, str):
        return _number(value, shape is hex, name)
    if type(value) is not shape or (shape is int and value < 0):
        raise Damage(f"its field {quote(name)} holds {quote(value)}")
    return value


def require(**checks: Any) -> None:
    """Each keyword names a field, and says whether it goes with the others."""
    for name in (name for name, is_sound in checks.items() if not is_sound):
        raise Damage(f"its field {quote(name)} does not go with the others")


def _number(text: str, is_whole: bool, name: str) -> int | Fraction:
    top, _, bottom = text.partition("/")
    try:
        return int(text, 16) if is_whole else Fraction(int(top, 16), int(bottom, 16))
    except (ValueError, ZeroDivisionError):
        raise Damage(f"its field {quote(name)} holds {quote(text)}") from None


def _text(value: Fraction) -> str:
    return f"{value.numerator:#x}/{value.denominator:#x}"


def _checksum(document: Fields) -> str:
    """Of the content and not the bytes, so that new line ends or indentation do no harm."""
    canonical = json.dumps(document, sort_keys=True, separators=(",", ":"), default=_text)
    return sha256(canonical.encode()).hexdigest()


def _checked(path: Any) -> Any:
    if not isinstance(path, (str, os.PathLike)) or "\0" in str(path):
        raise InputError(f"a saved fit needs a file's path, not {quote(path)}")
    return path
