"""What the words of a command line name: files, standard input and formulas."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from .options import READING

if TYPE_CHECKING:
    from .. import Matrix

_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".gz", ".bz2", ".xz")


def source(name: str) -> Any:
    if name != "-":
        return name
    if sys.stdin is None:
        raise InputError("standard input is closed")
    return sys.stdin.buffer


def protected(names: Sequence[str]) -> list[str | int]:
    """The files that output must not replace. Standard input may be one too."""
    return [0 if name == "-" else name for name in names]


def names_a_file(word: str) -> bool:
    """A file that is absent counts too, so that the error can say so."""
    looks_like_one = word.lower().endswith(_TABLE_ENDINGS) and not {"~", "="} & set(word)
    return word == "-" or os.path.exists(word) or looks_like_one


def files_and_formula(words: Sequence[str]) -> tuple[list[str], str | None]:
    """The formula stands last, or as in the library, first."""
    if (
        len(words) > 1
        and "~" in words[0]
        and not names_a_file(words[0])
        and names_a_file(words[-1])
    ):
        return list(words[1:]), words[0]
    if len(words) > 1 and not names_a_file(words[-1]):
        return list(words[:-1]), words[-1]
    return list(words), None


def exact_matrix(name: str, args: Namespace) -> Matrix:
    from .. import read_matrix

    matrix: Matrix = read_matrix(source(name), exact=True, **READING.given(args))
    return matrix


def read_system(A: str, B: str, args: Namespace) -> tuple[Matrix, Any]:
    matrix = exact_matrix(A, args)
    return matrix, right_side(B, len(matrix), args)


def right_side(name: str, height: int, args: Namespace) -> Any:
    """The file's exact values. One right-hand side, as a column or as a row, becomes a list."""
    b = exact_matrix(name, args)
    b = b.T if b.shape == (1, height) else b
    return b[:, 0] if b.shape[1] == 1 else b
