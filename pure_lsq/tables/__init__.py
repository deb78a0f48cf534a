"""Data in: delimited text, xlsx, Matrix Market and columns in memory. Numbers stay exact."""
