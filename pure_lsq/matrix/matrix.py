"""`Matrix`: the algebra, and on top of it everything that needs an algorithm."""

from __future__ import annotations

from math import inf
from typing import Any

from ..arithmetic import Number
from ..arithmetic.vectors import identity
from ..errors import InputError, RangeError, ShapeError, choose, quote
from ..solvers import factors, least_squares, spectrum, square, subspaces
from .algebra import Algebra
from .entries import at_least_zero
from .factorizations import LU, QR, SVD, Cholesky
from .system import System


class Matrix(Algebra):
    """An immutable matrix of floats, of Fractions (`exact=True`) or of mpmath numbers (`digits=`).

    Fraction or Decimal entries imply exact, and mpf entries imply their digits. Text is decimal.
    `Matrix(A, exact=True)`, `Matrix(A, exact=False)` and `Matrix(A, digits=50)` convert.

    >>> A = Matrix([[1, "1/2"], ["0.25", 3]], exact=True)
    >>> print(A @ A.T)
    [5/4     7/4]
    [7/4  145/16]
    """

    def solve(self, b: Any, *, exact: bool | None = None, digits: int | None = None) -> Any:
        """The x with Ax = b, by Gaussian elimination, in n³/3 steps. A singular A is refused.

        >>> Matrix([[2, 1], [1, 3]]).solve([3, 5])
        [0.8, 1.4]
        """
        self._require_square("solve", "; use lstsq for other shapes")
        system = System(self, b, exact, digits)
        return system.shaped(square.solve(system.A, system.rhs), self._width, Matrix)

    def inv(self) -> Matrix:
        """The X with AX = I, in about n³ steps. A singular A is refused.

        >>> Matrix([[2, 1], [1, 1]]).inv()
        Matrix([[1.0, -1.0], [-1.0, 2.0]])
        """
        self._require_square("inv", "; use pinv for other shapes")
        columns = square.solve(self._problem, identity(len(self)))
        return self._of_columns(columns, len(self), self._arithmetic)

    def det(self) -> Number:
        """The product of the pivots, signed by the swaps, in n³/3 steps. It is 0 if A is singular.

        >>> Matrix([[1, 2], [3, 4]], exact=True).det()
        Fraction(-2, 1)
        """
        self._require_square("det")
        return square.determinant(self._problem)

    def rank(self, rtol: Any = None) -> int:
        """How many columns are independent, whatever their units, in about mn² steps.

        With `rtol`, how many singular values exceed `rtol` times the largest.

        >>> Matrix([[1, 0], [0, 1e-20]]).rank(), Matrix([[1, 0], [0, 1e-20]]).rank(rtol=1e-12)
        (2, 1)
        """
        if rtol is None:
            return self._problem.rank
        return spectrum.rank_above(self._problem, at_least_zero("rtol", rtol))

    def rref(self) -> Matrix:
        """The reduced row echelon form, in about mn² steps.

        >>> print(Matrix([[1, 2, 3], [4, 5, 6]]).rref())
        [1  0  -1]
        [0  1   2]
        """
        return self._of(subspaces.rref(self._problem), self._width, self._arithmetic)

    def pivot_columns(self) -> list[int]:
        """The leftmost independent columns: those in which `rref` has its leading ones."""
        return subspaces.pivot_columns(self._problem)

    def null_space(self) -> Matrix:
        """The N with AN = 0 whose columns are a basis, read from `rref`, one for each free column.

        >>> Matrix([[1, 2, 3], [4, 5, 6]]).null_space().T
        Matrix([[1.0, -2.0, 1.0]])
        """
        return self._of_columns(subspaces.null_space(self._problem), self._width, self._arithmetic)

    def pinv(self, rtol: Any = None) -> Matrix:
        """The Moore-Penrose pseudoinverse, in a few times mn² steps. `rtol` is as for `rank`.

        A⁺b is the least-squares solution of least norm. Only at full column rank is A⁺ = (AᵀA)⁻¹Aᵀ.

        >>> print(Matrix([[1, 2], [2, 4]], exact=True).pinv())
        [1/25  2/25]
        [2/25  4/25]
        """
        if rtol is None:
            columns = least_squares.pseudoinverse(self._problem)
        else:
            cutoff = at_least_zero("rtol", rtol)
            columns, _ = spectrum.solve_truncated(self._problem, identity(len(self)), cutoff)
        return self._of_columns(columns, self._width, self._arithmetic)

    def norm(self, kind: Any = "fro") -> Number:
        """The Frobenius norm; or the largest column sum (1), stretch (2) or row sum ("inf").

        The 2-norm costs about 2mn² steps, and the others mn.

        >>> Matrix([[1, -2], [2, 4]]).norm(), Matrix([[1, -2], [2, 4]]).norm(1)
        (5.0, 6.0)
        """
        return spectrum.norm(self._problem, kind)

    def cond(self, kind: Any = 2) -> Number:
        """‖A‖·‖A⁺‖: how much a solution may magnify relative errors. Infinite at deficient rank.

        >>> Matrix([[1, 0], [0, 8]]).cond()
        8.0
        """
        choose("the kind of norm", kind, spectrum.NORMS)
        if self.rank() < min(self.shape):
            return self._arithmetic.irrational.one * inf
        try:
            inverse = self.pinv()
        except RangeError:  # of a tiny matrix; the product may still fit
            inverse = Matrix(self, exact=True).pinv()
        a, b = (spectrum.norm_squared(M._problem, kind) for M in (self, inverse))
        return spectrum.root_of(a * b, kind, self._arithmetic)

    def lu(self) -> LU:
        """P, L, U with PA = LU, in n³/3 steps. Rounded numbers pivot on the largest entry.

        >>> P, L, U = Matrix([[1, 2], [4, 4]]).lu()
        >>> L, U
        (Matrix([[1.0, 0.0], [0.25, 1.0]]), Matrix([[4.0, 4.0], [0.0, 1.0]]))
        """
        return LU(self)

    def qr(self, *, full: bool = False, pivoting: bool = False) -> QR:
        """Q, R with A = QR, by Householder's reflections, in about 2mn² steps.

        `full` makes Q square. With `pivoting` it gives Q, R, P with AP = QR.

        >>> Q, R = Matrix([[3, 1], [4, 2]], exact=True).qr()
        >>> print(R)
        [-5  -11/5]
        [ 0    2/5]
        """
        return QR(self, full, pivoting)

    def orthogonalize(self) -> tuple[Matrix, Matrix]:
        """QR without square roots, in mn² steps: Q's columns are orthogonal, and R's diagonal is 1.

        >>> print(Matrix([[1, 1], [1, 2]], exact=True).orthogonalize()[0])
        [1  -1/2]
        [1   1/2]
        """
        Q, R = factors.orthogonal_columns(self._problem)
        return self._of_columns(Q, len(self), self._arithmetic), self._of(
            R, len(R), self._arithmetic
        )

    def cholesky(self) -> Cholesky:
        """L, Lt with A = LLᵀ, for a symmetric positive definite A, in n³/6 steps.

        >>> Matrix([[4, 2], [2, 10]]).cholesky().L
        Matrix([[2.0, 0.0], [1.0, 3.0]])
        """
        self._require_square("cholesky")
        return Cholesky(self)

    def ldl(self) -> tuple[Matrix, Matrix]:
        """Cholesky without square roots, in n³/3 steps: L, D with A = LDLᵀ, and L's diagonal 1.

        >>> print(Matrix([[2, 1], [1, 2]], exact=True).ldl()[1])
        [2    0]
        [0  3/2]
        """
        self._require_square("ldl")
        L, d = factors.ldl(self._problem)
        D = Matrix.diagonal(d, exact=self.exact, digits=self.digits)
        return self._of(L, len(L), self._arithmetic), D

    def svd(self) -> SVD:
        """U, s, Vt with A = U·diag(s)·Vt, thin, in about 3mn² + 12n³ steps.

        >>> Matrix([[0, 2], [3, 0]]).svd().s
        [3.0, 2.0]
        """
        return SVD(self)

    def __pow__(self, exponent: int) -> Matrix:
        """A times itself, by repeated squaring. A negative power is a power of the inverse."""
        self._require_square("a power")
        if not hasattr(exponent, "__index__"):
            raise InputError(f"a matrix power must be a whole number, not {quote(exponent)}")
        base = self.inv() if exponent < 0 else self
        power = (
            base if exponent else Matrix.identity(len(self), exact=self.exact, digits=self.digits)
        )
        for bit in bin(abs(exponent))[3:]:
            power = power @ power @ base if bit == "1" else power @ power
        return power

    def _require_square(self, operation: str, advice: str = "") -> None:
        if len(self) != self._width:
            raise ShapeError(f"{operation} needs a square matrix, but this is {self._size}{advice}")


def penrose_conditions(A: Matrix, X: Matrix) -> list[tuple[str, Matrix, Matrix]]:
    """The four equations that make X the pseudoinverse of A, each with its two sides."""
    AX, XA = A @ X, X @ A
    return [
        ("AA⁺A = A", AX @ A, A),
        ("A⁺AA⁺ = A⁺", XA @ X, X),
        ("(AA⁺)ᵀ = AA⁺", AX.T, AX),
        ("(A⁺A)ᵀ = A⁺A", XA.T, XA),
    ]
