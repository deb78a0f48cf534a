"""Factorizations: each unpacks into its factors, and solves as accurately as the matrix does."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..arithmetic import Rows
from ..arithmetic.vectors import identity, pick
from ..solvers import factors, least_squares
from .system import System

if TYPE_CHECKING:
    from .matrix import Matrix


class Factorization:
    names: tuple[str, ...]  # of the factors, in the order of unpacking

    def __init__(self, matrix: Matrix) -> None:
        self._matrix, self._arithmetic = matrix, matrix.arithmetic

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

    def _from_rows(self, rows: Rows, height: int, width: int) -> Matrix:
        """With rows of zeros added, up to this height."""
        zeros = [[self._arithmetic.zero] * width] * (height - len(rows))
        return self._matrix.of_numbers(rows + zeros, width, self._arithmetic)

    def _permutation(self, order: list[int]) -> Matrix:
        n = len(order)
        return self._from_rows(pick(identity(n, self._arithmetic.one), order), n, n)


class _ForLeastSquares(Factorization):
    def solve(self, b: Any) -> Any:
        """The least-squares solution of least norm, correctly rounded."""
        system = System(self._matrix, b)
        columns, _ = least_squares.solve(system.A, system.rhs)
        return system.shaped(columns, system.A.width, type(self._matrix))


class LU(Factorization):
    """P @ A == L @ U. L is square with a unit diagonal, and U is in row echelon form."""

    names = ("P", "L", "U")

    def __init__(self, matrix: Matrix, pivoting: bool) -> None:
        super().__init__(matrix)
        (m, n), (order, multiples, U, _) = matrix.shape, factors.lu(matrix.data_matrix, pivoting)
        units = identity(m, self._arithmetic.one)
        self.P = self._permutation(order)
        self.L = self._from_rows([[*row, *e[len(row) :]] for row, e in zip(multiples, units)], m, m)
        self.U = self._from_rows(U, m, n)


class QR(_ForLeastSquares):
    """Q @ R == A, or with pivoting Q @ R == A @ P. The columns of Q are orthonormal."""

    def __init__(self, matrix: Matrix, full: bool, pivoting: bool) -> None:
        super().__init__(matrix)
        m, n = matrix.shape
        size = m if full else min(m, n)
        Q, R, self._order = factors.qr(matrix.data_matrix, pivoting, size)
        self.names = ("Q", "R", "P") if pivoting else ("Q", "R")
        self.Q, self.R = matrix.of_columns(Q, m, self._arithmetic), self._from_rows(R, size, n)

    @cached_property
    def P(self) -> Matrix:
        return self._permutation(self._order).transpose()


class SVD(_ForLeastSquares):
    """U @ Matrix.diagonal(s) @ Vt == A. U and Vt.T have orthonormal columns, and s descends.

    In the full form, that holds for the first len(s) columns of U and rows of Vt.
    """

    names = ("U", "s", "Vt")

    def __init__(self, matrix: Matrix, full: bool) -> None:
        super().__init__(matrix)
        U, self.s, V = factors.singular_value_decomposition(matrix.data_matrix, full)
        self.U = matrix.of_columns(U, len(matrix), self._arithmetic)
        self.Vt = self._from_rows(V, len(V), matrix.shape[1])


class Cholesky(Factorization):
    """L @ Lt == A. L is lower triangular with a positive diagonal, and Lt is its transpose."""

    names = ("L", "Lt")

    def __init__(self, matrix: Matrix) -> None:
        super().__init__(matrix)
        self.L = self._from_rows(factors.cholesky_factor(matrix.data_matrix), *matrix.shape)
        self.Lt = self.L.transpose()


class Eigh(Factorization):
    """A @ V == V @ Matrix.diagonal(w). The columns of V are orthonormal, and w ascends."""

    names = ("w", "V")

    def __init__(self, matrix: Matrix) -> None:
        super().__init__(matrix)
        self.w, vectors = factors.eigenvalues_and_vectors(matrix.data_matrix)
        self.V = matrix.of_columns(vectors, len(matrix), self._arithmetic)
