"""Least squares under equations and bounds. Start at `least_squares`, and then `active_set`."""
