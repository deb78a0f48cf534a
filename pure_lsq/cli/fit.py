"""`pure-lsq fit`: the fit that the options ask for, its report, and its files."""

from __future__ import annotations

import os
import re
from argparse import Namespace
from contextlib import ExitStack
from typing import Any

from .. import fit
from ..errors import InputError
from ..report.files import refuse_inputs, replacing
from . import predict, sections
from .command import Command, Outcome
from .inputs import files_and_formula, protected, source
from .options import (
    INFERENCE,
    MODEL,
    NUMBERS,
    OUTPUT,
    READING,
    Option,
    Options,
    assignments,
    interval,
    refuse,
)
from .progress import progress
from .workers import workers

_DATA = Options(
    "data",
    Option(
        "files",
        "FILE",
        'tables, then a FORMULA such as "y ~ x" (default: the second column on the first)',
        nargs="+",
    ),
    Option("--by", "COLUMN", "fit each level of this column on its own"),
    Option("--jobs", "N", "processes to use (default: all cores, on large input)", type=int),
)
_METHOD = Options("method", Option("--method", "NAME", "a textbook one: normal, qr, svd or gd"))
_STRAIGHTENED = "exp power log reciprocal hyperbola exp_reciprocal s_curve".split()
_CURVES = Options(
    "curves and nonlinear models",
    Option("--nonlinear", None, "every name in the formula that is no column is a parameter"),
    Option(
        "--curve",
        "KIND",
        "decay, gaussian, logistic, 4pl, michaelis_menten or sine; or as a straight line: "
        + ", ".join(_STRAIGHTENED),
    ),
    Option("--refine", None, "take a straight line on to least squares in y itself"),
)
_PARAMETERS = Options(
    "their parameters",
    Option(
        "--start",
        "A=1,B=2",
        "where to begin (default: search)",
        type=assignments,
        action="extend",
    ),
    Option(
        "--bounds", "NAME=LOW:HIGH", "either end may be left out", type=interval, action="append"
    ),
    Option("--sigma-x", "COLUMN", "the σ of x, for errors in both variables"),
)
_FILES = Options(
    "files to write",
    Option("--save", "FIT.json", "the fit, for the commands predict and invert"),
    Option("--residuals", "OUT.csv", "each row's fit, residual and influence"),
    Option("--plot", "OUT.svg", "a picture of the fit (needs leather)"),
)
_CAPTIONS = Options(
    "the words of --plot",
    Option("--title", "TEXT", "its title (default: the formula)", type=str),
    Option("--xlabel", "TEXT", "the name of its x axis", type=str),
    Option("--ylabel", "TEXT", "the name of its y axis", type=str),
)
_KEYWORDS = [MODEL, INFERENCE, _METHOD, NUMBERS, READING]  # these go to the library as they are
_NEED_ROWS = "method robust cluster lags compare curve diagnostics residuals plot".split()


def run(args: Namespace) -> Outcome:
    files, formula = files_and_formula(args.files)
    _check(args, files, formula)
    data = list(map(source, files))
    keywords = {key: value for options in _KEYWORDS for key, value in options.given(args).items()}
    keywords["keep_rows"] = any(getattr(args, name) is not None for name in _NEED_ROWS)
    unit = "starts" if _is_searched(args) else "rows"
    with workers(args.jobs, files) as executor, progress(unit) as advance:
        keywords.update(executor=executor, progress=advance)
        if args.by:
            return _by_group(formula, data, args, keywords)
        result = _fitted(formula, data, args, keywords)
        other = fit(args.compare, data, **keywords) if args.compare else None
    outcome = sections.joined(
        [*sections.requested(result, other, args), *predict.requested(result, args)], args
    )
    _write_files(result, args)  # last, once nothing else can fail
    return outcome


def _is_searched(args: Namespace) -> bool:
    return bool(args.nonlinear or args.refine or args.curve not in (None, *_STRAIGHTENED))


def _check(args: Namespace, files: list[str], formula: str | None) -> None:
    """Refuse before the work, not after it."""
    _check_outputs(args, protected([*files, *(args.predict or ()), *(args.invert or ())]))
    if args.compare and not all(map(os.path.isfile, files)):
        raise InputError("--compare reads the data twice, so it must be in a file")
    if args.curve and args.nonlinear:
        raise InputError("give --curve or --nonlinear, not both")
    if args.nonlinear and not formula:
        raise InputError('--nonlinear needs a formula, such as "y ~ a*exp(-x/tau)"')
    if args.refine and not args.curve:
        raise InputError("--refine goes with --curve")
    if args.curve or args.nonlinear:
        refuse(args, [sections.LINEAR, INFERENCE], 'is for linear models, such as "log(y) ~ x"')
    else:
        refuse(args, [_PARAMETERS], "goes with --nonlinear or --curve")
    if args.curve and not _is_searched(args):
        refuse(args, [sections.COVARIANCE], "of a straight-line curve needs --refine")
    if _is_searched(args) and not args.refine:
        refuse(args, [_METHOD], "is for linear models")
    if args.by:
        for_one_fit = [_CURVES, sections.COVARIANCE, sections.LINEAR, predict.QUESTIONS, _FILES]
        refuse(args, for_one_fit, "is for one fit: choose a group with --where, not --by")
    if not args.plot:
        refuse(args, [_CAPTIONS], "goes with --plot")
    if not predict.QUESTIONS.given(args):
        refuse(args, [predict.ANSWERS, predict.PRECISION], "goes with --predict or --invert")


def _check_outputs(args: Namespace, inputs: list[str | int]) -> None:
    outputs = list(_FILES.given(args).values())
    for path in outputs:
        refuse_inputs(path, inputs)
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise InputError("each file to write needs a name of its own")
    if args.plot:
        from ..report.plots import check_path

        check_path(args.plot, inputs)


def _fitted(formula: Any, data: Any, args: Namespace, keywords: dict[str, Any]) -> Any:
    keywords = keywords | _PARAMETERS.given(args)
    if args.nonlinear:
        from .. import fit_nonlinear

        return fit_nonlinear(formula, data, **keywords)
    if args.curve:
        from .. import fit_curve

        x, y = _x_and_y(formula)
        return fit_curve(args.curve, x, y, data, refine=bool(args.refine), **keywords)
    return fit(formula, data, **keywords)


def _by_group(formula: Any, data: Any, args: Namespace, keywords: dict[str, Any]) -> Outcome:
    from .. import fit_groups

    groups = fit_groups(formula, data, args.by, **keywords)
    return Outcome(groups.blocks, lambda: groups.to_dict(args.level))


def _x_and_y(formula: str | None) -> list[str | None]:
    if formula is None:
        return [None, None]
    name = r"\s*(`(?:[^`]|``)+`|[^\W\d][\w.]*)\s*"
    if not (match := re.fullmatch(f"{name}~{name}", formula)):
        raise InputError('with --curve the formula names just the two columns, as in "y ~ x"')
    return [re.sub("`(`?)", r"\1", n[1:-1]) if n[0] == "`" else n for n in match.group(2, 1)]


def _write_files(result: Any, args: Namespace) -> None:
    """All are drafted before any takes its place."""
    with ExitStack() as drafts:
        if args.plot:
            picture = result.plot(level=args.level, **_CAPTIONS.given(args))
            drafts.enter_context(replacing(args.plot)).write(picture.svg)
        if args.residuals:
            from ..report.data import write_csv

            file = drafts.enter_context(replacing(args.residuals))
            write_csv(file, *result.residual_table())
        if args.save:
            result.save(args.save)


def command(name: str) -> Command:
    return Command(
        run,
        [
            *(_DATA, MODEL, INFERENCE, _METHOD, _CURVES, _PARAMETERS),
            *(sections.SUMMARY, sections.COVARIANCE, sections.LINEAR),
            *(predict.QUESTIONS, predict.ANSWERS, predict.PRECISION),
            *(_FILES, _CAPTIONS, OUTPUT, NUMBERS, READING),
        ],
        [
            'fit data.csv "emf ~ T"',
            'fit data.xlsx "log(y) ~ x + C(batch)" --sheet Results --anova',
            'fit data.csv "emf ~ T" --predict T=62 --invert 2.00 --plot fit.svg',
            'fit data.csv "y ~ x + z" --robust HC3 --test "x = z" --save fit.json',
            'fit data.csv "sales ~ cost" --curve exp --refine --format json',
            'fit decay.csv "N ~ a*exp(-t/tau) + b" --nonlinear --sigma s',
        ],
    )
