import pickle
import random
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pure_lsq import InputError, Moments, fit
from pure_lsq.tables import records, sources

FORMULA = "log(y) ~ x*g + 1/z"


def rows(count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        x = f"{rng.uniform(-9, 9):.{rng.randint(0, 9)}f}"
        yield {"y": rng.uniform(1, 9), "x": x, "z": rng.randint(1, 99), "g": rng.choice("cab")}


def as_csv(count, seed=0):
    return "y,x,z,g\n" + "".join(
        ",".join(map(str, row.values())) + "\n" for row in rows(count, seed)
    )


@given(seed=st.integers(0, 999), pieces=st.integers(1, 9))
def test_any_order_or_split_gives_the_same_bits(seed, pieces):
    data = list(rows(40))
    whole = fit(FORMULA, data, sigma="I(z)").to_dict()
    random.Random(seed).shuffle(data)
    parts = [Moments(FORMULA, sigma="I(z)").add(data[k::pieces]) for k in range(pieces)]
    assert sum(pickle.loads(pickle.dumps(part)) for part in parts).fit().to_dict() == whole


def test_moments_survive_an_error_and_refuse_strangers():
    moments = Moments("y ~ .").add({"x": [1, 2], "y": [1, 3]})
    with pytest.raises(InputError, match="'six' is not a number"):
        moments.add({"x": ["six"], "y": [1]})
    assert (moments + Moments("y ~ .")).fit(exact=True).coef == {"Intercept": -1, "x": 2}
    for other in (Moments("y ~ .").add({"z": [1], "y": [1]}), Moments("y ~ x", weights="w")):
        with pytest.raises(InputError, match="add only if"):
            moments + other
    with pytest.raises(InputError, match="add only if"):
        Moments("y ~ x", weights="1/s^2") + Moments("y ~ x", sigma="s")
    with pytest.raises(InputError, match="only their sums"):
        list(moments.fit().residuals)
    with pytest.raises(InputError, match="from the start"):
        Moments(FORMULA).add(rows(20)).fit(digits=40)


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_executors(write, pool, monkeypatch):
    paths = [write(as_csv(300, seed), f"{seed}.csv") for seed in range(3)]
    want = fit(FORMULA, paths).to_dict()
    monkeypatch.setattr(records, "BLOCK_SIZE", 500)
    with pool(2) as executor:
        assert fit(FORMULA, paths, executor=executor).to_dict() == want
        with pytest.raises(InputError, match="bad.csv, line 302, column 'x'"):
            fit(FORMULA, [*paths, write(as_csv(300) + "1,6O,1,a\n", "bad.csv")], executor=executor)
    assert want["n"] == 900


def test_a_result_lost_in_transit_is_worked_out_again(write, monkeypatch):
    class LosesEveryOther:
        count = 0

        def submit(self, task, *arguments):
            self.count, future = self.count + 1, Future()
            if self.count % 2:
                future.set_exception(TypeError("cannot unpack non-iterable Sums object"))
            else:
                future.set_result(task(*arguments))
            return future

    path, executor = write(as_csv(300)), LosesEveryOther()
    want = fit(FORMULA, path).to_dict()
    monkeypatch.setattr(records, "BLOCK_SIZE", 500)
    assert fit(FORMULA, path, executor=executor).to_dict() == want
    assert executor.count > 2


def test_rows_are_there_for_a_second_pass(write, monkeypatch):
    want, weights = fit(FORMULA, list(rows(200)), weights=range(1, 201), exact=True), range(1, 201)
    monkeypatch.setattr(records, "BLOCK_SIZE", 300)
    monkeypatch.setattr(sources, "BATCH_ROWS", 16)
    once = fit(FORMULA, rows(200), weights=weights, exact=True)
    assert pickle.loads(pickle.dumps(once)).residuals == want.residuals
    assert once.durbin_watson == want.durbin_watson
    path = write(as_csv(200))
    from_file = fit(FORMULA, path, weights=weights)
    assert from_file.leverage == pytest.approx(list(map(float, want.leverage)), rel=1e-14)
    write(as_csv(201))
    with pytest.raises(InputError, match="changed"):
        list(from_file.residuals)


def test_changing_the_data_later_does_not_change_the_fit():
    data = {"x": [1, 2, 3], "y": [1, 2, 6]}
    f = fit("y ~ x", data)
    data["y"][0] = 99
    assert f.residuals == [0.5, -1, 0.5]


def test_memory_does_not_grow_with_the_rows(write, monkeypatch, peak_memory):
    monkeypatch.setattr(records, "BLOCK_SIZE", 4000)
    monkeypatch.setattr(sources, "BATCH_ROWS", 100)

    def peak(data):
        return peak_memory(fit, "y ~ x + g", data)

    peak(rows(1000))  # imports
    assert peak(write(as_csv(10_000))) < 1.5 * peak(write(as_csv(1000)))
    assert peak(rows(10_000)) < 1.5 * peak(rows(1000))
