"""`load_fit`: a fit of any kind, from the file that its `save` wrote."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .errors import InputError, LimitError, quote
from .regression.results import saved_file, saved_fit
from .regression.results.linear import Fit
from .regression.results.saved_file import Damage, Fields, matched

if TYPE_CHECKING:
    from .nonlinear.result import NonlinearFit
    from .regression.results.curves import CurveFit


def load_fit(path: Any) -> Fit | CurveFit | NonlinearFit:
    """The fit, with every figure but those of single rows. It predicts and inverts as it did."""
    try:
        return _fit(saved_file.read(path))
    except Damage as error:
        raise InputError(f"{path} is damaged: {error}") from None
    except LimitError as error:
        raise LimitError(f"{path}: {error}") from None


def _fit(document: Fields) -> Fit | CurveFit | NonlinearFit:
    kind = document.get("kind")
    if kind not in ("linear", "curve", "nonlinear"):
        raise Damage(f"there is no kind of fit {quote(kind)}")
    try:
        if kind == "nonlinear":
            return _nonlinear(document)
        return _curve(document) if kind == "curve" else _linear(document)
    except (ValueError, LookupError, ArithmeticError) as error:
        raise Damage(f"its fields do not go together ({error})") from None


def _linear(document: Fields) -> Fit:
    fields = matched(document, saved_fit.SHAPE, "fit")
    return Fit(saved_fit.estimate_from(fields), None, fields["method"], fields["estimates"])


def _curve(document: Fields) -> CurveFit:
    from .regression.prediction.shapes import CURVES
    from .regression.results.curves import CurveFit

    kind, x, y, squares = matched(document, saved_fit.CURVE_SHAPE, "fit").values()
    line, (rss, tss) = _linear(document), squares
    saved_file.require(
        curve=line.formula == CURVES[kind].formula_in(x, y),
        squares=rss >= 0 and (tss > 0 or not line.tss),
    )
    return CurveFit(kind, x, y, line, squares)


def _nonlinear(document: Fields) -> NonlinearFit:
    from .nonlinear import saved
    from .nonlinear.result import NonlinearFit

    return NonlinearFit(saved.record_from(matched(document, saved.SHAPE, "fit")))
