"""`pure-lsq explain`"""

from __future__ import annotations

from typing import Any

from .. import explain
from ..errors import InputError
from ..tables.reading import read_matrix
from .matrices import descent_options, read_system
from .shared import Outcome, data_and_formula, files_and_formula, model_options, reading, source

_FILES = {"elimination": (1, 2), "qr": (1,), "pinv": (1,), "lstsq": (2,), "descent": (2,)}


def run(args: Any) -> Outcome:
    options = {"exact": args.exact, "digits": args.digits, "limit": args.limit}
    topic = (
        "fit"
        if args.topic == "lstsq" and "~" in args.files[-1] and files_and_formula(args.files)[1]
        else args.topic
    )
    if topic == "fit":
        data, formula = data_and_formula(*files_and_formula(args.files), args)
        steps = explain.fit(formula, data, **options, **model_options(args))
    elif len(args.files) not in _FILES[topic]:
        raise InputError(
            f"explain {topic} takes {' or '.join(['A', 'A B'][n - 1] for n in _FILES[topic])}"
        )
    else:
        operands: Any = (
            [read_matrix(source(args.files[0]), exact=True, **reading(args))]
            if len(args.files) == 1
            else read_system(args.files[0], args.files[1], args)
        )
        options.update(
            {"method": args.method, **descent_options(args)} if topic == "descent" else {}
        )
        steps = getattr(explain, topic)(*operands, **options)
    return Outcome(steps.blocks, steps.to_dict)
