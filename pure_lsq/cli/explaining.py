"""`pure-lsq explain`"""

from __future__ import annotations

from typing import Any

from .. import explain
from ..errors import InputError
from ..tables.reading import read_matrix
from .matrices import descent_options, read_system
from .shared import Outcome, data_and_formula, files_and_formula, model_options, reading, source

_FILES = {
    "elimination": ["A", "A B"],
    "qr": ["A"],
    "pinv": ["A"],
    "lstsq": ["A B"],
    "descent": ["A B"],
}


def run(args: Any) -> Outcome:
    options = {"exact": args.exact, "digits": args.digits, "limit": args.limit}
    files, formula = files_and_formula(args.files)
    if args.topic == "fit" or (args.topic == "lstsq" and formula and "~" in formula):
        data, formula = data_and_formula(files, formula, args)
        steps = explain.fit(formula, data, **options, **model_options(args))
    else:
        if args.topic == "descent":
            options.update(method=args.method, **descent_options(args))
        steps = getattr(explain, args.topic)(*_operands(args), **options)
    return Outcome(steps.blocks, steps.to_dict)


def _operands(args: Any) -> tuple[Any, ...]:
    forms, given = _FILES[args.topic], " ".join("AB?"[: len(args.files)])
    if given not in forms:
        raise InputError(f"explain {args.topic} takes the files {', or '.join(forms)}")
    if given == "A":
        return (read_matrix(source(args.files[0]), exact=True, **reading(args)),)
    return read_system(args.files[0], args.files[1], args)
