"""`pure-lsq verify`: another tool's answer, judged in exact arithmetic."""

from __future__ import annotations

from argparse import Namespace
from functools import partial
from typing import Any

from ..errors import InputError
from .command import Command, Outcome
from .inputs import exact_matrix, read_system, source
from .options import INFERENCE, MODEL, OUTPUT, READING, Option, Options, assignment, refuse

_FORMS = "A B X, or --pinv A X, or --factors KIND A FACTOR..., or --fit FORMULA DATA TABLE"
_CLAIM = Options(
    "the claim",
    Option("files", "FILE", _FORMS, nargs="+"),
    Option("--pinv", None, "X is a claimed pseudoinverse"),
    Option("--factors", "KIND", "lu, qr, cholesky, svd, eigh or inv"),
    Option("--fit", "FORMULA", "TABLE holds this fit's coefficients, and perhaps more figures"),
    Option(
        "--figure", "NAME=VALUE", "one more figure of the fit", type=assignment, action="append"
    ),
)
_DEMANDS = Options(
    "the verdict",
    Option("--min-digits", "N", "also require N correct digits of each entry", type=float),
    Option(
        "--any-solution",
        None,
        "at deficient rank, pass any least-squares solution",
        dest="minimum_norm",
        action="store_false",
    ),
    Option("--ridge", "NUMBER", "X minimises ‖Ax - b‖² + ridge·‖x‖²"),
)


def run(args: Namespace) -> Outcome:
    kinds = [kind for kind in ("pinv", "factors", "fit") if getattr(args, kind)]
    count = 3 if not kinds else max(2, len(args.files)) if args.factors else 2
    if len(kinds) > 1 or len(args.files) != count:
        raise InputError(f"verify takes {_FORMS}")
    if (kinds and args.ridge) or (args.figure and not args.fit):
        raise InputError("--ridge goes with A B X, and --figure with --fit")
    if (args.pinv or args.factors) and args.minimum_norm is not None:
        raise InputError("--any-solution goes with A B X, or with --fit")
    if not args.fit:
        refuse(args, [MODEL, INFERENCE], "goes with --fit")
    result = _verdict(args)
    return Outcome(result.blocks, result.to_dict, None if result else result.reason)


def _verdict(args: Namespace) -> Any:
    first, *rest = args.files
    claims, demands = list(map(source, rest)), _DEMANDS.given(args)
    if args.fit:
        from .. import verify_fit

        for options in (MODEL, INFERENCE, READING):
            demands.update(options.given(args))
        figures = dict(args.figure or ())
        return verify_fit(args.fit, source(first), *claims, figures=figures, **demands)
    from .. import verify, verify_factors, verify_pinv

    demands.update(decimal=args.decimal, encoding=args.encoding)
    if not args.pinv and not args.factors:
        return verify(*read_system(first, rest[0], args), claims[1], **demands)
    check: Any = verify_pinv if args.pinv else partial(verify_factors, args.factors)
    return check(exact_matrix(first, args), *claims, **demands)


def command(name: str) -> Command:
    return Command(
        run,
        [_CLAIM, _DEMANDS, MODEL, INFERENCE, OUTPUT, READING],
        [
            "verify A.csv b.csv x.csv --min-digits 10",
            "verify --pinv A.csv X.csv",
            "verify --factors qr A.csv Q.csv R.csv",
            'verify --fit "y ~ x" data.csv table.csv --figure r_squared=0.98',
        ],
    )
