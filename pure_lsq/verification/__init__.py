"""Judging another tool's answer, in exact arithmetic.

`claims` reads the numbers claimed, `problem` measures their errors, and `verdicts` says which
errors pass. The other modules apply these to one kind of answer each.
"""
