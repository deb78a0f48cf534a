"""`fit_nonlinear`, and the same steps for a named model or a Python function."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from ..errors import ConvergenceError, InputError, MissingDataWarning, PureLsqWarning, RankWarning
from ..regression.estimation import describe
from ..regression.fitting import fit_straightened, warn
from ..regression.prediction.shapes import CURVES
from ..tables.columns import quoted_name
from .choice import Choice
from .minimum import Minimiser
from .models import FormulaModel
from .named import NAMED, Named
from .parameters import (
    ModelEquation,
    parameters_of,
    parse_equation,
    starts_and_bounds,
    symbols,
)
from .reading import KeptRows, RowSource
from .record import FitRecord
from .result import NonlinearFit, model_of
from .solution import Optimum, solution_at
from .stiffness import refuse_stiff_weights
from .survey import Start


def fit_nonlinear(
    formula: str, data: Any, *, start: Any = None, bounds: Any = None, **options: Any
) -> NonlinearFit:
    """Fit a formula in which every name that is no column is a parameter.

    `start` and `bounds` are dicts by parameter, and neither is needed. `sigma_x` is the σ of x, for
    errors in both variables. The other keywords are those of `fit`.

    >>> fit_nonlinear("y ~ a*x/(b + x)", {"x": [1, 2, 6], "y": [4, 6, 9]}).params
    {'a': 12.0, 'b': 2.0}
    """
    source = RowSource(data, parse_equation(formula).positions, **options)
    equation = parse_equation(formula, source.columns)
    names = parameters_of(equation, source.columns, start if hasattr(start, "keys") else ())
    columns = [name for name in equation.positions if name not in names]
    return _fitted(equation, names, KeptRows(source, equation, columns), start, bounds)


def fit_function(
    function: Callable[..., Any],
    x: str,
    y: str,
    data: Any,
    *,
    start: Any = None,
    bounds: Any = None,
    **options: Any,
) -> NonlinearFit:
    from .functions import argument_names

    equation = parse_equation(f"{quoted_name(y)} ~ {quoted_name(x)}", [x, y])
    names = argument_names(function, start)
    table = KeptRows(RowSource(data, [x, y], **options), equation, [x])
    if table.arithmetic.digits:
        raise InputError("a Python function is called on floats, so digits= needs a formula")
    return _fitted(equation, names, table, start, bounds, function=function)


def fit_named(
    kind: str, x: str, y: str, data: Any, *, start: Any = None, bounds: Any = None, **options: Any
) -> NonlinearFit:
    named = NAMED[kind]
    names = named.parameters.split()
    renamed = dict(zip(names, symbols(names, [x])))
    right = re.sub(r"\w+", lambda word: renamed.get(word[0], word[0]), named.formula)
    equation = parse_equation(f"{quoted_name(y)} ~ {right.format(x=quoted_name(x))}", [x])
    if kind not in CURVES:
        table = KeptRows(RowSource(data, [x, y], **options), equation, [x])
        return _fitted(equation, names, table, start, bounds, kind)

    options.pop("exact", None)  # the straight line can be exact, but this has only floats
    options.pop("method", None)
    source = RowSource(data, [x, y], **options)
    straighten = partial(fit_straightened, kind, x, y, source.batches, **source.keywords)
    try:
        refined = _fitted(equation, names, KeptRows(source, equation, [x]), start, bounds, kind)
    except ConvergenceError:
        straighten()  # its error is the more exact, if it has one
        raise
    refined.straighten = straighten
    return refined


def _fitted(
    equation: ModelEquation,
    names: list[str],
    table: KeptRows,
    start: Any,
    bounds: Any,
    kind: str | None = None,
    function: Callable[..., Any] | None = None,
) -> NonlinearFit:
    given, ends = starts_and_bounds(names, start, bounds)
    if table.sums.n < (unknowns := sum(low is None or low != high for low, high in ends)):
        rows = describe.counted(table.sums.n, "row")
        raise InputError(f"{rows} cannot determine {unknowns} parameters")
    model = model_of(equation, names, table.columns, function)
    minimiser = Minimiser(model, table.data, ends, table.arithmetic)
    try:
        if kind:
            choice = _by_rules(NAMED[kind], minimiser, given, table.progress)
        else:
            choice = Choice(minimiser, given, table.progress)
    except ConvergenceError as error:
        if not error.x:
            table.name_undefined_row(equation.expression)
            if not isinstance(model, FormulaModel):
                model.raise_mistake()
        raise
    solution = solution_at(choice.best, table.data, table.arithmetic)
    refuse_stiff_weights(minimiser, choice.best.p, solution)
    notes = _warn_of_doubts(table, choice, _rank_note(solution, names))
    for j in solution.held:
        place = "at a corner of the model" if ends[j] == (None, None) else "on a bound"
        notes.append(f"{names[j]} is {place}, so it has no standard error.")
    sums = table.sums
    record = FitRecord(
        formula=equation.text,
        columns=table.columns,
        parameters=names,
        kind=kind,
        solution=solution,
        digits=table.arithmetic.digits,
        working_digits=choice.best.problem.field.digits,
        weights=table.weights,
        weighting=table.weighting,
        n=sums.n,
        tss=table.total_sum_of_squares(),
        log_density=None if table.data.sigma_x else sums.log_density,
        ends=list(next(iter(sums.ranges.values()), ())),
        n_dropped=sums.n_dropped,
        dropped_rows=[row for _, row in sums.dropped],
        n_excluded=sums.n_excluded,
        reading=str(sums.account),
        notes=[*notes, *choice.notes, *table.notes],
    )
    return NonlinearFit(record, table, function)


def _warn_of_doubts(table: KeptRows, choice: Choice, rank_note: str | None) -> list[str]:
    doubts: dict[str | None, type[Warning]] = {
        describe.dropped_note(table.sums): MissingDataWarning,
        rank_note: RankWarning,
        **dict.fromkeys(choice.warnings, PureLsqWarning),
    }
    for text, category in doubts.items():
        warn(text, category)
    return list(filter(None, doubts))


def _by_rules(
    named: Named, minimiser: Minimiser, given: Start, progress: Callable[[int], Any] | None
) -> Choice:
    """With a named model's own start if none is given, and in its customary form."""
    names, sample = minimiser.model.names, minimiser.sample
    if named.is_of_doses and min(sample.x[0]) < 0:
        raise InputError("a dose cannot be negative; if these are logarithms, give the doses")
    values = named.start(sample.x[0], sample.y) if named.start and not given else {}
    start = {names.index(name): value for name, value in values.items()}
    if any(minimiser.bounds[j] != (None, None) for j in start):
        start = {}
    choice = Choice(minimiser, given or start, progress, is_users=bool(given))
    if named.customary:
        choice.restate(list(named.customary(dict(zip(names, choice.best.p))).values()))
    return choice


def _rank_note(solution: Optimum, names: list[str]) -> str | None:
    if not solution.relations:
        return None
    groups = [[name for name, weight in zip(names, v) if weight] for v in solution.relations]
    causes = [
        f"separate {', '.join(rest)} and {last}" if rest else f"determine {last}"
        for *rest, last in groups
    ]
    return (
        f"The data cannot {', nor '.join(causes)}. Other values fit as well, so these have no "
        "standard errors."
    )
