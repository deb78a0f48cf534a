"""Judging someone else's answer, in exact arithmetic."""
