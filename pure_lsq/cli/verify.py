"""`pure-lsq verify`: another tool's answer, judged in exact arithmetic."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from .. import verify, verify_fit, verify_pinv
from ..errors import InputError
from ..tables.options import ReadOptions
from ..tables.reading import read_claim
from ..verification.digits import written
from .commands import Command, Outcome
from .inputs import exact_matrix, read_system, source
from .options import MODEL, NUMBERS, OUTPUT, READING, Option, Options

_CLAIM = Options(
    "the claim",
    Option("files", "FILE", "A B X; with --pinv, A X; with --fit, DATA X", nargs="+"),
    Option("--pinv", None, "X is a claimed pseudoinverse"),
    Option("--fit", "FORMULA", "X holds this fit's claimed coefficients"),
    Option("--min-digits", "N", "exit with 1 if an entry has fewer right", type=float),
)


def run(args: Namespace) -> Outcome:
    result, failure = _verdict(args), None
    if args.min_digits is not None and not result.min_digits >= args.min_digits:
        failure = (
            f"the worst entry has {written(result.min_digits)} correct digits, and "
            f"{args.min_digits:g} are required"
        )
    return Outcome(result.blocks, result.to_dict, failure)


def _verdict(args: Namespace) -> Any:
    *given, claim = args.files
    if len(given) != (1 if args.pinv or args.fit else 2) or (args.pinv and args.fit):
        raise InputError("verify takes A B X, or --pinv A X, or --fit FORMULA DATA X")
    if args.digits:
        raise InputError("verify is always exact; to require digits of the claim, use --min-digits")
    if args.pinv:
        return verify_pinv(exact_matrix(given[0], args), exact_matrix(claim, args))
    x = read_claim(source(claim), ReadOptions(decimal=args.decimal))
    if args.fit:
        return verify_fit(args.fit, source(given[0]), x, **MODEL.given(args), **READING.given(args))
    A, b = read_system(given[0], given[1], args)
    return verify(A, b, list(x.values()) if isinstance(x, dict) else x)


COMMANDS = {
    "verify": Command(
        run,
        [_CLAIM, MODEL, OUTPUT, NUMBERS, READING],
        [
            "verify A.csv b.csv x.csv --min-digits 10",
            "verify --pinv A.csv X.csv",
            'verify --fit "y ~ x" data.csv coefficients.csv',
        ],
    )
}
