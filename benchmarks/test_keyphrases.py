"""Key phrases on one thread, against two libraries in Rust."""

from functools import partial

import pytest
import rapid_textrank
import yake_rust

import sentrank
from benchmarks.corpora import text_bytes

pytestmark = pytest.mark.filterwarnings("ignore")

PEERS = {
    "yake-rust": partial(yake_rust.Yake(language="en").get_n_best, n=10),
    "rapid-textrank": rapid_textrank.extract_keywords,
}


@pytest.mark.parametrize(
    ("method", "peer", "least"),
    [("blend", "yake-rust", 30), ("tfidf", "yake-rust", 30), ("textrank", "rapid-textrank", 1)],
)
def test_against_peer(method, peer, least, corpus_once, ratio_of, figure):
    texts = corpus_once["text"].to_pylist()[::29]
    few, many = len("".join(texts).encode()) / 1e6, text_bytes(corpus_once) / 1e6
    theirs, ours, ratio = ratio_of(
        lambda: [*map(PEERS[peer], texts)],
        lambda: sentrank.keyphrases(corpus_once, method, threads=1),
    )
    figure("phrase peers", f"`{method}`", own=many / ours, peer=peer, theirs=few / theirs)
    assert ratio * many / few >= least
