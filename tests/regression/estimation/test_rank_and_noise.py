"""Rank and perfect fits follow what is known of the data, and nothing else."""

import math
import random
from fractions import Fraction

import pytest

from pure_lsq import InputError, Moments, fit, polyfit

pytestmark = pytest.mark.filterwarnings("ignore::pure_lsq.RankWarning")

# Terms that obey one identity, and the rank with an intercept.
IDENTITIES = {
    "log(a) + log(b) + log(a/b)": 3,
    "log(a) + log(b) + log(a*b^2)": 3,
    "log(a) + log10(a) + log2(3*a)": 2,
    "log(a) + log(sqrt(a))": 2,
    "log1p(a) + log(1 + a) + b": 3,
    "exp(log(a)) + a": 2,
    "I(sqrt(a)^2) + a + b": 3,
    "I(a/b*b) + a + I(1/(1/a))": 2,
    "a^1.5 + I(a*sqrt(a))": 2,
    "sin(u)^2 + cos(u)^2": 2,
    "sin(2*u) + sin(u):cos(u)": 2,
    "sin(u) + cos(u) + sin(u + 1)": 3,
    "tan(u) + I(sin(u)/cos(u))": 2,
    "sinh(u) + cosh(u) + exp(u)": 3,
    "atan(a) + atan(1/a)": 2,
    "sin(2*pi*6*k/12) + cos(2*pi*6*k/12)": 2,
    "sin(2*pi*k/12) + sin(2*pi*11*k/12) + cos(2*pi*k/12)": 3,
    "a + f": 2,
    "I(a - 20) + I(f - 68)": 2,
    "a + a^2 + f^2": 3,
    "log(a) + log(ratio) + log(b)": 3,
}


def sample(rng, count):
    centre, width = rng.choice([(1, 0.02), (20, 0.01), (1e-6, 0.5), (3e5, 0.9), (1, 0.9)])
    a, b = ([centre * (1 + width * rng.uniform(-1, 1)) for _ in range(count)] for _ in "ab")
    start = rng.choice([0, 1000, 10**6])
    data = {"a": a, "b": b, "f": [1.8 * v + 32 for v in a], "k": range(start, start + count)}
    data |= {"ratio": [p / q for p, q in zip(a, b)], "u": [rng.uniform(-3, 3) for _ in a]}
    data["w"] = [10 ** rng.choice([0, 0, 0, 0, rng.uniform(-30, 30)]) for _ in a]
    return data | {"y": [rng.gauss(0, 1) for _ in a]}


@pytest.mark.parametrize("terms", IDENTITIES)
def test_an_identity_lowers_the_rank_by_just_what_it_should(terms):
    for seed in range(6):
        rng = random.Random(f"{terms}{seed}")
        data, weights = sample(rng, rng.choice([12, 40])), rng.choice([None, "w"])
        assert fit(f"y ~ {terms}", data, weights=weights).rank == IDENTITIES[terms], seed


@pytest.mark.parametrize("options", [{}, {"exact": True}, {"digits": 30}])
def test_our_own_rounding_never_makes_a_term(options):
    data = sample(random.Random(1), 24) | {"k": range(24)}
    assert fit("y ~ log(a) + log(b) + log(a/b)", data, **options).rank == 3
    f = fit("y ~ sin(2*pi*6*k/12) + cos(2*pi*6*k/12)", data, **options)
    assert f.relations == ["sin(2*pi*6*k/12) = 0"] and list(f.coef.values())[1] == 0
    assert float(f.predict(k=5000)) == pytest.approx(float(f.predict(k=0)))


def test_a_small_departure_from_an_identity_is_a_term():
    rng = random.Random(2)
    data = sample(rng, 30)
    data["c"] = [p / q * (1 + 1e-12 * rng.gauss(0, 1)) for p, q in zip(data["a"], data["b"])]
    assert fit("y ~ log(a) + log(b) + log(c)", data).rank == 4


@pytest.mark.parametrize("degree", [5, 9])
@pytest.mark.parametrize("start, step", [(1.76e9, 10.1), (1760000000, 10), (2000, 1 / 12)])
def test_the_origin_of_a_polynomial_decides_nothing(start, step, degree):
    data = sample(random.Random(7), 40) | {"t": [start + step * k for k in range(40)]}
    assert polyfit(data["t"], data["y"], degree).rank == degree + 1
    f = fit(f"y ~ poly(t, {degree}) + u", data)
    assert f.rank == degree + 2 and f.rss > 1


def test_a_long_polynomial_has_the_sums_of_its_terms():
    data = sample(random.Random(8), 40)
    terms = " + ".join(f"I(u^{k}*1)" for k in range(1, 10))
    ours, plain = (fit(f"y ~ {t} + a", data, weights="w") for t in ("poly(u, 9)", terms))
    assert list(ours.coef.values()) == list(plain.coef.values())


def assert_like_exact(formula, data, **options):
    f, exact = fit(formula, data, **options), fit(formula, data, exact=True, **options)
    assert f.rank == exact.rank and f.rss == float(exact.rss) > 0
    assert f.stderr == pytest.approx(exact.stderr, rel=1e-14)


def test_long_text_has_the_digits_that_it_shows():
    rng = random.Random(3)
    clock = [1760000000_500000000 + 10**9 * t + round(rng.gauss(0, 1000)) for t in range(50)]
    assert_like_exact("y ~ t", {"t": range(50), "y": [f"{n // 10**9}.{n % 10**9}" for n in clock]})


def test_one_long_value_shows_what_is_known_of_its_column():
    y = [f"{1760000000 + t}.5" + "00000731" * (t == 37) for t in range(100)]
    assert_like_exact("y ~ t", {"t": range(100), "y": y})


def test_times_are_exact():
    times = [f"2024-01-01T00:00:0{k}.00000{k * k % 3}" for k in range(9)]
    assert_like_exact("seconds(t) ~ x", {"x": range(9), "t": times})


def test_a_float_printed_at_length_is_still_a_float():
    x = [random.Random(k).random() for k in range(20)]
    data = {"x": [f"{v:.18e}" for v in x], "z": [f"{3 * v + 1:.18e}" for v in x], "y": range(20)}
    assert fit("y ~ x + z", data).rank == 2


@pytest.mark.parametrize("heavy", [1e12, 1e28, 1e32, 1e80, 1e-40])
def test_weights_decide_nothing(heavy):
    data = {"x": [0.5, 1.1, 2.3, 3.2, 4.7, 5.9], "y": [1.2, 2.9, 5.8, 7.1, 10.6, 12.4]}
    data["w"] = [1, 1, heavy, 1, 1, 1]
    assert_like_exact("y ~ x", data, weights="w")
    line = data | {"y": [0.3 * x + 0.7 for x in data["x"]]}
    assert fit("y ~ x", line, weights="w").rss == 0


@pytest.mark.parametrize("size", [1e9, 1e17, 1e60])
@pytest.mark.parametrize("formula", ["y ~ a + b", "y ~ 0 + a + b", "y ~ a"])
def test_the_size_of_a_row_decides_nothing(formula, size):
    rng = random.Random(4)
    data = {name: [rng.uniform(1, 2) * (size if i == 2 else 1) for i in range(6)] for name in "aby"}
    assert_like_exact(formula, data)


def test_float32_has_its_own_rounding():
    np = pytest.importorskip("numpy")
    x = np.random.default_rng(5).normal(size=20).astype("float32")
    assert fit("y ~ x + z", {"x": x, "z": 3 * x, "y": range(20)}).rank == 2


def test_a_perfect_fit_is_perfect_through_a_transform():
    x = [0.001 * k for k in range(30)]
    assert fit("log(y) ~ x", {"x": x, "y": [math.exp(0.3 * v) for v in x]}).rss == 0
    assert fit("y ~ x", {"x": x, "y": [2.1 * v for v in x]}).rss == 0


def test_any_split_makes_the_same_decision():
    data = sample(random.Random(6), 30)
    rows = [dict(zip(data, row)) for row in zip(*data.values())]
    formula = "y ~ log(a) + log(b) + log(ratio) + sin(pi*k)"
    whole = fit(formula, rows, weights="w").to_dict()
    for step in (1, 7):
        pieces = [Moments(formula, weights="w").add(rows[i : i + step]) for i in range(0, 30, step)]
        assert sum(reversed(pieces)).fit().to_dict() == whole
    assert whole["rank"] == 3


def test_exact_quotients_add_up_by_halves():
    x = range(1, 150)
    f = fit("y ~ 1", {"x": x, "y": [v % 7 for v in x]}, sigma="x", exact=True)
    weights = [Fraction(1, v * v) for v in x]
    assert f.coef["Intercept"] == sum(w * (v % 7) for w, v in zip(weights, x)) / sum(weights)


@pytest.mark.parametrize("heavy", [1e12, 1e24, 1e32, 1e60, 1e200, 1e-32])
@pytest.mark.parametrize("terms", ["a + triple + u", "u + a + f", "log(a) + log(triple) + u"])
def test_one_heavy_row_ties_no_other_term_to_a_dependency(terms, heavy):
    for seed in range(8):
        data = sample(random.Random(seed), 10) | {"w": [heavy] + [1] * 9}
        data["triple"] = [3 * a for a in data["a"]]
        f, plain = fit(f"y ~ {terms}", data, weights="w"), fit(f"y ~ {terms}", data)
        assert f.rank == 3 and f.stderr["u"] > 0 and len(f.anova().confounded) == 1
        assert [s is None for s in f.stderr.values()] == [s is None for s in plain.stderr.values()]
        assert f.predict(data) == pytest.approx(f.fitted)
        with pytest.raises(InputError, match="do not determine"):
            f.predict(a=data["a"][1], triple=data["a"][1], f=0, u=0)


@pytest.mark.parametrize("size", [1e12, 1e17, 1e60])
def test_nor_does_one_large_row(size):
    for seed in range(8):
        rng = random.Random(seed)
        data = {k: [rng.uniform(1, 2) * (size if i == 2 else 1) for i in range(9)] for k in "auy"}
        data["triple"] = [3 * a for a in data["a"]]
        assert fit("y ~ a + triple + u", data).relations == ["triple = 3·a"]
