"""A fit at new points: y from x, and x from a reading of y."""
