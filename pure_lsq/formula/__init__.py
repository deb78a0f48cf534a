"""The formula language.

`syntax` reads text into the trees of `expressions`, and `terms` reads a whole model formula.
`evaluation` works a tree out on columns of data, and `margins` follows their rounding through it.
"""
