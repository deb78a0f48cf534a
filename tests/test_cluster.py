"""Fits on a real Dask cluster of worker processes, all on this machine's loopback address."""

import os
import shutil
import signal
from functools import partial
from random import Random

import pytest

from pure_lsq import InputError, fit
from pure_lsq.regression.summing.streaming import IN_FLIGHT

distributed = pytest.importorskip(
    "distributed", reason='needs distributed: pip install ".[cluster]"'
)
dask = pytest.importorskip("dask")

FORMULA = "y ~ x + z + C(site)"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    # Dask tries for this long to fetch a result from a dead worker. Its default is 30 seconds.
    patience = dask.config.set({"distributed.comm.timeouts.connect": "5s"})
    cluster = partial(
        distributed.LocalCluster,
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        dashboard_address="127.0.0.1:0",  # Dask serves its health check here even with no dashboard
        scheduler_kwargs={"dashboard": False},
        local_directory=str(tmp_path_factory.mktemp("dask")),
    )
    with patience, cluster() as workers, distributed.Client(workers) as client:
        yield client


def generate(path, rows, sites):
    random, lines = Random(rows).random, ["x,z,site,y\n"]
    for i in range(rows):
        x, z, k = 100 * random(), random() - 0.5, i % len(sites)
        lines.append(f"{x:.12f},{z:.12f},site-{sites[k]},{3 * x - z + k + random():.12f}\n")
    path.write_text("".join(lines))
    return path


def figures(result):
    return result.n, result.coef, result.stderr


def test_a_killed_worker_changes_nothing(client, tmp_path):
    first = generate(tmp_path / "first.csv", 70_000, "bcd")
    twin = shutil.copy(first, tmp_path / "twin.csv")
    last = generate(tmp_path / "last.csv", 90_000, "abcde")  # the baseline turns up only here
    paths = [first, twin, last]
    pids, blocks, killed = client.run(os.getpid), [], []

    def kill_a_busy_worker(rows):
        blocks.append(rows)
        busy = [] if killed else [worker for worker, tasks in client.processing().items() if tasks]
        if busy:
            os.kill(pids[busy[0]], getattr(signal, "SIGKILL", signal.SIGTERM))
            killed.append(busy[0])

    result = fit(FORMULA, paths, executor=client.get_executor(), progress=kill_a_busy_worker)

    assert killed and killed[0] not in client.nthreads()
    assert len(blocks) > IN_FLIGHT
    assert result.n == sum(blocks) == 230_000 and len(result.coef) == 7
    assert figures(result) == figures(fit(FORMULA, paths))


def test_equal_tasks_each_count(client, tmp_path):
    """Dask runs equal tasks once. A block knows its file's name, so only a repeat is equal."""
    first = generate(tmp_path / "first.csv", 12_000, "abc")
    paths = [first, shutil.copy(first, tmp_path / "twin.csv"), first]
    result = fit(FORMULA, paths, executor=client.get_executor())
    assert result.n == 36_000
    assert figures(result) == figures(fit(FORMULA, paths))


def test_a_workers_error_is_the_one_raised_without_a_cluster(client, tmp_path, write):
    bad = write("x,z,site,y\n1,2,site-a,3\n4,,site-b,5\n")
    good = generate(tmp_path / "good.csv", 20_000, "abc")
    executor = client.get_executor()
    with pytest.raises(InputError) as here:
        fit(FORMULA, [bad, good], missing="error")
    with pytest.raises(InputError) as there:
        fit(FORMULA, [bad, good], missing="error", executor=executor)
    assert str(there.value) == str(here.value)
    # Cancelling the blocks that were left must not have harmed the executor.
    retried = fit(FORMULA, good, missing="error", executor=executor)
    assert figures(retried) == figures(fit(FORMULA, good))
