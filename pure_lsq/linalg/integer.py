from ..exact.dispatch import SMALL, dependencies, independent_columns, solve

pivots_modulo_prime = independent_columns
__all__ = ["SMALL", "dependencies", "independent_columns", "pivots_modulo_prime", "solve"]
