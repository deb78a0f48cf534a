"""What the test for noise needs to know of rows that are not kept.

In one sum, the rounding errors of a heavy row would drown all that the light rows say. So rows are
summed in *strata*, each of rows whose weights, predictors and responses are of like size. Most data
fall into one or two. A row's stratum depends on that row alone, so any split gives the same sums.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import filterfalse, repeat
from math import ceil, inf
from operator import add
from typing import Optional

from ..arithmetic import FLOAT, Arithmetic
from ..arithmetic.scaled import Scaled
from ..arithmetic.vectors import pick
from ..formula.expressions import Constant, Input, Node, monomial
from ..formula.margins import Margins, Sizes
from ..solvers.noise import known_bits
from ..tables.columns import Column
from .observations import Observations, numeric_part
from .products import Products, products_of

Size = tuple[int, ...]  # names a stratum
Source = Optional[Input]  # of an error; None is our own rounding

_WIDTH, _ORDINARY = 24, 10  # sizes of one class are within 2²⁴, and class 0 starts at 2⁻¹⁰
_SAMPLE = 8  # values of a batch in which to look for long text


class Stratum:
    """The sums of some rows. Those of computed atoms are in powers of two, which add exactly."""

    def __init__(self, n: int = 0, products: Products | None = None) -> None:
        self.n, self.products = n, products or Products()
        self.squares: dict[Node, Fraction] = {}  # Σ w·atom²
        self.moves: dict[tuple[Node, Source], Fraction] = {}  # Σ w·move², as `Margins` has it

    def absorb(self, other: Stratum) -> None:
        self.n += other.n
        self.products.absorb(other.products)
        self.squares.update({a: self.squares.get(a, 0) + s for a, s in other.squares.items()})
        self.moves.update({a: self.moves.get(a, 0) + s for a, s in other.moves.items()})


def strata_of(seen: Observations) -> dict[Size, Stratum]:
    *predictors, response = (
        [
            atom
            for atom in monomial(numeric_part(term, seen.labels))
            if not isinstance(atom, Constant)
        ]
        for term in seen.terms
    )
    atoms = list(dict.fromkeys(atom for term in predictors for atom in term))
    sides = [list(map(seen.evaluate, side)) for side in (atoms, response)]
    rows = _rows_by_size([*sides, [seen.weights] if seen.weights else []], len(seen.rows))
    strata = {size: Stratum(len(own), products_of(seen, own)) for size, own in rows.items()}
    margins, weight = Margins(seen.evaluate), seen.model.weight
    for atom in (atom for atom in {*atoms, *response} if not isinstance(atom, Input)):
        moves, weights = margins.of(atom), margins.size(weight) if weight else None
        for size, own in rows.items():
            strata[size].squares[atom] = _sum_of_squares(margins.size(atom), weights, own)
            for source, move in moves.items():
                strata[size].moves[atom, source] = _sum_of_squares(move, weights, own)
    return strata


def _sum_of_squares(sizes: Sizes, weights: Sizes | None, rows: Sequence[int]) -> Fraction:
    own = pick(sizes, rows) if len(rows) < len(sizes) else sizes
    squares: Iterable[float] = map(add, own, own)
    if weights:
        squares = map(add, squares, pick(weights, rows))
    # No simple value lies near a step at 0.4, so a logarithm's last bit changes nothing.
    counts = Counter([ceil(square - 0.4) for square in squares if square > -inf])
    low = min(counts, default=0)
    return sum(count << power - low for power, count in counts.items()) * Fraction(2) ** low


def _rows_by_size(sides: list[list[Scaled]], count: int) -> dict[Size, Sequence[int]]:
    """A row's size has, for each side, the class of its largest value there."""
    classes = [_largest_classes(columns, count) for columns in sides]
    sizes: dict[int, list[int]] = defaultdict(lambda: [usual for usual, _ in classes])
    for side, (_, unusual) in enumerate(classes):
        for i, own in unusual.items():
            sizes[i][side] = own
    rows: dict[Size, list[int]] = defaultdict(list)
    for i, size in sizes.items():
        rows[tuple(size)].append(i)
    rest = list(filterfalse(sizes.__contains__, range(count))) if sizes else range(count)
    return {**rows, tuple(usual for usual, _ in classes): rest} if rest else dict(rows)


def _largest_classes(columns: list[Scaled], count: int) -> tuple[int, dict[int, int]]:
    """The usual class, and by position those that differ from it. Zeros count as class 0."""
    live = [column for column in columns if any(column.ints)]
    if not live:
        return 0, {}
    usual = max(_class_of(ints[count // 2] or max(ints, key=abs), d) for ints, d in live)
    small: Iterable[int] = range(count)
    large: set[int] = set()
    for ints, d in live:
        low, high = _start(usual, d), _start(usual + 1, d)
        small = [i for i in small if -low < ints[i] < low]
        if max(map(int.bit_length, ints)) >= high.bit_length():
            large.update(i for i, n in enumerate(ints) if not -high < n < high)
    found = {
        i: max((_class_of(ints[i], d) for ints, d in live if ints[i]), default=0)
        for i in large.union(small)
    }
    return usual, {i: own for i, own in found.items() if own != usual}


def _start(size_class: int, denominator: int) -> int:
    """The least numerator of this class or a higher one."""
    power = _WIDTH * size_class - _ORDINARY
    return denominator << power if power >= 0 else -(-denominator >> -power)


def _class_of(numerator: int, denominator: int) -> int:
    guess = (numerator.bit_length() - denominator.bit_length() + _ORDINARY) // _WIDTH
    return guess - (abs(numerator) < _start(guess, denominator))


def bits_known(values: Scaled, column: Column, arithmetic: Arithmetic) -> int | None:
    """How many leading bits of a column are known, if floats are the judge. None means all."""
    ints, d = values
    bits = FLOAT.bits if arithmetic.digits else column.bits
    is_whole = d == 1 or not any(map(d.__rmod__, ints))
    if is_whole and max(max(ints), -min(ints)) < d << bits:
        return None
    if bits < FLOAT.bits or isinstance(column.cells[0], float):
        return bits
    return max(bits, known_bits(list(_long_values(values)), arithmetic) or 0)


def _long_values(values: Scaled) -> Iterator[Fraction]:
    ints, d = values
    sample = [*ints[:: len(ints) // _SAMPLE + 1], ints[-1]]
    return map(Fraction, [n for n in sample if abs(n) >= 10**17], repeat(d))
