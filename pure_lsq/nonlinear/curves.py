"""`fit_curve`, which chooses between a straight-line fit and a nonlinear one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..errors import InputError, choose
from ..regression.fitting import fit_straightened
from ..regression.prediction.shapes import CURVES
from ..regression.results.curves import CurveFit
from ..tables.sources import two_columns
from .named import NAMED

if TYPE_CHECKING:
    from .result import NonlinearFit


def fit_curve(
    kind: Any, x: Any, y: Any, data: Any = None, *, refine: bool = False, **options: Any
) -> CurveFit | NonlinearFit:
    """Fit a named curve, or a function(x, *params). With `data`, x and y are its columns' names.

    "decay", "gaussian", "logistic", "4pl", "michaelis_menten", "sine" and a function take the
    keywords of `fit_nonlinear`. "exp", "power", "log", "reciprocal", "hyperbola", "exp_reciprocal"
    and "s_curve" are fitted as straight lines, unless `refine` asks for least squares in y itself.

    >>> curve = fit_curve("power", [1, 2, 4], [3, 12, 48])
    >>> round(curve.params["a"], 12), round(curve.params["b"], 12)
    (3.0, 2.0)
    """
    if not callable(kind):
        choose("the kind of curve", kind, tuple(CURVES | NAMED))
    if "constraints" in options:
        raise InputError("a curve takes no constraints=; write them into a formula, or use bounds=")
    if data is None:
        data, x, y = {"x": x, "y": y}, "x", "y"
    elif x is None and y is None:
        data, x, y = two_columns(data, options)
    elif not isinstance(x, str) or not isinstance(y, str):
        raise InputError("with data, x and y are the names of its columns")
    if not callable(kind) and kind in CURVES and not (refine and kind in NAMED):
        for name in options.keys() & {"start", "bounds", "sigma_x"}:
            remedy = "refine=True" if kind in NAMED else "a formula, as in fit_nonlinear"
            raise InputError(f"a straight-line fit has no {name}=; that needs {remedy}")
        return fit_straightened(kind, x, y, data, **options)

    from .fitting import fit_function, fit_named

    return (fit_function if callable(kind) else fit_named)(kind, x, y, data, **options)
