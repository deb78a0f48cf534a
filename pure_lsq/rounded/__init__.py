"""Algorithms that round as they go, one to a file, on plain lists.

Each is written once for every field. It factors or iterates, and holds no view on its own
accuracy: `solvers` measures that. Start with `triangular`, `lu`, `cholesky`, `qr` and `svd`.
"""
