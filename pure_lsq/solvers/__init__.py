"""Where an algorithm is picked: by the arithmetic, the shape, the rank and the method asked for."""

METHODS = ("auto", "normal", "qr", "svd", "gd")
