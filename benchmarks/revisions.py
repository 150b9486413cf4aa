"""Another revision of sentrank in an environment of its own, and timing both in turn."""

import os
import subprocess
import sys
import tarfile
import venv
from importlib.metadata import version
from io import BytesIO
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
FIRST_RELEASE = "68410b1"
# Both revisions get the same versions of these, so that only sentrank differs.
LIBRARIES = ("numba", "numpy", "pyarrow", "PyStemmer")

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
        subprocess.run([python, "-m", "pip", "install", "-q", folder / "source", *pins], check=True)
        (folder / "installed").touch()
    return python


def figures(python, program, *arguments, **variables):
    """The numbers that a program prints. It runs where `import sentrank` finds no source tree."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **variables}
    command = [python, "-c", program, *map(str, arguments)]
    done = subprocess.run(command, env=environment, cwd=ROOT / "docs", capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return list(map(float, done.stdout.split()))


def in_turn(measure, other, rounds):
    """The medians of the other revision's figures, and of ours. Each goes first every other round."""
    results = {other: [], sys.executable: []}
    for number in range(rounds):
        for python in list(results)[:: -1 if number % 2 else 1]:
            results[python].append(measure(python))
    return [np.median(each, axis=0) for each in results.values()]
