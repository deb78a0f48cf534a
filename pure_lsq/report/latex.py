"""LaTeX that needs only the packages of a basic installation: a document, or tables to paste."""

from __future__ import annotations

import re
from collections.abc import Sequence
from unicodedata import name, normalize

from .document import Block, Equation, Grid, Heading, Paragraph, Table, printable

# pdfLaTeX has no glyph for most of Unicode, and shows the code point instead.
_UNICODE = r"\providecommand{\unicodechar}[2]{\ifdefined\Umathcode #2\else[U+#1]\fi}"
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,graphicx,longtable}
\newcommand{\fitted}[1]{\sbox0{$\displaystyle #1$}%
  \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}
\renewcommand{\arraystretch}{1.25}
\setlength{\parindent}{0pt}\setlength{\parskip}{1ex}\raggedright
\setcounter{LTchunksize}{500}% so that one run of LaTeX lines the columns up"""

_MATH = {
    **{c: f"\\{name(c).split()[-1].lower()} " for c in "αβγδεζηθικμνξπρστυφχψω"},
    **{c: f"\\{name(c).split()[-1].title()} " for c in "ΓΔΘΞΠΣΦΨΩ"},
    **{"λ": r"\lambda ", "Λ": r"\Lambda ", "µ": r"\mu ", "°": r"{}^\circ ", "√": r"\surd "},
    **{"·": r"\cdot ", "×": r"\times ", "±": r"\pm ", "≤": r"\le ", "≥": r"\ge ", "≠": r"\ne "},
    **{"←": r"\leftarrow ", "→": r"\to ", "↔": r"\leftrightarrow ", "⇒": r"\Rightarrow "},
    **{"‖": r"\|", "−": "-", "≈": r"\approx ", "∞": r"\infty ", "…": r"\dots "},
    **{"<": "<", ">": ">", "|": "|", "~": r"\sim "},
}
_TEXT = {
    **{c: f"\\{c}" for c in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\^{}", "[": "{[}", "]": "{]}", "*": "{*}", "-": "-{}"},
    **{'"': r"\texttt{\char34}", "`": r"\`{}"},
}
_SCRIPTS = re.compile("([ᵀ⁺⁻¹²³]+)|([₀-₉ᵢⱼₖₙ]+)")
_ACCENTED = re.compile("[À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿŁłŒœŠšŽžČč]")  # what pdfLaTeX's default font can set
_LONGEST_FIGURE = 24  # a longer one is broken over lines
_MOST_COLUMNS = 8  # a table of more is shrunk to the page's width
_PAGE_ROWS = 36


def render(blocks: Sequence[Block]) -> str:
    body = "\n\n".join(map(_block, blocks))
    return "\n".join([_PREAMBLE, _UNICODE, r"\begin{document}", body, r"\end{document}"])


def render_tables(blocks: Sequence[Block]) -> str:
    """The tables that have column heads. If there are none: any tables, and the matrices."""
    shown = [block for block in blocks if isinstance(block, (Table, Equation))]
    headed = [block for block in shown if isinstance(block, Table) and any(block.header)]
    text = "\n\n".join(
        _table(block, "tabular") if isinstance(block, Table) else rf"\[{mathematics(block)}\]"
        for block in headed or shown
    )
    return f"{_UNICODE}\n{text}" if r"\unicodechar" in text else text


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return rf"\subsection*{{{_escape(block.text)}}}"
    if isinstance(block, Paragraph):
        return _escape(block.text)
    if isinstance(block, Equation):
        return rf"\[\fitted{{{mathematics(block)}}}\]"
    if len(block.header) <= _MOST_COLUMNS:
        return _table(block, "longtable")
    starts = range(0, len(block.rows), _PAGE_ROWS)  # a shrunk table cannot cross a page's end
    pages = (block._replace(rows=block.rows[i : i + _PAGE_ROWS]) for i in starts)
    return "\n\n".join(rf"\fitted{{\mbox{{{_table(page, 'tabular')}}}}}" for page in pages)


def _table(table: Table, environment: str) -> str:
    rows = [
        " & ".join([_escape(label), *map(_figure, rest)]) + r" \\" for label, *rest in table.rows
    ]
    if any(table.header):
        header = " & ".join(map(_escape, table.header)) + r" \\"
        rows = [r"\hline", header, r"\hline", *rows, r"\hline"]
    placement = "[l]" if environment == "longtable" else ""
    begin = rf"\begin{{{environment}}}{placement}{{{_columns(table)}}}"
    return "\n".join([begin, *rows, rf"\end{{{environment}}}"])


def _columns(table: Table) -> str:
    """Columns of long entries share the width that the others leave."""
    long = [max(map(len, column)) > _LONGEST_FIGURE for column in zip(table.header, *table.rows)]
    taken = 0.03 * len(long) + 0.2 * (not long[0]) + 0.08 * long[1:].count(False)
    share = max((1 - taken) / max(1, long.count(True)), 0.08)
    broken = rf"p{{{share:.2f}\linewidth}}"
    return "".join(broken if is_long else "r" if j else "l" for j, is_long in enumerate(long))


def _figure(text: str) -> str:
    is_number = re.fullmatch(r"<?-?[\d.]{1,18}(e[-+]\d+)?", text, re.ASCII)
    return f"${_symbols(text)}$" if is_number else _escape(text)


def _escape(text: str) -> str:
    # Long numbers get places at which a line may break.
    is_long = re.search(r"[\d/]{18}", text)
    pieces = re.split(r"(?<=\d{3})(?=\d{3})", printable(text)) if is_long else [printable(text)]
    escaped = (re.sub(f"{_SCRIPTS.pattern}|[^A-Za-z0-9 ]", _character, p) for p in pieces)
    return re.sub(r"(?<![\w}])-\{\}(?=\d)", "$-$", r"\allowbreak{}".join(escaped))


def _character(match: re.Match[str]) -> str:
    c = match[0]
    if _SCRIPTS.fullmatch(c):
        return f"${{}}{_SCRIPTS.sub(_script, c)}$"
    if c in _MATH:
        return f"${_MATH[c]}$"
    if c.isascii() or _ACCENTED.match(c):
        return _TEXT.get(c, c)
    return rf"\unicodechar{{{ord(c):04X}}}{{{c}}}"


def mathematics(equation: Equation) -> str:
    return " ".join(_grid(p) if isinstance(p, Grid) else _symbols(p) for p in equation.parts)


def _grid(grid: Grid) -> str:
    columns = ["r"] * max(map(len, grid.rows), default=0) or ["r"]
    if grid.bar is not None:
        columns.insert(grid.bar, "|")
    body = r" \\ ".join(" & ".join(map(_symbols, row)) for row in grid.rows)
    return rf"\left[\begin{{array}}{{{''.join(columns)}}} {body} \end{{array}}\right]"


def _symbols(text: str) -> str:
    text = re.sub(r"(?<![\d.])(\d+)/(\d+)", r"\\tfrac{\1}{\2}", text)
    text = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r"\\times 10^{\1\2}", text).replace("   ", r"\qquad ")
    return "".join(_MATH.get(c, c) for c in _SCRIPTS.sub(_script, text))


def _script(match: re.Match[str]) -> str:
    inner = normalize("NFKC", match[0]).replace("−", "-").replace("T", r"\mathsf{T}")
    return f"{'^' if match[1] else '_'}{{{inner}}}"
