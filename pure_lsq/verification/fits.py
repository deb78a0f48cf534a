"""`verify_fit`: a regression's coefficients, and the rest of its published table."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from io import BufferedReader, BytesIO, StringIO
from typing import Any

from ..arithmetic import Number, Rows, Vector
from ..arithmetic.numbers import Exact
from ..arithmetic.vectors import others, pick
from ..errors import InputError, quote
from ..formula.linear import CONSTANT, Linear, equations
from ..regression.fitting import fit
from ..regression.results.linear import Fit
from ..regression.summing.model import listed
from ..report.document import Block, Table
from .claims import Claim, claimed_rows, is_file, one_solution
from .data import Data, exact_system
from .figures import check_figures
from .names import by_our_names
from .problem import root
from .solutions import Verification
from .verdicts import ENOUGH_DIGITS, TOLERANCE, required_digits

_MOST_NAMED = 3  # wrong figures in the verdict's one line


class FitVerification(Verification):
    """`figures` has each figure that was checked, and `wrong` the names of those that fail."""

    _KEYS = f"{Verification._KEYS} figures wrong"

    def __init__(
        self,
        fitted: Callable[[bool], Fit],
        constraints: Any,
        coef: Any,
        figures: Any,
        required: float,
        minimum_norm: bool,
    ) -> None:
        result = fitted(True)
        rows, y, weights = result.design_matrix()
        names = list(result.coef)
        claims = _claims(coef, names)
        # Under constraints the free coefficients are the unknowns, and the others follow from them.
        solved = equations(listed(constraints), names)
        free = others(solved, len(names))
        if not free:
            raise InputError(
                "the constraints fix every coefficient, so there is no solution to judge; "
                "compare the other figures with those of fit"
            )
        A, (b,) = exact_system(*_substituted(rows, y, solved, free))
        super().__init__(
            Data(A, weights), b, pick(claims, free), pick(names, free), required, minimum_norm
        )
        is_doubtful = self.rank < result.rank or self._problem.condition * TOLERANCE > 1
        if (figures or solved) and is_doubtful:
            result = fitted(False)  # at the rank that floats give
        if self.rank < len(free) and any(result.stderr[names[k]] is None for k in solved):
            raise InputError(
                "the constraints involve terms that are still dependent, so the coefficients "
                "have no single value; add constraints that settle them"
            )
        following = {"coef": {names[k]: claims[k].given for k in solved}}
        limits = self._tolerance(), self._noise()
        self.figures = [
            figure for own in (following, figures) for figure in check_figures(result, own, *limits)
        ]
        self.wrong = [figure.name for figure in self.figures if not figure.passed]
        if self.wrong:
            self._fail_for_figures()
        elif self.figures and self.passed:
            self.reason += "; every other figure is right too"

    def _tolerance(self) -> float:
        """Rounding errors grow with the condition number, and as y cancels to leave a residual."""
        rss = self._found.least_rss
        cancellation = root(self._side.square / rss) if rss > 0 else 1
        return min(TOLERANCE * self._problem.condition * cancellation, 10.0**-ENOUGH_DIGITS)

    def _noise(self) -> dict[str, Exact]:
        """The sizes that rounding alone can give to figures that are 0 for a perfect fit."""
        square = Fraction(TOLERANCE) ** 2 * self._side.square
        length = Fraction(root(square))
        sizes: dict[str, Exact] = {"sigma": length, "residuals": length}
        sizes.update(dict.fromkeys(["rss", "sigma_squared", "chi2"], square))
        for name, variance in zip(self.names, self._problem.variances):
            sizes[f"stderr[{name}]"] = Fraction(root(square * variance))
        return sizes

    def _fail_for_figures(self) -> None:
        wrong = [figure for figure in self.figures if not figure.passed]
        reasons = [f"{f.name} is {f.shown}, not {f.claimed}" for f in wrong[:_MOST_NAMED]]
        if len(wrong) > _MOST_NAMED:
            reasons.append(f"and {len(wrong) - _MOST_NAMED} more figures are wrong")
        self._conclude("wrong", "; ".join(reasons if self.passed else [self.reason, *reasons]))

    def blocks(self) -> list[Block]:
        rows = [
            [f.name, f.claimed, f.shown, "right" if f.passed else "WRONG"] for f in self.figures
        ]
        table = [Table(["figure", "claimed", "true", "verdict"], rows)] if rows else []
        return [*super().blocks(), *table]


def _claims(coef: Any, names: list[str]) -> list[Claim]:
    if hasattr(coef, "keys"):
        found = by_our_names(dict(coef), names, "the coefficients")
        if absent := [name for name in names if name not in found]:
            raise InputError(
                f"the coefficients must be named in full, but {quote(absent[0])} is absent"
            )
        coef = [found[name] for name in names]
    return one_solution(claimed_rows(coef, "coef"), len(names))


def _substituted(
    rows: Rows, y: Vector, solved: dict[int, Linear], free: list[int]
) -> tuple[Rows, Vector]:
    """The problem in the free coefficients. Each equation solved is xₖ + Σ cⱼxⱼ + c = 0."""
    if not solved:
        return rows, y

    def through_solved(row: Vector, j: int) -> Number:
        return sum(row[k] * equation.get(j, 0) for k, equation in solved.items())

    A = [[row[j] - through_solved(row, j) for j in free] for row in rows]
    return A, [value + through_solved(row, CONSTANT) for row, value in zip(rows, y)]


def verify_fit(
    formula: str,
    data: Any,
    coef: Any,
    *,
    figures: Any = None,
    min_digits: Any = None,
    minimum_norm: bool = True,
    **options: Any,
) -> FitVerification:
    """Judge a fit's coefficients, given in the formula's order or by name, as `verify` does.

    `figures` maps any other attributes of a fit to their claimed values. `coef` may also be the
    file of a whole table. The remaining keywords are those of `fit`.

    >>> data = {"x": [0, 1, 2], "y": [1, 2, 4]}
    >>> verify_fit("y ~ x", data, ["0.83", "1.50"], figures={"r_squared": "0.97"})
    <Fails: r_squared is 0.9642857, not 0.97.>
    """
    if figures is not None and not hasattr(figures, "keys"):
        raise InputError(f"figures must map the fit's attributes to claims, not {quote(figures)}")
    if options.get("digits") is not None:
        raise InputError(
            "verify_fit works exactly, so leave out digits=; min_digits= requires correct digits"
        )
    published: dict[str, Any] = {}
    if is_file(coef):
        from .reading import read_published

        spelling = {name: options.get(name) for name in ("decimal", "encoding")}
        coef, published = read_published(coef, **spelling)
    published.update({} if figures is None else dict(figures))
    again = _rereadable(data)

    def fitted(exact: bool) -> Fit:
        options["exact"] = exact
        return fit(formula, again(), **options)

    constraints, required = options.get("constraints"), required_digits(min_digits)
    return FitVerification(fitted, constraints, coef, published, required, minimum_norm)


def _rereadable(data: Any) -> Callable[[], Any]:
    """Figures may need a second fit, and a stream can be read only once."""
    if not hasattr(data, "read"):
        kept = list(data) if isinstance(data, Iterator) else data
        return lambda: kept
    content = data.read()

    def reopened() -> Any:
        file: Any = StringIO(content, newline="") if isinstance(content, str) else BytesIO(content)
        # The name tells the format, but a file from gzip.open is already unpacked.
        file.name = getattr(data, "name", None) if isinstance(data, BufferedReader) else None
        return file

    return reopened
