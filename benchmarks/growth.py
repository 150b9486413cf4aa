"""What a piece of work costs at one size and at ten times that, each in a process of its own."""

import subprocess
import sys
from typing import NamedTuple

import numpy as np

MOST_GROWTH = 20  # Quadratic work would take 100 times as long.
MOST_SECONDS = 120
_NOISE_SECONDS, _NOISE_MEBIBYTES = 0.02, 10

# The program defines `work(size)`, which gives the function to measure. A tiny size loads the code.
_MEASURE = """
def cost(size):
    function, start = work(size), time.perf_counter()
    function()
    status = pathlib.Path("/proc/self/status").read_text()  # getrusage has the parent's peak too.
    return time.perf_counter() - start, int(re.search("VmHWM:(.*)kB", status)[1]) / 1024
_, base = cost(int(sys.argv[1]))
seconds, peak = cost(int(sys.argv[2]))
print(seconds, peak - base)
"""
_START = "import pathlib, re, sys, time, warnings, sentrank\nwarnings.simplefilter('ignore')\n"


class Cost(NamedTuple):
    seconds: float
    mebibytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s and {self.mebibytes:,.0f} MiB"


def cost_of(program, size, tiny=3):
    """The medians of three runs."""
    command = [sys.executable, "-c", _START + program + _MEASURE, str(tiny), str(size)]
    runs = [subprocess.check_output(command, timeout=MOST_SECONDS).split() for _ in range(3)]
    return Cost(*np.median(np.array(runs, float), axis=0))


def assert_linear(program, size, most_mebibytes, report, tiny=3):
    small, large = (cost_of(program, each, tiny) for each in (size, 10 * size))
    report(f"{size:,} in {small}; {10 * size:,} in {large}")
    assert large.seconds <= MOST_GROWTH * max(small.seconds, _NOISE_SECONDS)
    assert large.mebibytes <= MOST_GROWTH * max(small.mebibytes, _NOISE_MEBIBYTES)
    assert large.mebibytes <= most_mebibytes
