"""Factorizations: each unpacks into its factors, and solves again without refactoring."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..arithmetic import Rows
from ..arithmetic.vectors import identity, pick
from ..linalg import cholesky
from ..linalg.householder import Reflector
from ..linalg.trial import Trial, trial
from ..solvers import factors, least_squares, spectrum, square
from .system import System

if TYPE_CHECKING:
    from .matrix import Matrix


class Factorization:
    names: tuple[str, ...]  # of the factors, in the order of unpacking

    def __init__(self, matrix: Matrix) -> None:
        self._matrix, self._A, self._arithmetic = matrix, matrix._problem, matrix._arithmetic

    def __iter__(self) -> Iterator[Any]:
        return (getattr(self, name) for name in self.names)

    def __getitem__(self, position: int) -> Any:
        return list(self)[position]

    def __repr__(self) -> str:
        parts = ", ".join(f"{name}={factor!r}" for name, factor in zip(self.names, self))
        return f"{type(self).__name__}({parts})"

    def solve(self, b: Any) -> Any:
        """The x with Ax = b. From QR and the SVD, the least-squares solution of least norm."""
        system = System(self._matrix, b)
        rhs = system.arithmetic.rounded(system.rhs)
        if self._serves(system) and self._A.is_moderate and self._arithmetic.is_moderate(rhs):
            found = self._solve(rhs)
            if self._arithmetic.finite(found) and self._is_accurate(found):
                return system.shaped(found, self._A.width, type(self._matrix))
        return system.shaped(self._solve_otherwise(system), self._A.width, type(self._matrix))

    def _serves(self, system: System) -> bool:
        """Factors cannot serve a more precise b, nor choose among many solutions."""
        return system.A is self._A and self._A.rank == self._A.width > 0

    def _is_accurate(self, found: Rows) -> bool:
        if self._arithmetic.exact:
            return True
        slack = self._trial.slack()
        return slack > 0 and self._trial.vouches_for(found, slack)

    @cached_property
    def _trial(self) -> Trial:
        return trial(self._A.rows, lambda b: self._solve([b])[0], self._arithmetic)

    def _solve(self, rhs: Rows) -> Rows:
        raise NotImplementedError

    def _solve_otherwise(self, system: System) -> Rows:
        return least_squares.solve(system.A, system.rhs)

    def _wrap(self, rows: Rows, width: int) -> Matrix:
        return self._matrix._of(rows, width, self._arithmetic)

    def _permutation(self, order: list[int]) -> Matrix:
        return self._wrap(pick(identity(len(order), self._arithmetic.one), order), len(order))


class _OfSquareSystems(Factorization):
    def _solve_otherwise(self, system: System) -> Rows:
        self._matrix._require_square("solve", "; use lstsq for other shapes")
        return square.solve(system.A, system.rhs)


class LU(_OfSquareSystems):
    """P @ A == L @ U. L is square with a unit diagonal, and U is in row echelon form."""

    names = ("P", "L", "U")

    def __init__(self, matrix: Matrix) -> None:
        super().__init__(matrix)
        (m, n), zero, one = matrix.shape, self._arithmetic.zero, self._arithmetic.one
        self._factors = found = factors.elimination(self._A)
        L = [[*row, *unit[len(row) :]] for row, unit in zip(found.multipliers, identity(m, one))]
        self.P, self.L = self._permutation(found.order), self._wrap(L, m)
        self.U = self._wrap(found.U + [[zero] * n] * (m - len(found.U)), n)

    def _serves(self, system: System) -> bool:
        A = self._A
        return system.A is A and len(self._factors.pivots) == A.width == A.height > 0

    @cached_property
    def _trial(self) -> Trial:
        return self._A.lu_trial  # these are the matrix's own factors, which it may have tried

    def _solve(self, rhs: Rows) -> Rows:
        return list(map(self._factors.solve, rhs))


class QR(Factorization):
    """Q @ R == A, or with pivoting Q @ R == A @ P. The columns of Q are orthonormal."""

    def __init__(self, matrix: Matrix, full: bool, pivoting: bool) -> None:
        super().__init__(matrix)
        (m, n), arithmetic = matrix.shape, self._arithmetic
        self.names = ("Q", "R", "P") if pivoting else ("Q", "R")
        size = m if full else min(m, n)
        self._qr, Q, R = factors.householder(self._A, pivoting, size)
        self.Q = matrix._of_columns(Q, m, arithmetic)
        self.R = self._wrap(R + [[arithmetic.zero] * n] * (size - len(R)), n)

    @cached_property
    def P(self) -> Matrix:
        return self._permutation(self._qr.order).transpose()

    def _reflectors(self) -> list[Reflector]:
        rounded = self._arithmetic.rounded([[tau, *v] for v, tau in self._qr.reflectors])
        return [Reflector(v, tau) for tau, *v in rounded]

    def _serves(self, system: System) -> bool:
        return super()._serves(system) and factors.is_well_conditioned(self.R._rows)

    def _solve(self, rhs: Rows) -> Rows:
        found = self._qr.arithmetic.run(lambda rhs, _: list(map(self._qr.solve, rhs)), rhs)
        return self._arithmetic.rounded(found) if self._arithmetic.digits else found


class SVD(Factorization):
    """U @ Matrix.diagonal(s) @ Vt == A. U and Vt.T have orthonormal columns, and s descends."""

    names = ("U", "s", "Vt")

    def __init__(self, matrix: Matrix) -> None:
        super().__init__(matrix)
        self._U, self._s, self._V = spectrum.decompose(self._A)
        self.U = matrix._of_columns(self._U, len(matrix), self._arithmetic)
        self.s = list(self._s)
        self.Vt = self._wrap(self._V, self._A.width)

    def _serves(self, system: System) -> bool:
        return super()._serves(system) and self._s[0] < factors.WELL_CONDITIONED * self._s[-1]

    def _solve(self, rhs: Rows) -> Rows:
        return list(map(spectrum.solver(self._U, self._s, self._V, self._arithmetic), rhs))


class Cholesky(_OfSquareSystems):
    """L @ Lt == A. L is lower triangular with a positive diagonal, and Lt is its transpose."""

    names = ("L", "Lt")

    def __init__(self, matrix: Matrix) -> None:
        super().__init__(matrix)
        self._L = factors.cholesky_factor(self._A)
        self.L = self._wrap(self._L, len(matrix))
        self.Lt = self.L.T

    def _solve(self, rhs: Rows) -> Rows:
        return list(map(cholesky.solver(self._L, self._arithmetic), rhs))
