"""Regression, as a pipeline. Each folder imports only from those before it.

`summing` turns rows into exact sums, and `estimation` solves them. `inference` and `prediction`
read their figures from that one solution, and `results` presents and saves them. The entry points
are in `fitting`, `moments` and `groups`.
"""
