import math
import random
from fractions import Fraction as F

import oracle
import pytest

from pure_lsq import FormulaError, InputError, fit

rng = random.Random(0)
DATA = {
    **{name: [rng.randint(1, 50) for _ in range(36)] for name in ("y", "a", "b")},
    "g": ["u", "v", "w"] * 12,
    "h": ["p"] * 18 + ["Q"] * 18,
    "k": [1, 1.0, 10, 2] * 9,
    "odd `name`": list(range(36)),
}


@pytest.mark.parametrize(
    "terms, names",
    [
        ("a + a**2 + a:a + a", "Intercept, a, a^2"),
        ("a*b - 1", "a, b, a:b"),
        ("a*b - a:b", "Intercept, a, b"),
        ("0 + poly(a, b, 2)", "a, b, a^2, a:b, b^2"),
        ("(a + b):h", "Intercept, a:h[Q], a:h[p], b:h[Q], b:h[p]"),
        ("(a + b)/2 + 1/a + a^-2", "Intercept, (a+b)/2, 1/a, a^-2"),
        ("I((a + b)^2) + poly(a - 5, 2)", "Intercept, I((a+b)^2), (a-5), (a-5)^2"),
        (". - g - h - K - `odd ``name```", "Intercept, a, b"),
        ("`odd ``name``` + A", "Intercept, odd `name`, A"),
        ("g", "Intercept, g[v], g[w]"),
        ("0 + g + h", "g[u], g[v], g[w], h[p]"),
        ("g*h", "Intercept, g[v], g[w], h[p], g[v]:h[p], g[w]:h[p]"),
        ("0 + g:h", "g[u]:h[Q], g[v]:h[Q], g[w]:h[Q], g[u]:h[p], g[v]:h[p], g[w]:h[p]"),
        ("g:h", "Intercept, g[v], g[w], g[u]:h[p], g[v]:h[p], g[w]:h[p]"),
        ("a:h + a", "Intercept, a:h[p], a"),
        ("C(k)", "Intercept, C(k)[2], C(k)[10]"),
    ],
)
def test_terms_are_named_and_never_dependent(terms, names):
    f = fit(f"y ~ {terms}", DATA)
    assert list(f.coef) == names.split(", ") and f.rank == len(f.coef)


@pytest.mark.parametrize(
    "term, function",
    [
        ("a/b", lambda a, b: F(a, b)),
        ("I(-a^2 + 2*b/3)", lambda a, b: -(a**2) + F(2 * b, 3)),
        ("I(a/b/2*3)", lambda a, b: F(3 * a, 2 * b)),
        ("abs(a - b)", lambda a, b: abs(a - b)),
        ("a^0.5", lambda a, b: a**0.5),
        ("2^(a/16)", lambda a, b: 2 ** (a / 16)),
        ("log10(a):ln(b)", lambda a, b: math.log10(a) * math.log(b)),
        ("sin(2*pi*a/7)", lambda a, b: math.sin(2 * math.pi * a / 7)),
        ("exp(-a/b)", lambda a, b: math.exp(-a / b)),
    ],
)
@pytest.mark.parametrize("options", [{}, {"exact": True}, {"digits": 30}])
def test_expressions_have_their_usual_meaning(term, function, options):
    want = oracle.lstsq([[1, function(a, b)] for a, b in zip(DATA["a"], DATA["b"])], DATA["y"])
    got = fit(f"y ~ {term}", DATA, **options).coef.values()
    assert list(map(float, got)) == pytest.approx(list(map(float, want)), rel=1e-12)


def test_a_function_of_decimal_text_is_not_spoiled_by_rounding_its_argument():
    f = fit("y ~ 0 + log(x)", {"x": ["1.0000000001"], "y": [1]})
    assert 1 / f.coef["log(x)"] == pytest.approx(1e-10 - 0.5e-20, rel=1e-15, abs=0)


def test_a_column_named_pi_hides_the_constant_and_poly_makes_no_factor():
    assert fit("y ~ 0 + I(pi*a)", {"y": [6], "a": [1], "pi": [3]}).coef == {"I(pi*a)": 2}
    with pytest.raises(InputError, match="'u' is not a number"):
        fit("y ~ poly(g, 1)", DATA)


def test_the_baseline_can_be_set():
    f = fit("y ~ g", DATA, baseline={"g": "w"}, exact=True)
    assert (
        f.coef["Intercept"] == F(sum(DATA["y"][2::3]), 12) and "baseline of g is w" in f.summary()
    )
    with pytest.raises(InputError, match="no level 'x'"):
        fit("y ~ g", DATA, baseline={"g": "x"})


@pytest.mark.parametrize(
    "formula, message, column",
    [
        ("y ~ a + bb", "no column 'bb'; did you mean b", 8),
        ("y ~ lgo(a)", "no function 'lgo'; did you mean log", 4),
        ("y ~ (a + b)^2", "ambiguous", 11),
        ("y ~ a - b", "I\\(a - b\\)", 8),
        ("y ~ 2*a", "I\\(2\\*x\\)", 4),
        ("y ~ a b", "backticks", 6),
        ("y ~ log(a", "expected '\\)'", 9),
        ("y = a", "expected '~'", 2),
        ("y ~ poly(a)", "whole degree", 4),
        ("y ~ 0", "no terms", 5),
        ("y ~ __import__('os')", "no function", 4),
    ],
)
def test_errors_point_at_the_place(formula, message, column):
    with pytest.raises(FormulaError, match=message) as caught:
        fit(formula, DATA)
    assert str(caught.value).splitlines()[-2:] == [f"  {formula}", "  " + " " * column + "^"]
