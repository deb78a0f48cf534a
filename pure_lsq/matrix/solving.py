"""`lstsq` and `gradient_descent`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..arithmetic import Rows, Vector
from ..arithmetic.numbers import Exact, types_in
from ..arithmetic.scaled import Scaled, scaled
from ..arithmetic.vectors import identity
from ..errors import InputError, ShapeError, choose, quote, whole_number
from ..report.numbers import show
from ..solvers import METHODS, least_squares, square, subspaces, textbook
from ..solvers.data_matrix import DataMatrix
from ..solvers.descent.history import Descent
from ..solvers.descent.run import descend
from ..solvers.noise_columns import screened
from ..solvers.singular_values import solve_truncated
from .entries import as_given, at_least_zero, cutoff_of, listed
from .matrix import Matrix
from .system import System

if TYPE_CHECKING:
    from ..report.plots import Picture


class Solution:
    """`x` and `rank`; and on demand the `residuals` b - Ax of that x, and their squares' sum `rss`.

    For several right-hand sides, `x` and `residuals` are matrices and `rss` is a list.
    """

    def __init__(self, system: System, columns: Rows, rank: int | None) -> None:
        self._system, self._columns = system, columns
        self.x = system.shaped(columns, system.A.width, Matrix)
        self._rank = rank

    @cached_property
    def rank(self) -> int:
        """Found on demand after a method that had no need of it."""
        return subspaces.rank(self._system.A) if self._rank is None else self._rank

    @cached_property
    def _residuals(self) -> list[Scaled]:
        A, rhs = self._system.A, self._system.rhs
        pairs = zip(A.arithmetic.values(self._columns), rhs)
        return [A.columns.residual(scaled(x), scaled(b)) for x, b in pairs]

    @cached_property
    def residuals(self) -> Any:
        columns = list(map(self._system.arithmetic.vector, self._residuals))
        return self._system.shaped(columns, self._system.A.height, Matrix)

    @cached_property
    def rss(self) -> Any:
        figure = self._system.arithmetic.figure
        sums = [figure(r.square()) for r in self._residuals]
        return sums[0] if self._system.flat else sums

    @property
    def residual_norm(self) -> Any:
        norms = [self._system.arithmetic.root(r.square()) for r in self._residuals]
        return norms[0] if self._system.flat else norms

    def __repr__(self) -> str:
        return f"Solution(x={self.x!r}, rank={self.rank}, rss={self.rss!r})"


class DescentSolution(Solution):
    """`history` holds the loss ‖Ax - b‖² at the start and after each of the `iterations`."""

    def __init__(self, system: System, descent: Descent) -> None:
        system.flat = True
        super().__init__(system, [descent.x], None)
        _, self.history, self._tolerance = descent
        self.iterations = len(self.history) - 1

    @property
    def reason(self) -> str:
        if self._tolerance is None:
            return "the gradient is exactly zero"
        return (
            f"the gradient is negligible, and x is within {show(self._tolerance, 1)} of the "
            "solution, relative to its size"
        )

    def plot(self, path: Any = None) -> Picture:
        """The loss by step, as an SVG picture, saved to `path` if that is given."""
        from ..report.plots import loss_by_step

        return loss_by_step(self.history).saved(path)

    def __repr__(self) -> str:
        return f"Descent(x={self.x!r}, iterations={self.iterations}, reason={self.reason!r})"


def lstsq(
    A: Any,
    b: Any,
    method: str = "auto",
    *,
    exact: bool | None = None,
    digits: int | None = None,
    rtol: Any = None,
    ridge: Any = 0,
    equal: Any = None,
    bounds: Any = None,
    nonnegative: bool = False,
) -> Solution:
    """The x that minimises ‖Ax - b‖, and among several such the shortest. About mn²/2 steps.

    By default each entry is the number nearest to the exact solution for the data as given.
    `method` picks a textbook algorithm in working precision instead: "normal", "qr", "svd" or
    "gd"; or "lu", which is `Matrix.solve`.
    `rtol` ignores small singular values, `ridge` adds ridge·‖x‖² to the loss,
    `equal=(C, d)` keeps Cx = d, `bounds=(low, high)` keeps x within them, and `nonnegative` is a
    low bound of 0. Sparse rows may map each column, from 0, to its entry.

    >>> lstsq([[1, 0], [1, 1], [1, 2]], [1, 2, 4], exact=True)
    Solution(x=[Fraction(5, 6), Fraction(3, 2)], rank=2, rss=Fraction(1, 6))
    """
    choose("method", method, (*METHODS, "lu"))
    system = System(A, b, exact, digits)
    is_constrained = nonnegative or equal is not None or bounds is not None
    if method == "auto" and rtol is None and ridge == 0 and not is_constrained:
        screened(system.A, None, system.rhs)  # refuses a column that may be rounding noise
        return Solution(system, *least_squares.solve(system.A, system.rhs))
    if method == "lu":
        if system.A.height != system.A.width or rtol is not None or ridge or is_constrained:
            raise InputError('method="lu" needs a square matrix, and goes with no other option')
        return Solution(system, square.solve(system.A, system.rhs), system.A.width)
    constraints = (equal, bounds, nonnegative) if is_constrained else None
    return Solution(system, *_with_options(system, method, rtol, ridge, constraints))


def _with_options(
    system: System, method: str, rtol: Any, ridge: Any, constraints: tuple[Any, Any, bool] | None
) -> tuple[Rows, int | None]:
    """The solutions, and the rank if it came with them."""
    ridge = at_least_zero("ridge", ridge)
    if cutoff := cutoff_of(rtol):
        if ridge or constraints or method not in ("auto", "svd"):
            raise InputError(
                "rtol= cuts off singular values, and goes with no other method or option"
            )
        return solve_truncated(system.A, system.rhs, cutoff)
    if not ridge:
        system.A = screened(system.A, rtol, system.rhs, _by_descent if method == "gd" else None)
    if constraints:
        from .constraints import solve_within

        return solve_within(system, method, ridge, *constraints), None
    if ridge:
        return _with_ridge(system.A, system.rhs, method, ridge), None
    return _by_method(system.A, system.rhs, method)


def _by_method(A: DataMatrix, rhs: Rows, method: str) -> tuple[Rows, int | None]:
    if method == "auto":
        return least_squares.solve(A, rhs)
    if method == "gd":
        return [_by_descent(A, b) for b in rhs], None
    return textbook.solve(A, rhs, method)


def _by_descent(A: DataMatrix, b: Vector) -> Vector:
    return descend(A, b).x


def _with_ridge(A: DataMatrix, rhs: Rows, method: str, ridge: Exact) -> Rows:
    if method == "auto" or A.arithmetic.exact:
        return least_squares.solve_ridge(A, rhs, ridge)
    # The penalty is the squared residual of the extra equations √ridge·x = 0.
    penalty = A.arithmetic.values(identity(A.width, A.arithmetic.root(ridge)))
    taller = DataMatrix(A.rows + penalty, A.width, A.arithmetic)
    return _by_method(taller, [[*b, *[0] * A.width] for b in rhs], method)[0]


def gradient_descent(
    A: Any,
    b: Any,
    method: str | None = None,
    *,
    start: Any = None,
    learning_rate: Any = None,
    tolerance: Any = None,
    max_iterations: int | None = None,
    callback: Callable[[Vector], Any] | None = None,
    exact: bool | None = None,
    digits: int | None = None,
) -> DescentSolution:
    """Minimise ‖Ax - b‖² by going downhill from `start`, at 2mn multiplications a step.

    It factors nothing, and judges its own convergence from exact gradients. Where the precision
    cannot vouch for the answer, conjugate descent starts again with more digits.

    `method` is "conjugate", the default, or "steepest". A `learning_rate` means steepest descent
    with the fixed step x ← x + rate·Aᵀ(b - Ax). From zero the answer is A⁺b; another start keeps
    its part in the null space. `tolerance` bounds the answer's relative error, and `callback`
    receives each iterate. Failure raises `ConvergenceError`, which carries the last one.

    >>> d = gradient_descent([[1, 2], [2, 4]], [5, 10], exact=True)
    >>> d.x, d.iterations
    ([Fraction(1, 1), Fraction(2, 1)], 1)
    """
    method = method or ("conjugate" if learning_rate is None else "steepest")
    choose("method", method, ("conjugate", "steepest"))
    system = System(A, b, exact, digits)
    if len(system.rhs) != 1:
        raise ShapeError('descent takes one right-hand side; lstsq(A, B, "gd") takes several')
    if start is not None:
        rows = [listed(start, "start")]
        (start,) = as_given(rows, types_in(rows), system.arithmetic, "entry {1} of start")
        if len(start) != system.A.width:
            raise ShapeError(f"start has {len(start)} entries, but A has {system.A.width} columns")
    if learning_rate is not None:
        if method == "conjugate":
            raise InputError('a learning_rate goes with method="steepest"')
        if not (learning_rate := at_least_zero("learning_rate", learning_rate)):
            raise InputError("learning_rate must be above 0")
    if tolerance is not None:
        tolerance = at_least_zero("tolerance", tolerance)
    if max_iterations is not None:
        whole_number("max_iterations", max_iterations, 0)
    if callback is not None and not callable(callback):
        raise InputError(f"callback must be a function, not {quote(callback)}")
    options = (start, learning_rate, tolerance, max_iterations, callback)
    found = descend(system.A, system.rhs[0], method == "conjugate", *options)
    return DescentSolution(system, found)
