"""The command as a process: its streams, its signals and its workers."""

import os
import shlex
import signal
import subprocess
import sys

import pytest
from conftest import ROOT

from pure_lsq.cli import main

THERMOCOUPLE = str(ROOT / "docs/examples/thermocouple.csv")
COMMAND = [sys.executable, "-m", "pure_lsq"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def shell(words):
    line = f"{shlex.join(COMMAND)} {words}"
    return subprocess.run(line, shell=True, cwd=ROOT, capture_output=True, text=True)


def test_standard_input_jobs_and_help():
    def output(*argv, **options):
        return subprocess.run(
            [*COMMAND, *argv], cwd=ROOT, capture_output=True, check=True, **options
        ).stdout

    with open(THERMOCOUPLE, "rb") as file:
        piped = output("fit", "-", "--jobs", "2", stdin=file)
    assert piped.split(b"Read ")[0] == output("fit", THERMOCOUPLE).split(b"Read ")[0]
    assert b"examples:" in output("fit", "--help") and output("--version").startswith(
        b"pure-lsq 0."
    )
    assert b"cholesky" in output("--help", env={**os.environ, "PYTHONIOENCODING": "ascii"})


@posix
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_quiet_on_a_closed_pipe_and_on_ctrl_c(jobs):
    with subprocess.Popen([*COMMAND, "fit", "-"], cwd=ROOT, **PIPES) as child:
        child.stdout.close()
        child.stdin.write(b"1,2\n2,3\n3,5\n")
        child.stdin.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)
    restore = {
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        "start_new_session": True,
    }
    with subprocess.Popen(
        [*COMMAND, "fit", "-", "--jobs", jobs], cwd=ROOT, **PIPES, **restore
    ) as child:
        child.stdin.write(b"1,2\n2,3\n" * 200_000)  # returns only once the child is reading
        child.stdin.flush()
        os.killpg(child.pid, signal.SIGINT)
        assert (child.communicate(), child.wait()) == ((b"", b""), 130)


@posix
@pytest.mark.parametrize("sent", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_their_parent(sent):
    with subprocess.Popen([*COMMAND, "fit", "-", "--jobs", "3"], cwd=ROOT, **PIPES) as child:
        child.stdin.write(b"1,2\n2,3\n" * 200_000)
        child.stdin.flush()
        child.send_signal(getattr(signal, sent))
        output, _ = child.communicate(timeout=60)  # a living worker would hold the pipes open
        assert not output and child.returncode in (143, -9)


def test_no_more_workers_than_windows_allows(monkeypatch):
    asked = []

    def pool(jobs, **_):
        asked.append(jobs)
        raise NotImplementedError

    monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor", pool)
    assert main(["fit", THERMOCOUPLE, "--jobs", "64"]) == 0
    assert asked == [61]


@posix
@pytest.mark.parametrize(
    "words", ["/dev/stdout >> {0}", "/dev/stderr 2>> {0}", "/dev/fd/3 3>> {0}", "{0} >> {0}"]
)
def test_a_log_is_added_to_and_not_replaced(write, words):
    log = write("earlier\n", "log.txt")
    done = shell(f"fit {THERMOCOUPLE} --residuals {words.format(log)}")
    assert log.read_text("utf-8").startswith("earlier\nline,emf,fitted")
    assert "Intercept" in log.read_text("utf-8") + done.stdout


@posix
def test_closed_streams_are_named():
    assert shell("fit - <&-").stderr == "pure-lsq: error: standard input is closed\n"
    done = shell(f"fit {THERMOCOUPLE} >&-")
    assert (done.returncode, done.stderr) == (2, "pure-lsq: error: standard output is closed\n")
    done = shell("fit absent.csv 2>&-")
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
def test_a_full_disk_is_one_line():
    done = shell(f"fit {THERMOCOUPLE} > /dev/full")
    assert done.returncode == 2 and done.stderr.count("\n") == 1
