"""Factorizations: each unpacks into its factors, and solves as accurately as the matrix does."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..arithmetic import Vector
from ..solvers import least_squares
from .system import System

if TYPE_CHECKING:
    from .matrix import Matrix


class Factorization:
    def __init__(self, matrix: Matrix, **factors: Any) -> None:
        """The factors come in the order of unpacking."""
        self._matrix, self.names = matrix, tuple(factors)
        vars(self).update(factors)

    def __iter__(self) -> Iterator[Any]:
        return (getattr(self, name) for name in self.names)

    def __getitem__(self, position: int) -> Any:
        return list(self)[position]

    def __repr__(self) -> str:
        parts = ", ".join(f"{name}={factor!r}" for name, factor in zip(self.names, self))
        return f"{type(self).__name__}({parts})"

    def solve(self, b: Any) -> Any:
        """The x with Ax = b, correctly rounded. The matrix keeps what serves the next b."""
        return self._matrix.solve(b)


class _ForLeastSquares(Factorization):
    def solve(self, b: Any) -> Any:
        """The least-squares solution of least norm, correctly rounded."""
        system = System(self._matrix, b)
        columns, _ = least_squares.solve(system.A, system.rhs)
        return system.shaped(columns, system.A.width, type(self._matrix))


class LU(Factorization):
    """P @ A == L @ U. L is square with a unit diagonal, and U is in row echelon form."""

    P: Matrix
    L: Matrix
    U: Matrix


class QR(_ForLeastSquares):
    """Q @ R == A, or with pivoting Q @ R == A @ P. The columns of Q are orthonormal."""

    Q: Matrix
    R: Matrix

    @cached_property
    def P(self) -> Matrix:
        """Without pivoting it is the identity."""
        return self.R.identity(self.R.shape[1], exact=self.R.exact, digits=self.R.digits)


class SVD(_ForLeastSquares):
    """U @ Matrix.diagonal(s) @ Vt == A. U and Vt.T have orthonormal columns, and s descends.

    In the full form, that holds for the first len(s) columns of U and rows of Vt.
    """

    U: Matrix
    s: Vector
    Vt: Matrix


class Cholesky(Factorization):
    """L @ Lt == A. L is lower triangular with a positive diagonal, and Lt is its transpose."""

    L: Matrix
    Lt: Matrix


class Eigh(Factorization):
    """A @ V == V @ Matrix.diagonal(w). The columns of V are orthonormal, and w ascends."""

    w: Vector
    V: Matrix
