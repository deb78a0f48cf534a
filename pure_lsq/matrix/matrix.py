"""`Matrix`. Each method checks what it is given, and makes one call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property, reduce
from itertools import chain
from operator import add, mul, sub, truediv
from typing import Any

from ..arithmetic import Arithmetic, Number, Rows, Vector, implied_by, requested, wider
from ..arithmetic.numbers import rational, types_in
from ..arithmetic.vectors import identity, scatter, transpose
from ..errors import InputError, RangeError, ShapeError, choose, quote, whole_number
from ..solvers import factors, norms, pseudoinverse, square, subspaces, symmetric
from ..solvers.data_matrix import DataMatrix
from ..solvers.noise_columns import screened
from ..solvers.singular_values import rank_above, solve_truncated
from . import printing
from .entries import as_rows, converted, cutoff_of, is_sequence, listed, one_number, rectangle
from .factorizations import LU, QR, SVD, Cholesky, Eigh
from .indexing import selection
from .system import System


class Matrix:
    """An immutable matrix of floats, of Fractions (`exact=True`) or of mpmath numbers (`digits=`).

    Fraction or Decimal entries imply exact, and mpf entries imply their digits. Text is decimal.
    `Matrix(A, exact=True)`, `Matrix(A, exact=False)` and `Matrix(A, digits=50)` convert.

    >>> A = Matrix([[1, "1/2"], ["0.25", 3]], exact=True)
    >>> print(A @ A.T)
    [5/4     7/4]
    [7/4  145/16]
    """

    _rows: Rows
    shape: tuple[int, int]
    arithmetic: Arithmetic
    __array_ufunc__ = None  # numpy then leaves `array @ A` and `scalar * A` to us

    def __init__(
        self, rows: Iterable[Any], *, exact: bool | None = None, digits: int | None = None
    ) -> None:
        arithmetic = requested(exact, digits)
        if isinstance(rows, Matrix):
            table, width = rows.data_matrix.rows, rows.shape[1]
            arithmetic = arithmetic or rows.arithmetic
        else:
            table, width = rectangle(rows)
        types = types_in(table)
        self.arithmetic = arithmetic or implied_by(table, types)
        self._rows, self.shape = converted(table, types, self.arithmetic), (len(table), width)

    @classmethod
    def of_numbers(cls, rows: Rows, width: int, arithmetic: Arithmetic) -> Matrix:
        """A matrix that takes over rows of this arithmetic's own numbers, unchecked."""
        matrix = cls.__new__(cls)
        matrix._rows, matrix.shape, matrix.arithmetic = rows, (len(rows), width), arithmetic
        return matrix

    @classmethod
    def from_columns(cls, columns: Iterable[Any], **arithmetic: Any) -> Matrix:
        table, height = rectangle(columns, line="column")
        if not height:
            return cls.zeros(0, len(table), **arithmetic)
        return cls(transpose(table), **arithmetic)

    @classmethod
    def zeros(cls, height: int, width: int | None = None, **arithmetic: Any) -> Matrix:
        width = whole_number("the width", height if width is None else width, 0)
        height = whole_number("the height", height, 0)
        row = cls([[0] * width], **arithmetic)
        return cls.of_numbers(row._rows * height, width, row.arithmetic)

    @classmethod
    def identity(cls, size: int, **arithmetic: Any) -> Matrix:
        return cls(identity(whole_number("the size", size, 0)), **arithmetic)

    @classmethod
    def diagonal(cls, entries: Iterable[Any], **arithmetic: Any) -> Matrix:
        values = listed(entries, "the diagonal")
        return cls([scatter([v], [i], len(values)) for i, v in enumerate(values)], **arithmetic)

    # Products and transposes

    def __matmul__(self, other: Any) -> Any:
        """A·B, or a list for a flat sequence. An m×k by k×n product costs mkn multiplications."""
        B, flat = self._other(other)
        (m, k), (height, n) = self.shape, B.shape
        if k != height:
            raise _mismatch("multiply {} by {}", self, B)
        (left, right), arithmetic = _together(self, B)
        rows = arithmetic.product(left, right) if m and k and n else [[arithmetic.zero] * n] * m
        C = Matrix.of_numbers(rows, n, arithmetic)
        return C[:, 0] if flat else C

    def __rmatmul__(self, other: Any) -> Any:
        B, flat = self._other(other)
        return (B.T @ self)[0] if flat else B @ self

    def transpose(self) -> Matrix:
        return self._like(transpose(self._rows) or [[]] * self.shape[1], len(self))

    T = property(transpose)

    def __pow__(self, exponent: int) -> Matrix:
        """A times itself, by repeated squaring. A negative power is a power of the inverse."""
        self._require_square("a power")
        if not hasattr(exponent, "__index__"):
            raise InputError(f"a matrix power must be a whole number, not {quote(exponent)}")
        if not exponent:
            return Matrix.identity(len(self), exact=self.exact, digits=self.digits)
        power = base = self.inv() if exponent < 0 else self
        for bit in bin(abs(exponent))[3:]:
            power = power @ power @ base if bit == "1" else power @ power
        return power

    # Elimination

    def solve(self, b: Any, *, exact: bool | None = None, digits: int | None = None) -> Any:
        """The x with Ax = b, correctly rounded, in n³/3 steps. A singular A is refused.

        >>> Matrix([[2, 1], [1, 3]]).solve([3, 5])
        [0.8, 1.4]
        """
        self._require_square("solve", "; use lstsq for other shapes")
        system = System(self, b, exact, digits)
        return system.shaped(square.solve(system.A, system.rhs), self.shape[0], Matrix)

    def inv(self) -> Matrix:
        """The X with AX = I, in about n³ steps. A singular A is refused.

        >>> Matrix([[2, 1], [1, 1]]).inv()
        Matrix([[1.0, -1.0], [-1.0, 2.0]])
        """
        self._require_square("inv", "; use pinv for other shapes")
        return self._like(transpose(square.inverse(self.data_matrix)), len(self))

    def det(self) -> Number:
        """The product of the pivots, signed by the swaps, in n³/3 steps. It is 0 if A is singular.

        >>> Matrix([[1, 2], [3, 4]], exact=True).det()
        Fraction(-2, 1)
        """
        self._require_square("det")
        return square.determinant(self.data_matrix)

    def rref(self) -> Matrix:
        """The reduced row echelon form, in about mn² steps.

        >>> print(Matrix([[1, 2, 3], [4, 5, 6]]).rref())
        [1  0  -1]
        [0  1   2]
        """
        return self._like(subspaces.rref(self.data_matrix), self.shape[1])

    # Rank, subspaces and the pseudoinverse

    def rank(self, rtol: Any = None) -> int:
        """How many columns are independent, whatever their units, in about mn² steps.

        With `rtol`, how many singular values exceed `rtol` times the largest.

        >>> Matrix([[1, 0], [0, 1e-20]]).rank(), Matrix([[1, 0], [0, 1e-20]]).rank(rtol=1e-12)
        (2, 1)
        """
        if cutoff := cutoff_of(rtol):
            return rank_above(self.data_matrix, cutoff)
        return subspaces.rank(screened(self.data_matrix, rtol))

    def pivot_columns(self) -> list[int]:
        """The leftmost independent columns: those in which `rref` has its leading ones."""
        return subspaces.echelon(self.data_matrix)[0]

    def column_space(self) -> Matrix:
        """The pivot columns, which are a basis for every Ax.

        >>> Matrix([[1, 2, 3], [2, 4, 5]]).column_space()
        Matrix([[1.0, 3.0], [2.0, 5.0]])
        """
        columns: Matrix = self[:, self.pivot_columns()]
        return columns

    def null_space(self) -> Matrix:
        """The N with AN = 0 whose columns are a basis, read from `rref`, one for each free column.

        >>> Matrix([[1, 2, 3], [4, 5, 6]]).null_space().T
        Matrix([[1.0, -2.0, 1.0]])
        """
        return self._like(subspaces.null_space(self.data_matrix), self.shape[1]).transpose()

    def pinv(self, rtol: Any = None) -> Matrix:
        """The Moore-Penrose pseudoinverse, in a few times mn² steps. `rtol` is as for `rank`.

        A⁺b is the least-squares solution of least norm. Only at full column rank is A⁺ = (AᵀA)⁻¹Aᵀ.

        >>> print(Matrix([[1, 2], [2, 4]], exact=True).pinv())
        [1/25  2/25]
        [2/25  4/25]
        """
        if cutoff := cutoff_of(rtol):
            columns, _ = solve_truncated(self.data_matrix, identity(len(self)), cutoff)
        else:
            columns = pseudoinverse.pseudoinverse(screened(self.data_matrix, rtol))
        return self._like(columns, self.shape[1]).transpose()

    # Measures

    def trace(self) -> Number:
        """The sum of the diagonal, rounded once."""
        self._require_square("trace")
        diagonal = [rational(row[k]) for k, row in enumerate(self.data_matrix.rows)]
        return self.arithmetic.nearest(sum(diagonal))

    def norm(self, kind: Any = "fro") -> Number:
        """The Frobenius norm; or the largest column sum (1), singular value (2) or row sum ("inf").

        The 2-norm costs about 2mn² steps, and the others mn.

        >>> Matrix([[1, -2], [2, 4]]).norm(), Matrix([[1, -2], [2, 4]]).norm(1)
        (5.0, 6.0)
        """
        choose("the kind of norm", kind, norms.NORMS)
        return norms.norm(self.data_matrix, kind)

    def cond(self, kind: Any = 2) -> Number:
        """‖A‖·‖A⁺‖: how much a solution may magnify relative errors. Infinite at deficient rank.

        >>> Matrix([[1, 0], [0, 8]]).cond()
        8.0
        """
        choose("the kind of norm", kind, norms.NORMS)
        return norms.condition_number(self.data_matrix, kind)

    # Factorizations

    def lu(self, *, pivoting: bool = True) -> LU:
        """P, L, U with PA = LU, in n³/3 steps. Rounded numbers pivot on the largest entry.

        Without `pivoting` no rows are swapped, and a pivot of 0 is refused.

        >>> P, L, U = Matrix([[1, 2], [4, 4]]).lu()
        >>> L, U
        (Matrix([[1.0, 0.0], [0.25, 1.0]]), Matrix([[4.0, 4.0], [0.0, 1.0]]))
        """
        (m, n), (P, L, U) = self.shape, factors.lu(self.data_matrix, pivoting)
        return LU(self, P=self._like(P, m), L=self._like(L, m), U=self._like(U, n))

    def qr(self, *, full: bool = False, pivoting: bool = False) -> QR:
        """Q, R with A = QR, by Householder's reflections, in about 2mn² steps.

        `full` makes Q square. With `pivoting` it gives Q, R, P with AP = QR.

        >>> Q, R = Matrix([[3, 1], [4, 2]], exact=True).qr()
        >>> print(R)
        [-5  -11/5]
        [ 0    2/5]
        """
        m, n = self.shape
        size = m if full else min(m, n)
        Q, R, P = factors.qr(self.data_matrix, pivoting, size)
        permutation = {"P": self._like(P, n)} if pivoting else {}
        return QR(self, Q=self._like(Q, size), R=self._like(R, n), **permutation)

    def orthogonalize(self) -> tuple[Matrix, Matrix]:
        """QR without square roots, in mn² steps: Q's columns are orthogonal, and R's diagonal is 1.

        >>> print(Matrix([[1, 1], [1, 2]], exact=True).orthogonalize()[0])
        [1  -1/2]
        [1   1/2]
        """
        Q, R = factors.orthogonal_columns(self.data_matrix)
        return self._like(Q, len(self)).transpose(), self._like(R, len(R))

    def cholesky(self) -> Cholesky:
        """L, Lt with A = LLᵀ, for a symmetric positive definite A, in n³/6 steps.

        >>> Matrix([[4, 2], [2, 10]]).cholesky().L
        Matrix([[2.0, 0.0], [1.0, 3.0]])
        """
        self._require_square("cholesky")
        L = self._like(symmetric.cholesky_factor(self.data_matrix), len(self))
        return Cholesky(self, L=L, Lt=L.transpose())

    def ldl(self) -> tuple[Matrix, Matrix]:
        """Cholesky without square roots, in n³/3 steps: L, D with A = LDLᵀ, and L's diagonal 1.

        >>> print(Matrix([[2, 1], [1, 2]], exact=True).ldl()[1])
        [2    0]
        [0  3/2]
        """
        self._require_square("ldl")
        L, d = symmetric.ldl_factors(self.data_matrix)
        D = Matrix.diagonal(d, exact=self.exact, digits=self.digits)
        return self._like(L, len(L)), D

    def svd(self, *, full: bool = False) -> SVD:
        """U, s, Vt with A = U·diag(s)·Vt, in about 3mn² + 12n³ steps. `full` makes U and Vt square.

        >>> Matrix([[0, 2], [3, 0]]).svd().s
        [3.0, 2.0]
        """
        (m, n), (U, s, V) = self.shape, factors.singular_value_decomposition(self.data_matrix, full)
        return SVD(self, U=self._like(U, m).transpose(), s=s, Vt=self._like(V, n))

    def eigh(self) -> Eigh:
        """w, V with A = V·diag(w)·Vᵀ, for a symmetric A, in about 9n³ steps. w ascends.

        >>> [round(value, 12) for value in Matrix([[2, 1], [1, 2]]).eigh().w]
        [1.0, 3.0]
        """
        self._require_square("eigh")
        w, V = symmetric.eigenvalues_and_vectors(self.data_matrix)
        return Eigh(self, w=w, V=self._like(V, len(self)).transpose())

    # Entry by entry

    def __add__(self, other: Any) -> Matrix:
        return self._entrywise(add, other, "add {} and {}")

    __radd__ = __add__

    def __sub__(self, other: Any) -> Matrix:
        return self._entrywise(sub, other, "subtract from {} {}")

    def __rsub__(self, other: Any) -> Matrix:
        return (-self).__add__(other)

    def __neg__(self) -> Matrix:
        return self._like([[0 - x for x in row] for row in self._rows], self.shape[1])

    def __mul__(self, scalar: Any) -> Matrix:
        return self._scaled(mul, scalar)

    __rmul__ = __mul__

    def __truediv__(self, scalar: Any) -> Matrix:
        return self._scaled(truediv, scalar)

    def _entrywise(self, operation: Callable[..., Any], other: Any, action: str) -> Matrix:
        B, _ = self._other(other)
        if self.shape != B.shape:
            raise _mismatch(action, self, B)
        (left, right), arithmetic = _together(self, B)
        rows = [list(map(operation, a, b)) for a, b in zip(left, right)]
        return Matrix.of_numbers(arithmetic.rounded(rows), self.shape[1], arithmetic)

    def _scaled(self, operation: Callable[..., Any], scalar: Any) -> Matrix:
        if is_sequence(scalar):
            raise InputError("* and / take a number; the matrix product is A @ B")
        if not one_number("the scalar", scalar) and operation is truediv:
            raise InputError(f"cannot divide a matrix by {quote(scalar)}")
        one_by_one, _ = self._other([scalar])
        (rows, [[c]]), arithmetic = _together(self, one_by_one)
        if operation is truediv and not c:  # too small for a float
            raise RangeError
        c = Fraction(c) if arithmetic.exact and operation is truediv else c  # int / int is a float
        rows = [[operation(x, c) for x in row] for row in rows]
        return Matrix.of_numbers(arithmetic.rounded(rows), self.shape[1], arithmetic)

    # As a container

    @property
    def exact(self) -> bool:
        return self.arithmetic.exact

    @property
    def digits(self) -> int | None:
        return self.arithmetic.digits

    def tolist(self) -> Rows:
        return list(self)

    def __iter__(self) -> Iterator[Vector]:
        return map(self.arithmetic.public, self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, key: Any) -> Any:
        """A[i, j] is a number, and A[i, :] and A[:, j] are lists. Slices or lists give a matrix."""
        rows, columns = selection(key, self.shape)
        part = [[self._rows[i][j] for j in columns.positions] for i in rows.positions]
        if not rows.is_single and not columns.is_single:
            return self._like(part, len(columns.positions))
        entries = self.arithmetic.public([x for row in part for x in row])
        return entries[0] if rows.is_single and columns.is_single else entries

    def hstack(self, *others: Any) -> Matrix:
        """This matrix with the others, or with flat sequences as columns, to its right."""
        parts = [self, *(self._other(other)[0] for other in others)]
        for part in parts:
            if len(part) != len(self):
                raise _mismatch("set {} beside {}", self, part)
        blocks, arithmetic = _together(*parts)
        rows = [list(chain(*pieces)) for pieces in zip(*blocks)]
        width = sum(part.shape[1] for part in parts)
        return Matrix.of_numbers(arithmetic.rounded(rows), width, arithmetic)

    def vstack(self, *others: Any) -> Matrix:
        """This matrix with the others, or with flat sequences as rows, below it."""
        parts = [B.T if flat else B for B, flat in map(self._other, others)]
        for part in parts:
            if part.shape[1] != self.shape[1]:
                raise _mismatch("set {} above {}", self, part)
        return self.transpose().hstack(*map(Matrix.transpose, parts)).transpose()

    def __eq__(self, other: object) -> bool:
        """The same shape and exactly the same values, in whatever arithmetics."""
        if not isinstance(other, Matrix):
            return NotImplemented
        if self.arithmetic is other.arithmetic:
            return self.shape == other.shape and self._rows == other._rows
        return self.shape == other.shape and self._values() == other._values()

    def __hash__(self) -> int:
        return hash((self.shape, self._values()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Matrix.of_numbers, (self._rows, self.shape[1], self.arithmetic)

    def __str__(self) -> str:
        return printing.as_text(self._rows)

    def __repr__(self) -> str:
        return printing.as_code(self._rows, self.shape[1], self.arithmetic)

    def _repr_html_(self) -> str:
        return printing.as_html(self._rows)

    # What the methods share

    @cached_property
    def data_matrix(self) -> DataMatrix:
        """This matrix as the solvers take it. It never changes, so they keep its factors there."""
        return DataMatrix(self.arithmetic.values(self._rows), self.shape[1], self.arithmetic)

    def _like(self, rows: Rows, width: int) -> Matrix:
        return Matrix.of_numbers(rows, width, self.arithmetic)

    def _values(self) -> tuple[Number, ...]:
        return tuple(rational(x) for row in self.data_matrix.rows for x in row)

    def _other(self, other: Any) -> tuple[Matrix, bool]:
        """The other operand as a matrix, and whether it was flat, and so became a column."""
        if isinstance(other, Matrix):
            return other, False
        rows, flat = as_rows(other, "the other operand")
        table, width = rectangle(rows)
        types = types_in(table)
        arithmetic = wider(self.arithmetic, implied_by(table, types))
        numbers = converted(table, types, arithmetic)
        return Matrix.of_numbers(numbers, 1 if flat else width, arithmetic), flat

    def _require_square(self, operation: str, advice: str = "") -> None:
        m, n = self.shape
        if m != n:
            raise ShapeError(f"{operation} needs a square matrix, but this is {m}×{n}{advice}")


def _together(*matrices: Matrix) -> tuple[list[Rows], Arithmetic]:
    """Each one's rows, in the one arithmetic that loses nothing."""
    arithmetic = reduce(wider, [M.arithmetic for M in matrices])
    options: dict[str, Any] = {"exact": arithmetic.exact, "digits": arithmetic.digits}
    same = [M if M.arithmetic is arithmetic else Matrix(M, **options) for M in matrices]
    return [arithmetic.values(M._rows) for M in same], arithmetic


def _mismatch(action: str, *matrices: Matrix) -> ShapeError:
    names = ["a {}×{} matrix".format(*M.shape) for M in matrices]
    return ShapeError("cannot " + action.format(*names))
