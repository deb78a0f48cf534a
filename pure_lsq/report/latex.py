"""A LaTeX document that needs only the packages of a basic installation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from unicodedata import normalize

from .document import Block, Equation, Grid, Heading, Paragraph, Table, printable

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,graphicx,iftex,longtable}
% pdfLaTeX has no glyph for most of Unicode, and shows the code point instead.
\ifPDFTeX\newcommand{\unicodechar}[2]{[U+#1]}\else\newcommand{\unicodechar}[2]{#2}\fi
\newcommand{\fitted}[1]{\sbox0{$\displaystyle #1$}%
  \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}
\renewcommand{\arraystretch}{1.25}
\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}\raggedright
\setcounter{LTchunksize}{500}% so that one run of LaTeX lines the columns up
\begin{document}"""

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi"
_MATH = {
    **{letter: f"\\{name} " for letter, name in zip("αβγδεζηθικλμνξ", _GREEK.split())},
    **{"π": r"\pi ", "ρ": r"\rho ", "σ": r"\sigma ", "τ": r"\tau ", "φ": r"\phi ", "χ": r"\chi "},
    **{"ω": r"\omega ", "Δ": r"\Delta ", "Σ": r"\Sigma ", "Ω": r"\Omega ", "µ": r"\mu "},
    **{"·": r"\cdot ", "×": r"\times ", "±": r"\pm ", "≤": r"\le ", "≥": r"\ge ", "≠": r"\ne "},
    **{"←": r"\leftarrow ", "↔": r"\leftrightarrow ", "‖": r"\|", "−": "-", "≈": r"\approx "},
    **{
        "⇒": r"\Rightarrow ",
        "°": r"{}^\circ ",
        "√": r"\surd ",
        "<": "<",
        ">": ">",
        "|": "|",
        "~": r"\sim ",
    },
}
_TEXT = {
    **{c: f"\\{c}" for c in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\^{}", "[": "{[}", "]": "{]}", "*": "{*}", "-": "-{}"},
    **{'"': r"\texttt{\char34}", "`": r"\`{}"},
}
_SCRIPTS = re.compile("([ᵀ⁺⁻¹²³]+)|([₀-₉]+)")
_ACCENTED = re.compile("[À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿŁłŒœŠšŽžČč]")  # what pdfLaTeX's default font can set
_LONGEST_FIGURE = 24  # a longer one is broken over lines


def render(blocks: Sequence[Block]) -> str:
    return "\n\n".join([_PREAMBLE, *map(_block, blocks), r"\end{document}"])


def _script(match: re.Match[str]) -> str:
    inner = normalize("NFKC", match[0]).replace("−", "-").replace("T", r"\mathsf{T}")
    return f"{'^' if match[1] else '_'}{{{inner}}}"


def _character(match: re.Match[str]) -> str:
    c = match[0]
    if _SCRIPTS.fullmatch(c):
        return f"${{}}{_SCRIPTS.sub(_script, c)}$"
    if c in _MATH:
        return f"${_MATH[c]}$"
    if c.isascii() or _ACCENTED.match(c):
        return _TEXT.get(c, c)
    return rf"\unicodechar{{{ord(c):04X}}}{{{c}}}"


def _escape(text: str) -> str:
    # Long numbers get places at which a line may break.
    is_long = re.search(r"\d{18}", text)
    pieces = re.split(r"(?<=\d{3})(?=\d{3})", printable(text)) if is_long else [printable(text)]
    escaped = (re.sub(f"{_SCRIPTS.pattern}|[^A-Za-z0-9 ]", _character, p) for p in pieces)
    return re.sub(r"(?<![\w}])-\{\}(?=\d)", "$-$", r"\allowbreak{}".join(escaped))


def _symbols(text: str) -> str:
    text = re.sub(r"(?<![\d.])(\d+)/(\d+)", r"\\tfrac{\1}{\2}", text)
    text = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r"\\times 10^{\1\2}", text).replace("   ", r"\qquad ")
    return "".join(_MATH.get(c, c) for c in _SCRIPTS.sub(_script, text))


def _grid(grid: Grid) -> str:
    width = max(map(len, grid.rows), default=0)
    columns = (
        "r" * (width or 1) if grid.bar is None else f"{'r' * grid.bar}|{'r' * (width - grid.bar)}"
    )
    body = r" \\ ".join(" & ".join(map(_symbols, row)) for row in grid.rows)
    return rf"\left[\begin{{array}}{{{columns}}} {body} \end{{array}}\right]"


def mathematics(equation: Equation) -> str:
    return " ".join(_grid(p) if isinstance(p, Grid) else _symbols(p) for p in equation.parts)


def _table(table: Table) -> str:
    long = [max(map(len, column)) > _LONGEST_FIGURE for column in zip(table.header, *table.rows)]
    share = (1 - 0.03 * len(long) - 0.2 * (not long[0]) - 0.08 * long[1:].count(False)) / max(
        1, long.count(True)
    )
    broken = rf"p{{{max(share, 0.08):.2f}\linewidth}}"
    columns = "".join(broken if wide else "r" if j else "l" for j, wide in enumerate(long))
    header, *rows = [" & ".join(map(_escape, row)) + r" \\" for row in [table.header, *table.rows]]
    top = [header, r"\hline"] if any(table.header) else []
    return "\n".join([rf"\begin{{longtable}}[l]{{{columns}}}", *top, *rows, r"\end{longtable}"])


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return rf"\subsection*{{{_escape(block.text)}}}"
    if isinstance(block, Paragraph):
        return _escape(block.text)
    return _table(block) if isinstance(block, Table) else rf"\[\fitted{{{mathematics(block)}}}\]"
