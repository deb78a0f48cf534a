"""`Moments`: a fit whose rows arrive in pieces."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from ..arithmetic import requested
from ..errors import InputError, quote
from ..tables.options import read_options
from ..tables.sources import parts
from .fitting import estimate_of, summed
from .keywords import check_hooks, request_of
from .results.linear import Fit
from .summing.model import Model
from .summing.sums import Sums


class Moments:
    """The exact sums that a fit needs, gathered from any number of pieces of data.

    They add with `+` and they pickle, and any order or split of the rows gives the same bits.

    >>> first = Moments("y ~ x").add({"x": [0, 1], "y": [1, 3]})
    >>> (first + Moments("y ~ x").add([{"x": 2, "y": 8}])).fit().coef
    {'Intercept': 0.5, 'x': 3.5}
    """

    def __init__(
        self,
        formula: str,
        *,
        weights: str | None = None,
        sigma: str | None = None,
        where: str | None = None,
        missing: str = "drop",
        exact: bool | None = None,
        digits: int | None = None,
    ) -> None:
        for given in (weights, sigma):
            if not isinstance(given, (str, type(None))):
                raise InputError(
                    f"Moments take weights or sigma as a name or an expression, not {quote(given)}"
                )
        self._request = request_of(
            formula, weights, sigma, where, missing, requested(exact, digits)
        )
        self._request.wanted()  # a formula that cannot be read is refused now
        self._model: Model | None = None
        self._sums = Sums()

    @property
    def n(self) -> int:
        return self._sums.n

    def add(self, data: Any, *, executor: Any = None, **options: Any) -> Moments:
        """Take in more rows, and return these same moments. After an error they are unchanged."""
        check_hooks(executor)
        stream = parts(data, read_options(options), self._request.wanted())
        model, sums = summed(self._model_of, stream, executor)
        self._model, self._sums = model or self._model, _joined(self._sums, sums)
        return self

    def _model_of(self, columns: Sequence[str]) -> Model:
        """The first data settle what a dot stands for."""
        return self._model or self._request.model(columns)

    def __add__(self, other: Moments) -> Moments:
        if not isinstance(other, Moments):
            return NotImplemented
        names = [name for m in (self, other) if m._model for name in _columns(m._model)]
        mine, theirs = self._model_of(names), other._model_of(names)
        with_terms = bool(self._model and other._model) or not mine.formula.has_dot
        if _signature(mine, with_terms) != _signature(theirs, with_terms):
            listed = " and ".join(quote([t.label for t in m.terms]) for m in (mine, theirs))
            raise InputError(
                "moments add only if their weights, where= and arithmetic agree, and so do their "
                f"terms, in order; these have {listed}"
            )
        total = copy(self if self._model else other)
        total._sums = _joined(self._sums, other._sums)
        return total

    def __radd__(self, other: int) -> Moments:
        return copy(self) if other == 0 else NotImplemented  # `sum` starts from 0

    def __repr__(self) -> str:
        return f"Moments({self._request.formula!r}) of {self.n} rows"

    def fit(
        self,
        *,
        baseline: Mapping[str, Any] | None = None,
        constraints: Any = None,
        exact: bool | None = None,
        digits: int | None = None,
    ) -> Fit:
        """The fit of all rows so far. It has every figure but those of single rows."""
        arithmetic = requested(exact, digits)
        return Fit(estimate_of(self._model, self._sums, baseline, constraints, arithmetic))


def _columns(model: Model) -> list[str]:
    return [*model.formula.positions, *(model.weights.positions if model.weights else ())]


def _signature(model: Model, with_terms: bool) -> object:
    terms = [term.node for term in model.terms[0 if with_terms else -1 :]]
    where = model.where and model.where.node
    return terms, model.formula.intercept, model.weight, model.absolute, where, model.arithmetic


def _joined(*both: Sums) -> Sums:
    """New sums, so that copies of moments can share the old."""
    total = Sums()
    for sums in both:
        total.absorb(sums)
    return total
