"""The algorithms, one to a file, on plain lists.

The *rounded* family is written once for floats and mpmath numbers: triangular, elimination, trial,
rank, householder, cholesky, svd, bidiagonal, descent. The *exact* family runs on integers:
fraction_free, modular, reconstruction, lifting, integer, determinant. The engine joins them, from
exact moments to correctly rounded answers: gram_inverse, fixed_point, normal_equations,
nonnegative.
"""
