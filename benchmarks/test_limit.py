"""`luhn` on one thread, against a bare loop in C. It is skipped where there is no compiler."""

import ctypes
import shutil
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import sentrank
from benchmarks.corpora import text_bytes
from sentrank.buffers import strings_of
from sentrank.engine.text.languages import stop_words

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def bare_luhn(tmp_path_factory):
    compiler = shutil.which("cc") or pytest.skip("needs a C compiler")
    built, source = tmp_path_factory.mktemp("c") / "luhn.so", Path(__file__).with_name("luhn.c")
    subprocess.run(
        [compiler, "-O3", "-march=native", "-shared", "-fPIC", source, "-o", built], check=True
    )
    loop, stops = ctypes.CDLL(str(built)).luhn, " ".join(stop_words("en")).encode()
    loop.argtypes = [
        ctypes.c_void_p,
        ctypes.c_void_p,
        ctypes.c_int64,
        ctypes.c_char_p,
        ctypes.c_int64,
        ctypes.c_void_p,
    ]
    loop.restype = ctypes.c_int64

    def scores_of(texts):
        data, offsets = strings_of(texts)
        scores = np.empty(len(data) // 2 + len(texts))
        arrays = data.ctypes.data, offsets.ctypes.data
        return scores[: loop(*arrays, len(texts), stops, len(stops), scores.ctypes.data)]

    return scores_of


def test_the_loop_gives_our_scores_on_plain_text(bare_luhn):
    texts = ["Storms shut the port. The port waits for many more of the storms! Nobody minds."] * 2
    expected = sentrank.rank(texts, "luhn", stem=False)["luhn"].to_pylist()
    assert bare_luhn(pa.array(texts)).tolist() == expected != [0] * 6


def test_share_of_the_loop(bare_luhn, corpus, ratio_of, figure):
    texts, size = corpus["text"].cast(pa.string()).chunk(0), text_bytes(corpus) / 1e6
    own = partial(sentrank.rank, corpus, "luhn", threads=1)
    theirs, ours, share = ratio_of(partial(bare_luhn, texts), own, rounds=9)
    figure("limit", "luhn", own=size / ours, theirs=size / theirs)
    assert share >= 0.5
