"""`pure-lsq verify`"""

from __future__ import annotations

from typing import Any

from ..errors import InputError
from ..tables.options import ReadOptions
from ..tables.reading import read_claim, read_matrix
from ..verification.digits import written
from ..verification.others import verify_fit, verify_pinv
from ..verification.solutions import verify
from .matrices import read_system
from .shared import Outcome, model_options, reading, source


def run(args: Any) -> Outcome:
    *given, claim = args.files
    if len(given) != (1 if args.pinv or args.fit else 2) or (args.pinv and args.fit):
        raise InputError("verify takes A B X, or --pinv A X, or --fit FORMULA DATA X")
    if args.digits:
        raise InputError("verify is always exact; to require digits of the claim, use --min-digits")
    result: Any
    if args.pinv:
        result = verify_pinv(
            *(read_matrix(source(f), exact=True, **reading(args)) for f in args.files)
        )
    elif args.fit:
        coef = read_claim(source(claim), ReadOptions(decimal=args.decimal))
        result = verify_fit(args.fit, source(given[0]), coef, **model_options(args))
    else:
        x = read_claim(source(claim), ReadOptions(decimal=args.decimal))
        result = verify(
            *read_system(given[0], given[1], args), list(x.values()) if isinstance(x, dict) else x
        )
    falls_short = args.min_digits is not None and not result.min_digits >= args.min_digits
    failure = (
        f"the worst entry has {written(result.min_digits)} correct digits, and "
        f"{args.min_digits:g} are required"
        if falls_short
        else None
    )
    return Outcome(result.blocks, result.to_dict, failure)
