"""What counts as zero in a regression: the noise model of `solvers.noise`, read from sums.

The entries of X are not rounded one by one. It is the *data* that were rounded, and t, t² and t³
move together when t moves. Call t, or log(x), an *atom*: the columns are products of their powers.
If an atom changes by a small fraction ε, a combination Σ vⱼ·Xⱼ changes by ε·Σ kⱼvⱼ·Xⱼ, where kⱼ is
the atom's power in column j. The Gram matrix gives the size of that. For a cubic in Unix
timestamps it is far below what the cubic term adds, so the rank is 4.

An input's ε is a few of its last places. A computed atom's is what `formula.margins` carried to it.
Each stratum of rows is judged by its own noise.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from ...arithmetic import Arithmetic
from ...formula.expressions import Node
from ...formula.margins import Source
from ...solvers.gram import Combination, Gram
from ...solvers.noise import SLACK_BITS
from ..summing.strata import Stratum
from ..summing.sums import Sums
from .design import Design

_SLACK = 4**SLACK_BITS  # squared
_ALIKE = 2**20  # squared sizes within this ratio do not mislead the search for a relation


def _log2(value: Fraction) -> int:
    """Rounded up, by as much as 2."""
    return value.numerator.bit_length() - value.denominator.bit_length() + 1


def atom_moves(v: Combination, powers: Sequence[Counter[Node]]) -> dict[Node, Combination]:
    """For each atom, the change in a combination for each fraction by which that atom changes."""
    moves: dict[Node, Combination] = defaultdict(dict)
    for j, weight in v.items():
        for atom, power in powers[j].items():
            moves[atom][j] = power * weight
    return moves


class RegressionNoise:
    """The noise of some `columns` of [X 1 y], which a combination numbers from 0."""

    def __init__(
        self, design: Design, sums: Sums, arithmetic: Arithmetic, columns: Sequence[int]
    ) -> None:
        self._design, self._sums, self._arithmetic = design, sums, arithmetic
        self._columns, self._powers = columns, [design.powers[j] for j in columns]
        self._strata = [sums.strata[size] for size in sorted(sums.strata)]
        self._errors = list(map(self._relative_errors, self._strata))

    def _squared_error(self, source: Source) -> Fraction:
        arithmetic = self._arithmetic
        if source is None:
            return Fraction(_SLACK, 4**arithmetic.bits)
        if arithmetic.exact or not (bits := self._sums.known.get(source)):
            return Fraction(0)
        return Fraction(_SLACK, 4 ** (max(bits, arithmetic.bits) if arithmetic.digits else bits))

    def _relative_errors(self, stratum: Stratum) -> dict[Node, Fraction]:
        """ε² for each atom that has an error."""
        errors: dict[Node, Fraction] = {
            leaf: self._squared_error(leaf) for leaf in self._sums.known
        }
        for (atom, source), move in stratum.moves.items():
            if size := stratum.squares[atom]:
                errors[atom] = errors.get(atom, 0) + self._squared_error(source) * move / size
        return {atom: error for atom, error in errors.items() if error}

    @cached_property
    def _bits(self) -> dict[Node, int]:
        """Those known of each atom that has an error, in its worst stratum."""
        bits: dict[Node, int] = {}
        for errors in self._errors:
            for atom, error in errors.items():
                own = SLACK_BITS - (_log2(error) + 1) // 2
                bits[atom] = min(own, bits.get(atom, own))
        return bits

    @cached_property
    def known(self) -> list[int | None]:
        def of_column(powers: Counter[Node]) -> int | None:
            bits = [self._bits[atom] for atom in powers if atom in self._bits]
            return min(bits) - (sum(powers.values()) - 1).bit_length() if bits else None

        return [of_column(powers) if powers else None for powers in self._powers]

    def moves(self, v: Combination) -> list[tuple[int, Combination]]:
        moves = atom_moves(v, self._powers).items()
        return [(self._bits[atom], move) for atom, move in moves if atom in self._bits]

    @cached_property
    def _grams(self) -> list[Gram]:
        return [self._design.gram(s.products).restricted(self._columns) for s in self._strata]

    def explains(self, v: Combination) -> bool:
        """Do the strata keep within their noise, in the mean square?"""
        total, moves = Fraction(0), atom_moves(v, self._powers)
        for stratum, G, errors in zip(self._strata, self._grams, self._errors):
            if misfit := G.square(v):
                noise = sum(errors[a] * G.square(move) for a, move in moves.items() if a in errors)
                total += stratum.n * misfit / (noise or self._inexactness(G, v))
        return total <= self._sums.n

    def equilibrated(self) -> Gram | None:
        """The Gram matrix with all strata's weighted rows of like size, unless they are already.

        A stratum's size is that of its largest numeric term, beside the same in the commonest one.
        """
        if len(self._strata) == 1:
            return None
        terms = {0, *(self._design.columns[j].term for j in self._columns)}
        commonest = max(self._strata, key=lambda stratum: stratum.n)
        usual = {t: square for t in terms if (square := _mean_square(commonest, t))}
        sizes = [max(_mean_square(s, t) / usual[t] for t in usual) for s in self._strata]
        return self._divided_by(sizes) if max(sizes) > _ALIKE * min(sizes) else None

    def reweighted(self, v: Combination) -> Gram | None:
        if len(self._strata) == 1:
            return None
        strata = zip(self._strata, self._grams, self._errors)
        return self._divided_by([self._row_noise(v, *own) for own in strata])

    def _divided_by(self, divisors: list[Fraction]) -> Gram:
        """The sum of the strata, each over about its divisor. One of 0 counts as the least."""
        scales = [divisor * G.denominator for divisor, G in zip(divisors, self._grams)]
        sizes = [_log2(scale) for scale in scales if scale]
        rows: list[dict[int, int]] = [defaultdict(int) for _ in self._columns]
        for scale, G in zip(scales, self._grams):
            shift = max(sizes) - (_log2(scale) if scale else min(sizes))
            for row, own in zip(rows, G.rows):
                for j, g in own.items():
                    row[j] += g << shift
        return Gram(list(map(dict, rows)))

    def _row_noise(
        self, v: Combination, stratum: Stratum, G: Gram, errors: dict[Node, Fraction]
    ) -> Fraction:
        """The mean square, if the entries moved one by one."""
        moves = atom_moves(v, self._powers)
        noise = sum(errors[a] * _size(G, move) for a, move in moves.items() if a in errors)
        return (noise or self._inexactness(G, v)) / (stratum.n * G.denominator)

    def _inexactness(self, G: Gram, v: Combination) -> Fraction:
        """Exact rows get the square of the usual margin, since v itself is not exact."""
        return self._squared_error(None) ** 2 * _size(G, v)


def _mean_square(stratum: Stratum, term: int) -> Fraction:
    """Weighted. It is 0 for a term with factors."""
    total = stratum.products.totals.get(((term, ()), (term, ())), 0)
    return Fraction(total, stratum.n * stratum.products.denominator)


def _size(G: Gram, v: Combination) -> int:
    """‖Av‖², if no column cancelled another."""
    return sum(weight * weight * G.rows[j].get(j, 0) for j, weight in v.items())
