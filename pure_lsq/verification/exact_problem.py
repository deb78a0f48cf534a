"""A least-squares problem solved exactly, and the measures of a claim against it.

A claim's *forward error* is its distance from the exact solution, told in correct digits. Its
*backward error* is the least relative change to A and b that would make it the exact solution. A
sound solver has a backward error near 1e-16 even where the problem leaves it few correct digits.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from ..arithmetic import EXACT, FLOAT, Rows, Vector
from ..arithmetic.numbers import Exact
from ..arithmetic.packing import gram
from ..arithmetic.scaled import Scaled, common_scale, scaled
from ..arithmetic.vectors import block, dot
from ..linalg import integer
from ..linalg.fixed_point import invert
from ..linalg.gram_inverse import squared_distance, times
from ..linalg.normal_equations import NormalEquations
from .digits import correct_digits


class ExactProblem:
    """A least-squares problem by its moments: `scale` times AᵀWA, AᵀWb and bᵀWb."""

    def __init__(self, rows: Rows, b: Vector, weights: Vector | None = None) -> None:
        columns, d = common_scale([*map(scaled, zip(*rows)), scaled(b)])
        w, unit = scaled(weights or [1])
        weighted = [[p * q for p, q in zip(w, column)] for column in columns] if weights else None
        moments = gram(columns, weighted)
        *self.c, self.b_squared = moments[-1]
        self.G, self.scale = block(moments, range(len(self.c))), d * d * unit
        self.equations = NormalEquations(self.G, integer.independent_columns(self.G), EXACT)
        self.solution = self.equations.solutions([Scaled(self.c, 1)])[0]

    def rss(self, x: Scaled) -> Fraction:
        return squared_distance(self.G, self.c, self.b_squared, x) / self.scale

    def downhill(self, x: Scaled) -> Scaled:
        """Aᵀ(b - Ax), times the scale."""
        return Scaled(
            [x.denominator * c - g for c, g in zip(self.c, times(self.G, x.ints))], x.denominator
        )

    def digits(self, claimed: Sequence[Exact], true: Sequence[Exact]) -> list[float]:
        """For a true 0, the scale is the value at which that column alone would be as long as b."""
        scales = (Fraction(self.b_squared, row[j] or self.scale) for j, row in enumerate(self.G))
        return list(map(correct_digits, claimed, true, scales))

    def backward_error(self, x: Scaled) -> float:
        """Karlson and Waldén's estimate, which is within a small factor of the least change.

        The change is measured as √(‖ΔA‖²/‖A‖² + ‖Δb‖²/‖b‖²), in Frobenius norms. The estimate
        is ‖(AᵀA + η²I)^-½ Aᵀr‖ / (s·‖A‖), where s² = ‖x‖² + ‖b‖²/‖A‖² and η = ‖r‖/s.
        """
        g, size = self.downhill(x), sum(row[j] for j, row in enumerate(self.G))
        if not any(g.ints):
            return 0.0
        s_squared = Fraction(dot(x.ints, x.ints), x.denominator**2) + Fraction(self.b_squared, size)
        eta_squared = self.rss(x) * self.scale / s_squared
        shift = max(
            0, 60 + eta_squared.denominator.bit_length() - eta_squared.numerator.bit_length()
        )
        ridge = int(eta_squared * 2**shift)
        H = [
            [(v << shift) + ridge * (i == j) for j, v in enumerate(row)]
            for i, row in enumerate(self.G)
        ]
        inverse = invert(H, FLOAT)
        along = inverse.along(g.ints)
        return float(
            FLOAT.root(
                Fraction(
                    inverse.combine(along, along) << shift, inverse.denominator * g.denominator**2
                )
                / (s_squared * size)
            )
        )
