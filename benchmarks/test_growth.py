"""How time and memory grow: with the corpus, with a document, and with all else in the input."""

import pytest

import sentrank
from benchmarks.corpora import repeated, table_of, text_bytes, zipf_texts
from benchmarks.growth import assert_linear

pytestmark = pytest.mark.filterwarnings("ignore")

ODD_TEXT = {
    "one word": "a",
    "full stops": ".",
    "tiny sentences": "Go. ",
    "line breaks": "a\n",
    "quotes": '. " ',
    "brackets": "(A.) ",
    "wide stops": "中。",
    "one sentence": "word after word ",
}

MOST_FOR_ODD_TEXT = 1782  # MiB for 60 MB.
MOST_FOR_A_DIMENSION = 600

# For each: the function, its arguments for a size n, and the smaller size. Where a product of two
# dimensions would be quadratic, both grow.
_WORDS = "[f'word{i}' for i in range(n)]"
_SENTENCES = "[f'The port of word{i} is shut.' for i in range(n)]"
_TEXT = f"' '.join({_SENTENCES})"
_RATINGS = "[(i * r) % 5 for i in range({})]".format
DIMENSIONS = {
    "query words and documents": (
        "summarize",
        f"documents=['Go.'] * (13 * n), query=' '.join({_WORDS})",
        3_000,
    ),
    "words of a document's query": (
        "summarize",
        f"documents=[dict(text={_TEXT}, query=' '.join({_WORDS}))]",
        16_000,
    ),
    "highlights and sentences": (
        "summarize",
        f"documents=[dict(text={_TEXT}, highlights={_WORDS})]",
        16_000,
    ),
    "highlights that are not in the text": (
        "summarize",
        f"documents=[dict(text={_TEXT}, highlights=[w + 'x' for w in {_WORDS}])], "
        "method='annotation'",
        16_000,
    ),
    "common highlights and documents": (
        "summarize",
        f"documents={_SENTENCES}, highlights={_WORDS}",
        8_000,
    ),
    "readers": (
        "summarize",
        f"documents=[dict(text={_TEXT}, highlights=[dict(text=w, reader=w) for w in {_WORDS}])], "
        "reader='word1'",
        8_000,
    ),
    "given sentences": (
        "summarize",
        f"documents=[dict(text={_TEXT}, sentences={_SENTENCES})]",
        16_000,
    ),
    "references and sentences": (
        "evaluate",
        f"documents=[dict(text={_TEXT}, references={_SENTENCES})], methods='lead'",
        4_000,
    ),
    "words of a reference": (
        "evaluate",
        f"documents=[dict(text={_TEXT}, references={_TEXT})], methods='lead'",
        8_000,
    ),
    "raters": (
        "evaluate",
        f"documents=[dict(text='Go on. ' * 20, ratings=[{_RATINGS(20)} for r in range(n)])], "
        "methods='lead'",
        2_000,
    ),
    "rated sentences": (
        "evaluate",
        f"documents=[dict(text={_TEXT}, ratings=[{_RATINGS('n')} for r in range(1, 4)])], "
        "methods='luhn,lead'",
        16_000,
    ),
}


def stream(table, method):
    for _ in sentrank.rank_batches(table, method, threads=2):
        pass


def test_corpus_size(corpus_once, seconds_of, report):
    speeds = []
    for wanted in (1e7, 1e8, 1e9):
        table = repeated(corpus_once, wanted)
        speeds.append(text_bytes(table) / 1e6 / seconds_of(lambda t=table: stream(t, "luhn"), 2))
        report(f"{wanted / 1e6:,.0f} MB at {speeds[-1]:.0f} MB/s")
    assert speeds[-1] >= 0.8 * max(speeds)


@pytest.mark.parametrize("method", ["luhn", "blend", "textrank"])
def test_document_length(method, seconds_of, report):
    speeds = {}
    for sentences in (2, 20, 200, 2_000, 20_000):
        table = table_of(zipf_texts(2e6 if sentences > 2_000 else 2e7, sentences))
        speeds[sentences] = (
            text_bytes(table) / 1e6 / seconds_of(lambda t=table: stream(t, method), 1)
        )
    report(
        "MB/s by sentences a document: " + ", ".join(f"{n:,}: {s:.3g}" for n, s in speeds.items())
    )
    assert speeds[2] >= 0.25 * speeds[20]


@pytest.mark.parametrize("kind", ODD_TEXT)
def test_odd_document_at_ten_times_the_size(kind, report):
    unit = ODD_TEXT[kind]
    text = f"{unit!r} * (n // {len(unit.encode())})"
    program = f"work = lambda n: (lambda text={text}: sentrank.summarize(text))"
    assert_linear(program, 6_000_000, MOST_FOR_ODD_TEXT, report, tiny=100_000)


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_dimension_at_ten_times_the_size(dimension, report):
    function, arguments, size = DIMENSIONS[dimension]
    program = f"work = lambda n: (lambda given=dict({arguments}): sentrank.{function}(**given))"
    assert_linear(program, size, MOST_FOR_A_DIMENSION, report)
