"""Worked solutions, step by step, as a teacher would write them on the board.

The steps replay what the real routines returned. Whole numbers, text and fractions are worked in
fractions, and rows count from 1.
"""

from .iteration import descent
from .projection import fit, lstsq
from .pseudoinverse import pinv
from .reflections import qr
from .row_operations import RowOperation, elimination
from .steps import Explanation, Step

__all__ = [
    "Explanation",
    "RowOperation",
    "Step",
    "descent",
    "elimination",
    "fit",
    "lstsq",
    "pinv",
    "qr",
]
