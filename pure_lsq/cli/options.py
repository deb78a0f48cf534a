"""Options of the command line as keywords of the library, and those that commands share.

An option `--max-iterations N` stands for the keyword `max_iterations=N`. One that is not given is
not passed on, so each default is stated once, in the library.
"""

from __future__ import annotations

import re
from argparse import Action, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import InputError, quote

_MENTION = r"""(?xm)
    (?<![\w=])'[^']*' | ^[ ].*    # the user's own text, in quotes or set off, which must stay
  | (?<![\w-])(\w+)               # a keyword:
    (?: =(?!=) (?:\[?("[^"]*"|'[^']*'|[\w.+-]*\w)\]?)?  # before =, and perhaps its value
      | (?=[ ]must[ ])            # or as the subject of a rule
    )
  | \b([a-z]+_[a-z]+)\b           # or one that is no English word
"""


class _Once(Action):
    """By itself argparse lets a second --where take the place of the first."""

    def __call__(
        self, parser: ArgumentParser, args: Namespace, value: Any, flag: Any = None
    ) -> None:
        if getattr(args, self.dest) not in (self.default, value):
            parser.error(f"{flag} may be given only once")
        setattr(args, self.dest, value)


class Option:
    """A flag with no `value` is a switch. The `settings` are those of argparse."""

    def __init__(self, flag: str, value: str | None, meaning: str, **settings: Any) -> None:
        self.flag = flag
        self.keyword = settings.get("dest", flag.lstrip("-").replace("-", "_"))
        valued = {"metavar": value, "type": filled, "action": _Once}
        form = valued if value else {"action": "store_true"}
        self.settings = {**form, "help": meaning, "default": None, **settings}


class Options:
    """A section of a command's help, whose options go to one call of the library."""

    def __init__(self, title: str, *options: Option) -> None:
        self.title, self.options = title, options

    @property
    def usage(self) -> str:
        """The words that are no options."""
        words = [option.settings for option in self.options if not option.flag.startswith("-")]
        return " ".join(word["metavar"] + "..." * ("nargs" in word) for word in words)

    def add_to(self, parser: ArgumentParser) -> None:
        group = parser.add_argument_group(self.title)
        for option in self.options:
            group.add_argument(option.flag, **option.settings)

    def given(self, args: Namespace) -> dict[str, Any]:
        """The keywords. A repeated NAME=VALUE makes a dict."""
        found = {}
        for option in self.options:
            if (value := getattr(args, option.keyword)) is not None:
                is_mapping = option.settings.get("type") in (assignment, assignments, interval)
                found[option.keyword] = _by_name(option.flag, value) if is_mapping else value
        return found


def _by_name(flag: str, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    for name, value in pairs:
        if found[name] != value:
            raise InputError(f"{flag} may be given only once for {quote(name)}")
    return found


def interval(text: str) -> tuple[str, list[str | None]]:
    """NAME=LOW:HIGH, where either end may be empty."""
    name, ends = assignment(text)
    return name, [end or None for end in ends.split(":")]


def refuse(args: Namespace, sections: Iterable[Options], reason: str) -> None:
    """None of these options may be given, as it would be ignored."""
    for option in (option for section in sections for option in section.options):
        if getattr(args, option.keyword) != option.settings["default"]:
            raise InputError(f"{option.flag} {reason}")


def filled(text: str) -> str:
    """An empty word is most often a shell variable that was never set."""
    if not text:
        raise ArgumentTypeError("must not be empty")
    return text


def assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise ArgumentTypeError(f"takes NAME=VALUE, not {quote(text)}")
    return name.strip(" `"), value.strip()


def assignments(text: str) -> list[tuple[str, str]]:
    """a=1,b=2. A value may have a comma of its own."""
    return list(map(assignment, re.split(r",(?=[^,]*=)", text)))


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def flags_of(sections: Iterable[Options]) -> dict[str, str]:
    return {option.keyword: option.flag for section in sections for option in section.options}


def respelled(message: str, flags: Mapping[str, str]) -> str:
    """A message of the library's, with the keywords that it mentions written as options.

    >>> respelled("use exact=True or digits=30, not 'digits=3'", flags_of([NUMBERS]))
    "use --exact or --digits 30, not 'digits=3'"
    """

    def as_option(mention: re.Match[str]) -> str:
        flag, value = flags.get(mention[1] or mention[3], ""), mention[2]
        if not flag.startswith("--"):
            return mention[0]
        if value == "False" and not flag.startswith("--no-"):
            return f"--no-{flag[2:]}"
        return flag if value in (None, "True", "False") else f"{flag} {value}"

    return re.sub(_MENTION, as_option, message)


def output(formats: list[str]) -> Options:
    option = Option("--format", "FORM", ", ".join(formats), choices=formats, default="text")
    return Options("output", option)


NUMBERS = Options(
    "arithmetic (default: floats)",
    Option("--exact", None, "work in exact fractions"),
    Option("--digits", "N", "work with N digits (needs mpmath)", type=int),
)
FORMATS = ["text", "json", "markdown", "latex", "latex-table"]
OUTPUT = output(FORMATS)
LEVEL = Option("--level", "P", "of all intervals (default: 0.95)", type=float, default=0.95)
READING = Options(
    "reading, where a file leaves it open",
    Option("--delimiter", "C", "one character, tab or space"),
    Option("--decimal", "MARK", "the decimal mark: . or ,", choices=[".", ","]),
    Option("--header", "LINE", "the line of the column names, or 0 for none", type=int),
    Option("--first-line", "LINE", "the line on which the data start", type=int),
    Option("--footer", "N", "how many lines at the end are not data", type=int),
    Option("--comments", None, "whether # starts a comment line", action=BooleanOptionalAction),
    Option("--comment", "PREFIX", "what other comment lines start with"),
    Option("--quotes", None, 'whether " encloses a cell', action=BooleanOptionalAction),
    Option(
        "--na", "TEXT", "a marker of a missing value; may be repeated", type=str, action="append"
    ),
    Option("--names", "A,B,...", "names for the first columns"),
    Option("--encoding", "NAME", "such as cp1252 or utf-16 (default: UTF-8)"),
    Option("--sheet", "NAME", "an xlsx sheet's name, or its position from 1"),
)
MODEL = Options(
    "rows and weights",
    Option("--where", "CONDITION", 'the rows to use, as in "run == 1 and conc > 0"'),
    Option("--weights", "EXPRESSION", "relative weights: a column, or as in 1/conc^2"),
    Option("--sigma", "EXPRESSION", "each row's known standard deviation"),
    Option("--baseline", "FACTOR=LEVEL", "may be repeated", type=assignment, action="append"),
    Option("--missing", "WHAT", "drop (default) or error, for rows with missing values"),
)
INFERENCE = Options(
    "robust errors and constraints",
    Option("--robust", "KIND", "for unequal variances: HC0, HC1, HC2 or HC3"),
    Option("--cluster", "COLUMN", "for errors that are related within its groups"),
    Option("--lags", "N", "for errors that are related in time (Newey-West)", type=int),
    Option("--constraints", "EQUATION", 'as in "a + b = 1"', action="append"),
)
