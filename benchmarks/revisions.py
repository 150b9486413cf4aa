"""Another revision of sentrank in an environment of its own, and timing both in turn."""

import os
import subprocess
import sys
import tarfile
import venv
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np

ROOT = Path(__file__).parents[1]
LAST_RELEASE = "7d5fb25"
# Both revisions get the same versions of these, so that only sentrank differs.
LIBRARIES = ("numba", "numpy", "pyarrow", "PyStemmer")
EXTRAS = "documents,detect"  # pip passes over one that a revision lacks.

# A child's peak starts at that of its parent, so the command gets a small parent.
TIMER = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, "-m", "sentrank", *sys.argv[1:]], check=True, stdout=2)
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(seconds, megabytes, (usage.ru_utime + usage.ru_stime) / seconds)"""


def commit_of(revision):
    return git("rev-parse", "--verify", f"{revision}^{{commit}}").decode().strip()


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=ROOT)


def install(commit, folder):
    """The Python of an environment that has this commit. It is made once, and then kept."""
    python = folder / "venv" / Path(sys.executable).parent.name / "python"
    if not (folder / "installed").exists():
        with tarfile.open(fileobj=BytesIO(git("archive", commit))) as archive:
            archive.extractall(folder / "source", filter="data")
        venv.create(folder / "venv", clear=True, symlinks=os.name != "nt", with_pip=True)
        pins = [f"{name}=={version(name)}" for name in LIBRARIES]
        source = f"{folder / 'source'}[{EXTRAS}]"
        subprocess.run([python, "-m", "pip", "install", "-q", source, *pins], check=True)
        (folder / "installed").touch()
    return python


def started(python, program, *arguments, **variables):
    """A running program. It starts where `import sentrank` finds no source tree."""
    own = {} if python == sys.executable else {"PYTHONPATH": ""}
    return subprocess.Popen(
        [python, "-c", program, *map(str, arguments)],
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "", **own, **variables},
        cwd=ROOT / "docs",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def next_figures(process):
    """Ask a program for a line of numbers."""
    print(file=process.stdin, flush=True)
    line = process.stdout.readline()
    assert line, "the program failed"
    return list(map(float, line.split()))


def figures(python, program, *arguments, **variables):
    with started(python, program, *arguments, **variables) as process:
        return next_figures(process)


class Comparison(NamedTuple):
    """Medians over the rounds. The first figure of a round is its seconds."""

    before: np.ndarray
    now: np.ndarray
    ratio: float  # Of the two times within a round, which the machine's slow spells affect alike.


def in_turn(measure, other, rounds):
    """Measure with the other revision's Python and with ours. They take turns to go first."""
    results = {other: [], sys.executable: []}
    for number in range(rounds):
        for python in list(results)[:: -1 if number % 2 else 1]:
            results[python].append(measure(python))
    before, now = map(np.array, results.values())
    ratio = np.median(before[:, 0] / now[:, 0])
    return Comparison(np.median(before, axis=0), np.median(now, axis=0), ratio)
