from __future__ import annotations

from typing import Any

from ..arithmetic import Rows
from ..arithmetic.packing import product
from ..arithmetic.scaled import Scaled, scaled
from ..arithmetic.vectors import pick, transpose
from ..errors import InputError
from . import nonnegative
from .normal_equations import NormalEquations


def solve_nonnegative(A: Any, rhs: Rows, method: str, ridge: Any) -> Rows:
    if method != "auto":
        raise InputError('nonnegative=True has its own algorithm: leave method="auto"')
    G = A.columns.gram().shifted(ridge)
    basis = list(range(A.width)) if ridge else A.equations.basis
    equations = NormalEquations(G.dense(), basis, A.arithmetic)
    moments = [A.columns.moments(scaled(b)) for b in rhs]
    sides = [Scaled([v * G.denominator for v in c], d) for c, d in moments]
    return [A.arithmetic.vector(_nonnegative(equations, c)) for c in sides]


def _nonnegative(equations: NormalEquations, c: Scaled) -> Scaled:
    G, basis = equations.G, equations.basis
    if not basis:
        return Scaled([0] * len(G), 1)
    F, moments = pick(G, basis), c.ints
    if not equations.exactly_dependent:  # make them so: put BF in the place of A
        F, d = equations.F
        G = product(transpose(F), product(equations.inverse.G, F))
        (moments,) = product([[d * c.ints[j] for j in basis]], F)
    x = nonnegative.minimise(G, moments).divided_by(c.denominator)
    return nonnegative.shortest_like(x, F) if equations.dependent else x
