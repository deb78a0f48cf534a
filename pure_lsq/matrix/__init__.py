"""The public face of the linear algebra: checked input in, a `Matrix` or a result out."""
