"""Quick, seeded mutations. tests/long/fuzz.py runs the same targets under atheris."""

import random

import pytest
from fuzzing import SEEDS

PIECES = [*"0123456789.,;+-*/^:~()`\"'# \t\r\n\0%eE", "é", "²", "1e308", "1e-330", "\ufeff", "NA"]


@pytest.mark.parametrize("target", SEEDS, ids=lambda target: target.__name__)
def test_only_our_errors_come_out(target):
    rng, tried = random.Random(0), set()
    count = 12 if target.__name__ == "nonlinear" else 600  # each of those is a search
    for _ in range(count):
        text = rng.choice(SEEDS[target])
        for _ in range(rng.randint(0, 3)):
            i, other = rng.randint(0, len(text)), rng.choice(SEEDS[target])
            piece = rng.choice([rng.choice(PIECES), other[rng.randrange(len(other)) :][:8], ""])
            text = text[:i] + piece + text[i + rng.choice([0, 1, 1, 5, 30]) :]
        tried.add(text)
        target(text.encode())
    assert len(tried) > count / 2
