"""Bytes a second, Arrow table in to Arrow table out, against what users run today."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import blingfire
import numpy as np
import pysbd
import pytest
import sentencex

import sentrank
from benchmarks import boundaries, peers
from benchmarks.corpora import text_bytes

pytestmark = pytest.mark.filterwarnings("ignore")

# For each method: its peer, every how many documents the peer is given, and the least ratio.
PEERS = {
    "luhn": (partial(peers.sumy, "luhn"), 29, 600),
    "textrank": (partial(peers.sumy, "textrank"), 29, 350),
    "lexrank": (partial(peers.sumy, "lexrank"), 29, 500),
    "lsa": (partial(peers.sumy, "lsa"), 29, 100),
    "edmundson": (partial(peers.sumy, "edmundson"), 29, 100),
    "tfidf": (peers.count_vectorizer_tfidf, 1, 30),
}


def speed(measure, corpus, method, threads=2):
    seconds = measure(lambda: sentrank.rank(corpus, method, threads=threads))
    return text_bytes(corpus) / seconds / 1e6


@pytest.mark.parametrize("method", PEERS)
def test_against_peer(method, corpus, corpus_once, ratio_of, figure):
    (peer, stride, least), cues = PEERS[method], peers.CUES if method == "edmundson" else {}
    texts, own = (
        corpus_once["text"].to_pylist()[::stride],
        partial(sentrank.rank, corpus, method, **cues),
    )
    few, many = len("".join(texts).encode()) / 1e6, text_bytes(corpus) / 1e6
    theirs, ours, ratio = ratio_of(partial(peer, texts), partial(own, threads=2), rounds=3)
    name = "scikit-learn" if method == "tfidf" else "sumy"
    figure("peers", f"`{method}`", own=many / ours, peer=name, theirs=few / theirs)
    assert ratio * many / few >= least


def test_two_threads_against_one(corpus, seconds_of, report):
    """Beside hashing, which shares nothing, to show what the machine's second core gives."""
    block = bytes(100_000_000)
    rounds = []
    with ThreadPoolExecutor(2) as pool:
        for _ in range(5):
            once = partial(seconds_of, rounds=1)
            rounds.append(
                [
                    *(speed(once, corpus, "luhn", threads) for threads in (1, 2)),
                    1 / once(lambda: list(map(hashlib.sha512, [block] * 2))),
                    1 / once(lambda: list(pool.map(hashlib.sha512, [block] * 2))),
                ]
            )
    one, two, alone, together = np.median(rounds, axis=0)
    report(f"{two / one:.2f}x; hashing gains {together / alone:.2f}x")
    assert two / one >= 1.7


def test_blend_against_textrank(corpus, timed, seconds_of, report):
    blend, textrank = speed(timed, corpus, "blend"), speed(seconds_of, corpus, "textrank")
    report(f"{blend:.0f} MB/s, {blend / textrank:.2f}x textrank's {textrank:.0f}")
    assert blend / textrank >= 0.5


def test_sentence_boundaries(gum, figure):
    splitters = {
        "blingfire": lambda text: blingfire.text_to_sentences(text).split("\n"),
        "sentencex": partial(sentencex.segment, "en"),
        "pysbd": pysbd.Segmenter(language="en").segment,
    }
    documents = boundaries.written_gum(gum)
    ours = boundaries.boundary_f1(documents, boundaries.sentrank_ends)
    figure("boundaries", "sentrank", f1=ours)
    for name, split in splitters.items():
        f1 = boundaries.boundary_f1(documents, partial(boundaries.ends_by_paragraph, split))
        figure("boundaries", name, f1=f1)
    assert ours >= 0.98
