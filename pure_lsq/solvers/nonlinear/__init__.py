"""Nonlinear least squares on plain functions: the parameters p that minimise ‖y - f(p)‖."""
