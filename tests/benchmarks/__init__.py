"""Timings beside peers. Run `python -m tests.benchmarks --help`."""
