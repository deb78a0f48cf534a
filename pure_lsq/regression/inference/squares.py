"""A term's sum of squares: what it explains beyond some other terms.

That is the fall in rss when its columns join theirs. In a sequential table Gram-Schmidt gives them
all at once: it splits the fitted vector into perpendicular pieces, one for each column in turn,
and by Pythagoras their squares add up.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import NamedTuple

from ...arithmetic.scaled import Scaled
from ...arithmetic.vectors import dot, pick
from ...errors import InputError, quote
from ...formula.terms import Term
from ...solvers.normal.equations import NormalEquations
from ...solvers.normal.gram_schmidt import gram_schmidt
from ...solvers.normal.rank import factor_basis
from ..estimation.estimate import Estimate

_MOST_DENSE = 150  # columns for Gram-Schmidt, which fills in the zeros of a large factor


class ExtraSquares(NamedTuple):
    term: str
    df: int
    squares: Fraction
    before: list[int]  # independent columns of the terms that it is tested after
    added: list[int]  # and those that it adds to them


class _Effect(NamedTuple):
    """A term, or all the terms of one poly() or spline()."""

    name: str
    order: int  # 1 for a main effect
    parts: set[Hashable]
    columns: list[int]
    needs: set[str]  # the effects that hold some of the columns that it would have on its own


class _Projection(NamedTuple):
    basis: list[int]
    rss: Fraction


def sequential(estimate: Estimate) -> Iterator[ExtraSquares]:
    """Main effects come first, so that no interaction takes what one of them could explain."""
    intercept, *effects = _effects(estimate)
    effects.sort(key=lambda effect: effect.order)
    columns = [j for effect in (intercept, *effects) for j in effect.columns]
    is_plain = estimate.rank == len(columns) <= _MOST_DENSE
    pieces = _perpendicular_pieces(estimate, columns) if is_plain else {}
    before = _project(estimate, intercept.columns)
    for k, (name, _, _, own, _) in enumerate(effects):
        _require_whole(effects[: k + 1])
        if is_plain:
            after = _Projection(before.basis + own, before.rss - sum(map(pieces.__getitem__, own)))
        else:
            after = _project(estimate, before.basis + own)
        yield _gain(estimate, name, before, after)
        before = after


def type_two(estimate: Estimate) -> Iterator[ExtraSquares]:
    intercept, *effects = _effects(estimate)
    for effect in sorted(effects, key=lambda effect: effect.order):
        name, _, parts, own, _ = effect
        others = [other for other in effects if other is not effect and not parts < other.parts]
        _require_whole(others)
        _require_whole([*others, effect])
        rest = [j for other in (intercept, *others) for j in other.columns]
        is_last = estimate.rank == len(rest) + len(own) == estimate.design.width
        if is_last and len(own) == 1:  # its sum of squares is b²/(XᵀWX)⁻¹, with no new fit
            b = Fraction(estimate.basic.ints[own[0]], estimate.basic.denominator)
            total = b * b / estimate.inverse_entry(*own, *own)
            yield ExtraSquares(name, 1, unless_negligible(total, estimate), rest, own)
        else:
            before = _project(estimate, rest)
            yield _gain(estimate, name, before, _project(estimate, before.basis + own))


def _effects(estimate: Estimate) -> list[_Effect]:
    """The intercept, which may have no column, and then the formula's terms."""
    design = estimate.design
    found: dict[str | None, _Effect] = {}
    names = [term.group or term.label for term in design.terms[:-1]]
    keys = [None, *names[1:]]  # a column may be named Intercept too
    for t, (key, name, term) in enumerate(zip(keys, names, design.terms)):
        effect = found.setdefault(key, _Effect(name, len(term.parts), set(), [], set()))
        effect.parts.update(_parts(term))
        effect.needs.update(names[owner] for owner in design.owners.get(t, ()) if owner)
    for j, column in enumerate(design.columns[: design.width]):
        found[keys[column.term]].columns.append(j)
    return list(found.values())


def _parts(term: Term) -> set[Hashable]:
    """A repeated part counts each time, so that x does not contain x:x."""
    counts = Counter(Term((part,)).key for part in term.parts)
    return {(key, k) for key, count in counts.items() for k in range(count)}


def _require_whole(effects: list[_Effect]) -> None:
    """In 0 + g + h, the columns of h lack its baseline, so without g they are no model of h."""
    names = {effect.name for effect in effects}
    for effect in effects:
        if absent := effect.needs - names:
            raise InputError(
                f"{quote(min(absent))} and {quote(effect.name)} overlap, so this table would "
                "depend on the baselines; make what they share a term of its own, as the "
                "intercept is in g + h, and x is in x + x:g + x:h"
            )


def _perpendicular_pieces(estimate: Estimate, columns: list[int]) -> dict[int, Fraction]:
    G, c = estimate.G, pick(estimate.moments(estimate.design.response).ints, columns)
    orthogonal = gram_schmidt(G.restricted(columns), estimate.arithmetic)
    return {
        j: Fraction(dot(w, c[: len(w)]) ** 2, length * G.denominator)
        for j, (w, length) in zip(columns, orthogonal)
    }


def _project(estimate: Estimate, columns: list[int]) -> _Projection:
    """The fit of the response to these columns alone."""
    G, y = estimate.G, estimate.design.response
    if not estimate.sums.strata and any(map(G.square, estimate.relations.values())):
        raise InputError(
            "this fit's terms are dependent only to within rounding, which a saved fit cannot "
            "judge again for some of them; take the table from a fit of the data"
        )
    if estimate.relations:
        equations = estimate.equations_of(columns)
    else:
        equations = NormalEquations(G.restricted(columns), estimate.arithmetic)
    moments = Scaled(pick(estimate.moments(y).ints, columns), G.denominator)
    ((x, d),) = equations.basic_solutions([moments])
    residual = {y: d, **{j: -weight for j, weight in zip(columns, x)}}
    rss = Fraction(G.square(residual), G.denominator * d * d)
    return _Projection(pick(columns, equations.basis), rss)


def _gain(estimate: Estimate, name: str, before: _Projection, after: _Projection) -> ExtraSquares:
    df = len(after.basis) - len(before.basis)
    total = unless_negligible(before.rss - after.rss, estimate) if df else Fraction(0)
    added = sorted(set(after.basis).difference(before.basis))
    if estimate.meat and len(added) > df:  # some only took the place of earlier columns
        columns = before.basis + added
        G, noise = estimate.G.restricted(columns), estimate.noise(columns)
        _, dependent = factor_basis(G, estimate.arithmetic.bits, noise, leftmost=True)
        added = [j for k, j in enumerate(added, len(before.basis)) if k not in dependent]
    return ExtraSquares(name, df, total, before.basis, added)


def unless_negligible(squares: Fraction, estimate: Estimate) -> Fraction:
    """0 for a sum of squares that only the rounding of a solution keeps from being 0."""
    y = estimate.design.response
    return squares if squares > estimate.product(y, y) * estimate.least**2 else Fraction(0)
