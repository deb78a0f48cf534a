"""Fuzz targets for the parsers. Nothing but our own errors may come out of them."""

import io
import json
import warnings
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from pure_lsq import PureLsqError, fit, fit_nonlinear, load_fit, read_matrix, read_table

DATA = {
    "y": [1, 2.5, 3, 7, 4],
    "x": ["0.5", "1", "-2", "0", "3"],
    "z": [1, 2, 3, 4, 6],
    "g": ["a", "b", "a", "b", None],
    "t": ["2024-01-01", "2024-01-03", "2024-02-01", "2025-01-01T10:00", "12:00"],
}


def report(formula, data, **options):
    with warnings.catch_warnings(), suppress(PureLsqError):
        warnings.simplefilter("ignore")
        f = fit(formula, data, **options)
        f.summary(), f.anova().latex(), f.cooks_distance, f.predict(1), f.invert(2)


def formula(data):
    options = [{}, {"exact": True}, {"digits": 20}][len(data) % 3]
    report(data.decode("utf-8", "replace"), DATA, **options)


def nonlinear(data):
    options = [{}, {"digits": 20}, {"bounds": {"a": (0, 1)}}][len(data) % 3]
    with warnings.catch_warnings(), suppress(PureLsqError):
        warnings.simplefilter("ignore")
        f = fit_nonlinear(data.decode("utf-8", "replace"), DATA, **options)
        f.summary(), f.residuals, f.predict(1, interval="confidence"), f.invert(y=2)


def condition(data):
    text, options = data.decode("utf-8", "replace"), [{}, {"exact": True}][len(data) % 2]
    keyword = ("where", "where", "weights", "sigma", "where")[len(data) % 5]
    with warnings.catch_warnings(), suppress(PureLsqError):
        warnings.simplefilter("ignore")
        f = fit("y ~ z", DATA, **{keyword: text}, **options)
        f.residuals, f.predict(1, interval="prediction")


READING = [
    {},
    {},
    {"header": 2, "footer": 1},
    {"first_line": 3, "comment": "%", "na": ["-", 3]},
    {"quotes": False, "names": "t,y", "comments": True},
    {"delimiter": "space", "header": 0, "decimal": ",", "comments": False},
]


def table(data):
    options = READING[len(data) % len(READING)]
    with suppress(PureLsqError):
        read_table(io.BytesIO(data), **options)
    with suppress(PureLsqError):
        read_matrix(io.BytesIO(data), **options)
    report("y ~ .", io.BytesIO(data), **options)
    report("y ~ days(t)", io.BytesIO(data), **options)


def matrix_market(data):
    with suppress(PureLsqError):
        read_matrix(io.BytesIO(b"%%MatrixMarket matrix " + data))


PARABOLAS = [fit("y ~ z + z^2", DATA, robust=kind) for kind in (None, "HC1")]


def equation(data):
    text, f = data.decode("utf-8", "replace"), PARABOLAS[len(data) % 2]
    for question in (f.test, f.estimate, lambda text: fit(f.formula, DATA, constraints=text)):
        with suppress(PureLsqError):
            question(text).to_dict()


def saved_fit(data):
    """As it stands, and with its checksum mended, so that the checks behind that are reached.

    Only a file with its own checksum is sure to hold figures that go together.
    """
    contents = [data]
    with suppress(ValueError, RecursionError, AttributeError, TypeError):
        fields = json.loads(data)
        fields.pop("sha256", None)
        canonical = json.dumps(fields, sort_keys=True, separators=(",", ":"))
        contents.append(
            json.dumps(fields | {"sha256": sha256(canonical.encode()).hexdigest()}).encode()
        )
    with TemporaryDirectory() as folder:
        for content in contents:
            (path := Path(folder, "fit.json")).write_bytes(content)
            with suppress(PureLsqError):
                f = load_fit(path)
                if content is data:
                    f.predict(2)


SAVED = Path(__file__).parent / "saved"
SEEDS = {
    nonlinear: [
        "y ~ a*exp(-x/tau) + b",
        "log(y) ~ a*z^c - (x > 1)*log1p(z)",
        'y ~ a*sqrt(abs(z - c)) + b*(g == "a")',
    ],
    equation: ["z = 2*z^2; Intercept = 1", "(z - `z^2`)/3 + 1e-3", "z = z**2 = -0.5"],
    saved_fit: [
        (SAVED / f"{name}.json").read_text() for name in ("weighted", "curve", "nonlinear")
    ],
    formula: [
        "log(y) ~ x*g + poly(z, 2) - 1",
        'y ~ 0 + C(z):x + I((x - 1)^2/3) + days(t, "%Y") + seconds(t)',
        "1/y ~ (x + z):g + `z`**-0.5 + sqrt(abs(x)) + . - t",
        "y ~ exp(-z) + sin(pi*z)/2",
        "y ~ spline(z, 1, 2.5, 6) + offset(x/2) + I(x > 0 and g == 'a')",
    ],
    condition: [
        "z > 1 and (x <= 0.5 or not g == 'a')",
        'g in ("a", "b") & !(0 < x < 3) | t >= "2024-01-02"',
        "1/z^2 + (log(z) != 0)*sqrt(y)",
        "z not in [1, 2*pi]",
    ],
    table: [
        'Title\n\nx,y,g\n(s),(m),\n1,2.5,"a,b"\n# note\n2,NA,c\r\n3,1e3,c\n4,2/3,c,\n',
        "sep=;\nt;y\n2024-01-01;1.234,5\n2024-01-02T10:00Z;-2,5\nTotal;3\n",
        "# x y\n 1  2\n3\t4\n5 7\n",
        '"x","y"\n"1",2,"a\n# b"\n% c\n"2",-,7\n"x","y"\n',
        "Data: y t\n1 1/2024\n2 2/2024 late\n",
    ],
    matrix_market: [
        "coordinate real symmetric\n% note\n3 3 2\n2 1 1.5\n3 3 -2e3\n",
        "array integer skew-symmetric\n3 3\n1\n2\n3\n",
        "coordinate pattern general\n2 3 1\n1 2\n",
    ],
}
