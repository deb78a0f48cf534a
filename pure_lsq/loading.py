"""`load_fit`: a fit of any kind, from the file that its `save` wrote."""

from __future__ import annotations

from typing import Any

from .errors import FormulaError, InputError, LimitError, quote
from .regression import saved_file, saved_fit
from .regression.result import Fit
from .regression.saved_file import Damage, Fields, matched


def load_fit(path: Any) -> Any:
    """The fit, with every figure but those of single rows. It predicts and inverts as it did."""
    try:
        return _fit(saved_file.read(path))
    except (Damage, FormulaError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    except LimitError as error:
        raise LimitError(f"{path}: {error}") from None


def _fit(fields: Fields) -> Any:
    kind = fields.get("kind")
    if kind == "linear":
        return _linear(fields)
    raise Damage(f"there is no kind of fit {quote(kind)}")


def _linear(document: Fields) -> Fit:
    fields = matched(document, saved_fit.SHAPE, "fit")
    return Fit(saved_fit.estimate_from(fields), None, fields["method"], fields["estimates"])
