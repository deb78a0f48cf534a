"""Least squares and the linear algebra under it, in plain Python.

>>> from pure_lsq import lstsq
>>> lstsq([[1, 0], [1, 1], [1, 2]], [1, 3, 5]).x
[1.0, 2.0]
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import (
    ConvergenceError,
    FormulaError,
    InputError,
    IrrationalError,
    LimitError,
    MissingDataWarning,
    MissingExtraError,
    PureLsqError,
    PureLsqWarning,
    RangeError,
    RankWarning,
    ShapeError,
    SingularError,
)

if TYPE_CHECKING:
    from . import explain
    from .loading import load_fit
    from .matrix.matrix import Matrix
    from .matrix.solving import gradient_descent, lstsq
    from .nonlinear.curves import fit_curve
    from .nonlinear.fitting import fit_nonlinear
    from .regression.fitting import fit, polyfit
    from .regression.groups import fit_groups
    from .regression.moments import Moments
    from .tables.reading import read_matrix, read_table
    from .verification.factors import verify_factors
    from .verification.fits import verify_fit
    from .verification.pseudoinverse import verify_pinv
    from .verification.solutions import verify

__version__ = "0.2.0"

__all__ = [
    "ConvergenceError",
    "FormulaError",
    "InputError",
    "IrrationalError",
    "LimitError",
    "Matrix",
    "MissingDataWarning",
    "MissingExtraError",
    "Moments",
    "PureLsqError",
    "PureLsqWarning",
    "RangeError",
    "RankWarning",
    "ShapeError",
    "SingularError",
    "explain",
    "fit",
    "fit_curve",
    "fit_groups",
    "fit_nonlinear",
    "gradient_descent",
    "load_fit",
    "lstsq",
    "polyfit",
    "read_matrix",
    "read_table",
    "verify",
    "verify_factors",
    "verify_fit",
    "verify_pinv",
]

# Each name is imported at its first use, so that a small job starts quickly.
_HOMES = {
    ".loading": ["load_fit"],
    ".matrix.matrix": ["Matrix"],
    ".matrix.solving": ["gradient_descent", "lstsq"],
    ".nonlinear.curves": ["fit_curve"],
    ".nonlinear.fitting": ["fit_nonlinear"],
    ".regression.fitting": ["fit", "polyfit"],
    ".regression.moments": ["Moments"],
    ".regression.groups": ["fit_groups"],
    ".tables.reading": ["read_matrix", "read_table"],
    ".verification.solutions": ["verify"],
    ".verification.factors": ["verify_factors"],
    ".verification.fits": ["verify_fit"],
    ".verification.pseudoinverse": ["verify_pinv"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "explain":
            return import_module(".explain", __name__)
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(home, __name__), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
