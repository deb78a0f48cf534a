"""Coverage-guided fuzzing of a parser. It needs atheris, and passes options on to libFuzzer.

python -m tests.long.fuzz TARGET -max_total_time=300

The targets are the keys of SEEDS in tests/fuzzing.py.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["pure_lsq"]):
    from tests import fuzzing

target = getattr(fuzzing, sys.argv[1])
longest = max(200, 2 * max(map(len, fuzzing.SEEDS[target])))
with TemporaryDirectory() as corpus:
    for number, seed in enumerate(fuzzing.SEEDS[target]):
        Path(corpus, str(number)).write_text(seed)
    atheris.Setup(
        [sys.argv[0], corpus, "-timeout=10", f"-max_len={longest}", *sys.argv[2:]], target
    )
    atheris.Fuzz()
