"""Coverage-guided fuzzing of a parser. It needs atheris, and passes options on to libFuzzer.

python -m tests.long.fuzz formula|table|matrix_market -max_total_time=300
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["pure_lsq"]):
    from tests import fuzzing

target = getattr(fuzzing, sys.argv[1])
with TemporaryDirectory() as corpus:
    for number, seed in enumerate(fuzzing.SEEDS[target]):
        Path(corpus, str(number)).write_text(seed)
    atheris.Setup([sys.argv[0], corpus, "-timeout=10", "-max_len=200", *sys.argv[2:]], target)
    atheris.Fuzz()
