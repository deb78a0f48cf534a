"""A linear fit as the fields of a saved file, and back.

The fields are what the user wrote, the Gram matrix with its columns' names, and what was decided
about noise. Loading solves the same equations again, so every figure comes out as it did.
"""

from __future__ import annotations

from fractions import Fraction

from ...arithmetic import Arithmetic, Vector, requested
from ...arithmetic.scaled import scaled
from ...formula.expressions import Input
from ...rounded.fixed_point import Sparse
from ...solvers.gram import Gram
from ...solvers.normal.rank import factor_basis
from ...tables.account import Account
from ..estimation.constraints import ConstrainedEstimate
from ..estimation.estimate import Decision, Estimate
from ..estimation.sandwich import Meat
from ..keywords import request_of
from ..summing.model import Errors, Model
from ..summing.sums import Sums
from .saved_file import MOST_ROWS, Damage, Fields, Maybe, require

_SPARSE = [(int, hex)]
_COUNTS = {"used": int, "dropped": int, "weightless": int, "excluded": int}
SHAPE = {
    "formula": str,
    "columns": [str],
    "weights": Maybe(str),
    "sigma": Maybe(str),
    "sigma_of_y": bool,
    "where": Maybe(str),
    "missing": str,
    "exact": bool,
    "digits": Maybe(int),
    "rows": _COUNTS,
    "dropped": [(str, int)],
    "reading": str,
    "range": Maybe((Fraction, Fraction)),
    "log_density": Maybe(Fraction),
    **{"robust": Maybe(str), "cluster": Maybe(str), "lags": Maybe(int), "constraints": [str]},
    "factors": [{"column": str, "declared": bool, "levels": [str]}],
    "terms": [str],
    "method": str,
    "estimates": Maybe([Fraction]),
    **{"rounded": bool, "perfect": bool, "spans_constant": bool, "constant_response": bool},
    "relations": [(int, _SPARSE)],
    "gram": {"denominator": hex, "rows": [_SPARSE]},
    "meat": Maybe(
        {"scale": Fraction, "factored": bool, "clusters": Maybe(int), "columns": [_SPARSE]}
    ),
}
CURVE_SHAPE = {"curve": str, "x": str, "y": str, "squares": (Fraction, Fraction)}


class _SavedAccount(Account):
    """What was read, in the words that were saved."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def __str__(self) -> str:
        return self._text


def _model_fields(model: Model, arithmetic: Arithmetic) -> Fields:
    weights = model.weights and model.weights.text
    return {
        "formula": model.formula.text,
        "columns": list(model.columns),
        "weights": None if model.absolute else weights,
        "sigma": weights if model.absolute else None,
        "sigma_of_y": model.sigma_of_y,
        "where": model.where and model.where.text,
        "missing": "error" if model.refuse_missing else "drop",
        "exact": arithmetic.exact,
        "digits": arithmetic.digits,
        **model.errors._asdict(),
        "constraints": model.constraints,
    }


def _model_from(fields: Fields, arithmetic: Arithmetic) -> Model:
    keywords = {name: fields[name] for name in ("formula", "weights", "sigma", "where", "missing")}
    request = request_of(**keywords, arithmetic=arithmetic)
    errors = Errors(fields["robust"], fields["cluster"], fields["lags"])
    request = request._replace(sigma_of_y=fields["sigma_of_y"], errors=errors)
    return request.model(fields["columns"])._replace(constraints=tuple(fields["constraints"]))


def _row_fields(sums: Sums) -> Fields:
    return {
        "rows": dict(zip(_COUNTS, (sums.n, sums.n_dropped, sums.n_weightless, sums.n_excluded))),
        "dropped": sums.dropped,
        "reading": str(sums.account),
        "range": next(iter(sums.ranges.values()), None),
        "log_density": sums.log_density,
    }


def _sums_from(fields: Fields, model: Model) -> Sums:
    sums = Sums()
    sums.n, sums.n_dropped, sums.n_weightless, sums.n_excluded = fields["rows"].values()
    sums.dropped, sums.account = fields["dropped"], _SavedAccount(fields["reading"])
    sums.log_density = fields["log_density"]
    if model.axis and fields["range"]:
        sums.ranges[model.axis] = fields["range"]
    return sums


def fields_of(estimate: Estimate, method: str, coef: Vector) -> Fields:
    model, meat, G = estimate.model, estimate.meat, estimate.G
    _, relations, is_perfect, spans_constant, is_constant = estimate.decision
    return {
        **_model_fields(model, estimate.arithmetic),
        **_row_fields(estimate.sums),
        "factors": [
            {"column": leaf.name, "declared": leaf.kind == "factor", "levels": levels}
            for leaf, levels in estimate.design.levels.items()
        ],
        "terms": estimate.design.names,
        "method": method,
        "estimates": None if method == "auto" else scaled(coef).fractions(),
        "rounded": bool(estimate.sums.rounded_in),
        "perfect": is_perfect,
        "spans_constant": spans_constant,
        "constant_response": is_constant,
        "relations": [(j, _listed(v)) for j, v in relations.items()],
        "gram": {"denominator": hex(G.denominator), "rows": list(map(_listed, G.rows))},
        "meat": meat
        and {
            "scale": meat.scale,
            "factored": meat.is_factored,
            "clusters": meat.clusters,
            "columns": list(map(_listed, meat.columns)),
        },
    }


def estimate_from(fields: Fields) -> Estimate:
    arithmetic = requested(fields["exact"], fields["digits"])
    assert arithmetic
    model = _model_from(fields, arithmetic)
    sums = _sums_from(fields, model)
    sums.rounded_in = {arithmetic} if fields["rounded"] else set()
    for factor in fields["factors"]:
        leaf = Input(factor["column"], "factor" if factor["declared"] else "column")
        sums.levels[leaf], sums.orders[leaf] = set(factor["levels"]), factor["levels"]
    decision = Decision(
        _gram(fields["gram"], len(fields["terms"]) + 2, arithmetic),
        {j: dict(v) for j, v in fields["relations"]},
        *(fields[name] for name in ("perfect", "spans_constant", "constant_response")),
    )
    kind = ConstrainedEstimate if model.constraints else Estimate
    estimate = kind(model, sums, arithmetic, {}, decision)
    _check(fields, estimate)
    if not (meat := fields["meat"]):
        return estimate
    columns = list(map(dict, meat["columns"]))
    return estimate.with_meat(Meat(columns, meat["scale"], meat["factored"], meat["clusters"]))


def _check(fields: Fields, estimate: Estimate) -> None:
    """Against edits that would otherwise end in a division by 0, or the root of a negative."""
    n, width, one = estimate.sums.n, estimate.design.width, estimate.design.constant
    meat, estimates = fields["meat"], fields["estimates"]
    require(
        terms=estimate.design.names == fields["terms"],
        rows=max(estimate.rank, 1) <= n <= MOST_ROWS,
        gram=estimate.product(one, one) > 0,
        relations=all(dict(v).get(j) and max(v)[0] < width for j, v in fields["relations"]),
        estimates=not estimates or len(estimates) == width,
        meat=not meat or (meat["scale"] > 0 and len(meat["columns"]) == width),
        clusters=not meat or meat["clusters"] is None or 2 <= meat["clusters"] <= n,
    )


def _listed(vector: Sparse) -> list[tuple[int, str]]:
    return [(j, hex(value)) for j, value in sorted(vector.items())]


def _gram(fields: Fields, size: int, arithmetic: Arithmetic) -> Gram:
    """Checked, since solving with any other matrix might never end."""
    rows: list[Sparse] = list(map(dict, fields["rows"]))
    entries = ((i, j, g) for i, row in enumerate(rows) for j, g in row.items() if g)
    is_sound = all(rows[j].get(i) == g and rows[i].get(i, 0) > 0 for i, j, g in entries)
    if len(rows) != size or not is_sound or fields["denominator"] <= 0:
        raise Damage("its Gram matrix does not go with its terms")
    G = Gram(rows, fields["denominator"])
    factor_basis(G, arithmetic.bits)  # which refuses one that is not positive semidefinite
    return G
