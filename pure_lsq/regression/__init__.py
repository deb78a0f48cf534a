"""Regression, as a pipeline.

A `model` names terms. `observations` evaluates them on a batch of rows, and `sums` adds up their
products, exactly. `design` lays those out as a Gram matrix, `noise` says what counts as zero in it,
and `estimate` solves it. Everything else is read from that one solution.
"""
