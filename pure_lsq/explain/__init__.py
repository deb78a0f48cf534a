"""Worked solutions, step by step, as a teacher would write them on the board.

Each step is worked by the method that it names, in the precision asked for, and nothing is refined
afterwards. Whole numbers, text and fractions are worked in fractions, and rows count from 1.
"""

from .gauss import elimination
from .gauss_jordan import inv, rref
from .iteration import descent
from .orthogonal import gram_schmidt, qr
from .projection import fit, lstsq
from .pseudoinverse import pinv
from .row_operations import RowOperation
from .singular_values import svd
from .steps import Explanation, Step

__all__ = [
    "Explanation",
    "RowOperation",
    "Step",
    "descent",
    "elimination",
    "fit",
    "gram_schmidt",
    "inv",
    "lstsq",
    "pinv",
    "qr",
    "rref",
    "svd",
]
