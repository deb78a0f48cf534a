"""Algorithms on integers, which round nothing. Start at `bareiss`; `dispatch` picks among them."""
