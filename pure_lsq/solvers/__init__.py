"""Answers that can be trusted, from algorithms that round.

One principle serves throughout: factor approximately, measure with the exact residual, correct or
raise the precision, and round once. `refinement` is that loop. Read it, then `square`, and then
`least_squares`. Each takes a `DataMatrix`: the matrix A at its exact value.
"""

METHODS = ("auto", "normal", "qr", "svd", "gd")
