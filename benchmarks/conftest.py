"""Each benchmark reports a ratio to a peer that was timed in the same run."""

import json
import statistics
from pathlib import Path
from time import perf_counter as clock

import pyarrow as pa
import pytest

from benchmarks import corpora, revisions

REPEATS = 5
ROUNDS = 7
FIGURES = Path(__file__).parents[1] / ".benchmarks" / "figures.json"
FINDINGS = pytest.StashKey[list[str]]()


def pytest_addoption(parser):
    parser.addoption("--corpus", type=Path, help="any input of sentrank; default: Zipf text")
    parser.addoption("--gum", type=Path, help="a folder with GUM's documents.jsonl and rs4/")
    parser.addoption(
        "--questions", type=Path, help="passages by `group`, with `query` and `answers`"
    )
    parser.addoption("--against", default=revisions.LAST_RELEASE, help="a git revision")


def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.section("findings")
    for line in config.stash.get(FINDINGS, []):
        terminalreporter.line(line)


@pytest.fixture(scope="session")
def corpus_once(pytestconfig):
    """A table of ids and texts."""
    return corpora.load(pytestconfig.getoption("corpus"))


@pytest.fixture(scope="session")
def corpus(corpus_once):
    """The same, five times over, in memory of its own."""
    return pa.concat_tables([corpus_once] * REPEATS).combine_chunks()


@pytest.fixture(scope="session")
def gum(pytestconfig):
    return pytestconfig.getoption("gum") or pytest.skip("needs --gum")


@pytest.fixture
def report(request):
    """Print a line under "findings" at the end of the run."""
    findings = request.config.stash.setdefault(FINDINGS, [])
    return lambda line: findings.append(f"{request.node.name}: {line}")


@pytest.fixture
def figure(report):
    """Keep a row of a table for scripts/write_figures.py. Rows of earlier runs stay."""

    def keep(table, row, **values):
        tables = json.loads(FIGURES.read_text()) if FIGURES.exists() else {}
        tables.setdefault(table, {})[row] = values
        FIGURES.parent.mkdir(exist_ok=True)
        FIGURES.write_text(json.dumps(tables, indent=1))
        shown = (f"{k} {v:.3g}" if isinstance(v, float) else f"{k} {v}" for k, v in values.items())
        report(f"{row}: {', '.join(shown)}")

    return keep


@pytest.fixture
def seconds_of():
    """The median of the seconds that a function takes in some rounds, after one to warm up."""

    def measure(function, rounds=3):
        times = []
        for _ in range(rounds + 1):
            start = clock()
            function()
            times.append(clock() - start)
        return statistics.median(times[1:])

    return measure


@pytest.fixture
def ratio_of():
    """The median seconds of two functions that run in turn, and the median of their ratios."""

    def measure(peer, own, rounds=5):
        times = []
        for _ in range(rounds + 1):
            start, _, middle, _, end = clock(), peer(), clock(), own(), clock()
            times.append((middle - start, end - middle, (middle - start) / (end - middle)))
        return map(statistics.median, zip(*times[1:], strict=True))

    return measure


@pytest.fixture
def timed(benchmark):
    """Like `seconds_of`, for the one function that a test records with pytest-benchmark."""

    def measure(function, rounds=ROUNDS):
        benchmark.pedantic(function, rounds=rounds, warmup_rounds=1)
        return benchmark.stats.stats.median

    return measure
