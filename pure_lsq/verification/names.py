"""Other tools' names for the terms of a formula."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import InputError, quote

# What R, statsmodels and we put around a term: I(...), C(...), g[T.b], np.log(z), `a b`.
_DECORATION = r"\b(I|C|Q|(as\.)?factor)\(|\b(np|numpy|math)\.|\[T\.|[][()`'\"\s]"
_BASELINE = r",\s*Treatment(\([^()]*\))?"
_RAW_POWER = r"poly\((.+?),[^()]*raw\s*=\s*T(?:RUE)?\)(\d+)"


def _spelling(name: str) -> tuple[str, ...]:
    """What is left of a term's name without its decorations, in any order of its factors.

    >>> _spelling("np.log(z):C(g)[T.b]") == _spelling("g[b]:log(z)")
    True
    """
    name = re.sub(_RAW_POWER, r"\1^\2", re.sub(_BASELINE, "", name)).replace("**", "^")
    bare = re.sub(r"\^1\b(?!\.)|(?<=\d)\.0\b", "", re.sub(_DECORATION, "", name)).casefold()
    return tuple(sorted(("intercept" if bare in ("const", "_cons") else bare).split(":")))


def by_our_names(given: Mapping[Any, Any], names: Sequence[str], what: str) -> dict[str, Any]:
    spellings = list(map(_spelling, names))
    found: dict[str, Any] = {}
    for name, value in given.items():
        own = _spelling(str(name))
        matches = [name] if name in names else [n for n, s in zip(names, spellings) if s == own]
        if len(matches) != 1 or matches[0] in found:
            raise InputError(
                f"{what} must be named {', '.join(map(quote, names))}, each once, not {quote(name)}"
            )
        found[matches[0]] = value
    return found
