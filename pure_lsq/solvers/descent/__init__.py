"""Gradient descent, which factors nothing. Start at `run`; its steps are in `rounded.descent`."""
