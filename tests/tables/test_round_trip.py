"""Tables written by csv.writer give the fit of the data in memory, or a refusal."""

import csv
import io
import random
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction

import pytest

from pure_lsq import InputError, fit
from pure_lsq.tables import records

PIECES = ['"', '""', "#", "# ", "\n", "\r\n", "\n# ", ",", ";", "\t", "|", " ", "'", "%", "\\"]
PIECES += ["ok", "big", '12" wide', "7", "1,5", "2.5", "x", "y", "Total", "NA", "é", "```"]
STYLES = {  # the decimal mark, and the spelling of a count of thousandths
    "shortest": (".", lambda n: repr(n / 1000)),
    "three decimals": (".", lambda n: f"{n / 1000:.3f}"),
    "exponent": (".", lambda n: f"{n / 1000:.12E}"),
    "grouped": (".", lambda n: f"{n / 1000:,.3f}"),
    "decimal comma": (",", lambda n: f"{n / 1000:.4f}".replace(".", ",")),
    "German": (",", lambda n: f"{n / 1000:,.3f}".translate(str.maketrans(".,", ",."))),
}


def random_table(rng):
    """The text, the options that describe it, and its numbers."""
    count, share, size = rng.choice([4, 12, 60]), rng.choice([0.03, 0.3, 1]), rng.choice([4, 7, 10])
    mark, spell = rng.choice(list(STYLES.values()))
    names = rng.sample(["x", "y", "note", "remark"], 4)
    names = [name for name in names if name != "remark" or rng.random() < 0.5]
    delimiter, text = rng.choice(",,;\t| "), io.StringIO()
    writer = csv.writer(
        text,
        delimiter=delimiter,
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator="\r\n",
    )
    writer.writerow(names)
    pieces = [piece for piece in PIECES if (piece, delimiter) != ("\t", " ")]  # a tab is a blank
    numbers = {name: [rng.randint(-(10**size), 10**size) for _ in range(count)] for name in "xy"}
    for i in range(count):
        notes = ("".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in names)
        notes = (note if rng.random() < share else "fine" for note in notes)
        writer.writerow(spell(numbers[n][i]) if n in numbers else next(notes) for n in names)
    options = {"delimiter": delimiter, "decimal": mark, "header": 1, "first_line": 2}
    options |= {"footer": 0, "comments": False, "quotes": True}
    data = {name: [Fraction(n, 1000) for n in column] for name, column in numbers.items()}
    return text.getvalue().replace("\r\n", rng.choice(["\r\n", "\n", "\r"])), options, data


def outcome(data, **options):
    f = fit("y ~ x", data, exact=True, **options)
    return f.n, f.coef


def count_refusals(seeds, monkeypatch, executor=None):
    refused = 0
    for seed in seeds:
        rng = random.Random(seed)
        text, options, data = random_table(rng)
        monkeypatch.setattr(records, "BLOCK_SIZE", rng.choice([100, 400, 1 << 18]))
        want = outcome(data)
        assert outcome(io.StringIO(text, newline=""), executor=executor, **options) == want, seed
        try:
            assert outcome(io.StringIO(text, newline=""), executor=executor) == want, seed
        except InputError:
            refused += 1
    return refused


@pytest.mark.filterwarnings("error")
def test_in_one_process(monkeypatch):
    assert count_refusals(range(250), monkeypatch) < 50


def test_in_several_processes(monkeypatch):
    with ProcessPoolExecutor(2) as executor:
        assert count_refusals(range(250, 280), monkeypatch, executor) < 10
