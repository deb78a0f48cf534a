"""Seeded problems for numpy to solve, and errors to plant in its answers."""

import numpy

from pure_lsq import verify


def with_spectrum(rng, m, n, values):
    left, right = (numpy.linalg.qr(rng.normal(size=(k, len(values))))[0] for k in (m, n))
    return left * values @ right.T


def conditioned(digits):
    return lambda rng: with_spectrum(rng, 12, 5, numpy.logspace(0, -digits, 5))


MATRICES = {
    "square": lambda rng: rng.normal(size=(4, 4)),
    "tall": lambda rng: rng.normal(size=(20, 6)),
    "wide": lambda rng: rng.normal(size=(3, 6)),
    "condition 1e4": conditioned(4),
    "condition 1e8": conditioned(8),
    "condition 1e12": conditioned(12),
    "units 1e-3 to 1e3": lambda rng: rng.normal(size=(12, 5)) * 10 ** rng.uniform(-3, 3, 5),
    "degree 5": lambda rng: numpy.vander(rng.uniform(0, 10, 20), 6),
    "exactly deficient": lambda rng: (
        rng.integers(-9, 10, (8, 3)) @ rng.integers(-9, 10, (3, 5)).astype(float)
    ),
    "deficient to rounding": lambda rng: rng.normal(size=(8, 3)) @ rng.normal(size=(3, 5)),
}


def problems(kind, count):
    """In turn consistent, consistent with zeros in x, and with a residual."""
    for seed in range(count):
        rng = numpy.random.default_rng(seed)
        A = MATRICES[kind](rng)
        x = rng.normal(size=A.shape[1])
        if seed % 3 == 1:
            x[::2] = 0
        yield A, A @ x + (seed % 3 == 2) * rng.normal(size=len(A))


def answers(A, b):
    yield numpy.linalg.lstsq(A, b, rcond=None)[0]
    if len(A) == A.shape[1]:
        yield numpy.linalg.solve(A, b)


def spoiled(A, x):
    """x with a relative error of 1e-6 in each entry in turn that has a millionth of the effect."""
    effects = abs(x) * numpy.linalg.norm(A, axis=0)
    for j in numpy.flatnonzero(effects > 1e-6 * effects.sum()):
        yield x * (1 + 1e-6 * (numpy.arange(len(x)) == j))


def tally(kind, count):
    """The verdicts on numpy's answers, and on those with a planted error."""
    sound, planted = [], []
    for A, b in problems(kind, count):
        for x in answers(A, b):
            sound.append(verify(A, b, x))
            planted += [verify(A, b, wrong) for wrong in spoiled(A, x)]
    return sound, planted
