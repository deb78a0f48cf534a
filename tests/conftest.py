import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def shared():
    """The public reference data, which is kept beside the project and not in it."""
    folder = Path(os.environ.get("PURE_LSQ_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public reference data is not at ../shared/data")
    return folder


@pytest.fixture
def write(tmp_path):
    def write(text, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def peak_memory():
    """The most bytes that a call holds at once. PyPy cannot tell."""
    tracemalloc = pytest.importorskip("tracemalloc", exc_type=ImportError)

    def peak_memory(function, *args, **keywords):
        tracemalloc.start()
        try:
            function(*args, **keywords)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    return peak_memory
