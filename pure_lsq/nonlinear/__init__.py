"""Models that are not linear in their parameters: formulas, named curves and Python functions."""
