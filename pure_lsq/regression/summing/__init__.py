"""From rows to exact sums.

A `model` names terms. `observations` evaluates them on a batch of rows, and `sums` adds up their
`products`, exactly.
"""
