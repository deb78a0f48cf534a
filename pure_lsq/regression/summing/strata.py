"""What the test for noise needs to know of rows that are not kept.

In one sum, the rounding errors of a heavy row would drown all that the light rows say. So rows are
summed in *strata*, each of rows whose weights, predictors and responses are of like size. Most data
fall into one or two. A row's stratum depends on that row alone, so any split gives the same sums.
"""

from __future__ import annotations

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, repeat
from math import ceil, inf
from operator import add

from ...arithmetic import FLOAT, Arithmetic
from ...arithmetic.scaled import Scaled
from ...arithmetic.vectors import pick
from ...formula.expressions import Constant, Input, Node, monomial
from ...formula.margins import Margins, Sizes, Source
from ...formula.terms import Term
from ...solvers.noise import known_bits
from ...tables.columns import Column
from .observations import Observations, numeric_part
from .products import Products, products_of

Size = tuple[int, ...]  # names a stratum

_WIDTH, _ORDINARY = 32, 14  # sizes of one class are within 2³², and class 0 starts at 2⁻¹⁴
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
    atoms, response = _atoms(seen.terms[:-1], seen), _atoms(seen.terms[-1:], seen)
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


def _atoms(terms: Sequence[Term], seen: Observations) -> list[Node]:
    found = (atom for term in terms for atom in monomial(numeric_part(term, seen.labels)))
    return [atom for atom in dict.fromkeys(found) if not isinstance(atom, Constant)]


def _sum_of_squares(sizes: Sizes, weights: Sizes | None, rows: Sequence[int]) -> Fraction:
    own = pick(sizes, rows) if len(rows) < len(sizes) else sizes
    squares: Iterable[float] = map(add, own, own)
    if weights:
        squares = map(add, squares, pick(weights, rows))
    # No simple value lies near a step at 0.4, so a logarithm's last bit changes nothing.
    counts = Counter([ceil(square - 0.4) for square in squares if square > -inf])
    low = min(counts, default=0)
    return sum(count << power - low for power, count in counts.items()) * Fraction(2) ** low


def _rows_by_size(sides: list[list[Scaled]], count: int) -> Mapping[Size, Sequence[int]]:
    """A row's size has, for each side, the class of its largest value there."""
    classes = list(map(_largest_classes, sides))
    if all(len(own) == 1 for own in classes):
        return {tuple(own[0] for own in classes): range(count)}
    rows: dict[Size, list[int]] = defaultdict(list)
    for i, size in enumerate(zip(*(own * (count // len(own)) for own in classes))):
        rows[size].append(i)
    return rows


def _largest_classes(columns: list[Scaled]) -> list[int]:
    """For each row; or just once, if it is plainly the same for all."""
    spans = list(map(_span, columns))
    least = max((span.start for span in spans), default=0)
    higher = [_classes(*own) for own in zip(columns, spans) if own[1][-1] > least]
    return list(map(max, repeat(least), *higher)) if higher else [least]


def _span(column: Scaled) -> range:
    """The classes that the lengths of the column's values allow. Zeros are of class 0."""
    lengths, d = set(map(int.bit_length, column.ints)), column.denominator
    ends = [0] if 0 in lengths else []
    if lengths := lengths - {0}:
        ends += [_class_of(1 << min(lengths) - 1, d), _class_of((1 << max(lengths)) - 1, d)]
    return range(min(ends), max(ends) + 1)


def _classes(column: Scaled, span: range) -> list[int]:
    starts = [1, *(_start(size_class, column.denominator) for size_class in span[1:])]
    places = map(bisect, repeat(starts), map(abs, column.ints))
    return list(map([0, *span].__getitem__, places))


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
    """A few that may outdo floats: some from all over, and some that reach the last place."""
    ints, d = values
    sample = [n for n in ints[:: len(ints) // _SAMPLE + 1] if abs(n) >= 10**17]
    if sample:
        sample += islice(filter((10).__rmod__, ints), _SAMPLE)
    return map(Fraction, sample, repeat(d))
