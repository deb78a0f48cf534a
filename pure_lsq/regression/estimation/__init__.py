"""From sums to the estimate.

`design` lays the sums out as a Gram matrix, `noise` says what counts as zero in it, and `estimate`
solves it. `points` evaluates that solution at any rows.
"""
