"""`pure-lsq verify`: another tool's answer, judged in exact arithmetic."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from ..arithmetic import Rows
from ..errors import InputError
from ..verification.reading import read_claim, read_published
from .commands import Command, Outcome
from .inputs import exact_matrix, read_system, source
from .options import INFERENCE, MODEL, OUTPUT, READING, Option, Options, assignment, refuse

_FORMS = "A B X, or --pinv A X, or --factors KIND A FACTOR..., or --fit FORMULA DATA TABLE"
_CLAIM = Options(
    "the claim",
    Option("files", "FILE", _FORMS, nargs="+"),
    Option("--exact", None, "judge in exact arithmetic, as is always done"),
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
    if not args.fit:
        refuse(args, [MODEL, INFERENCE], "goes with --fit")
    result = _verdict(args)
    failure = None if result else result.verdict.partition(": ")[2].rstrip(".")
    return Outcome(result.blocks, result.to_dict, failure)


def _verdict(args: Namespace) -> Any:
    first, *rest = args.files
    if args.fit:
        from .. import verify_fit

        coef, figures = read_published(source(rest[0]), decimal=args.decimal)
        options = {**_DEMANDS.given(args), **MODEL.given(args), **READING.given(args)}
        options.update(INFERENCE.given(args))
        figures.update(args.figure or ())
        return verify_fit(args.fit, source(first), coef, figures=figures, **options)
    from .. import verify, verify_factors, verify_pinv

    if args.pinv or args.factors:
        A, claims = exact_matrix(first, args), [_claimed(name, args) for name in rest]
        if args.pinv:
            return verify_pinv(A, claims[0], min_digits=args.min_digits)
        return verify_factors(args.factors, A, *claims, min_digits=args.min_digits)
    return verify(
        *read_system(first, rest[0], args), _claimed(rest[1], args), **_DEMANDS.given(args)
    )


def _claimed(name: str, args: Namespace) -> Rows:
    return read_claim(source(name), decimal=args.decimal)


COMMANDS = {
    "verify": Command(
        run,
        [_CLAIM, _DEMANDS, MODEL, INFERENCE, OUTPUT, READING],
        [
            "verify A.csv b.csv x.csv --min-digits 10",
            "verify --pinv A.csv X.csv",
            "verify --factors qr A.csv Q.csv R.csv",
            'verify --fit "y ~ x" data.csv table.csv --figure r_squared=0.98',
        ],
    )
}
