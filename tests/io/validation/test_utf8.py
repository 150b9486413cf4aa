"""The compiled check of UTF-8 agrees with Python's decoder."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentrank.buffers import offsets_of
from sentrank.kernels.arrays import Strings
from sentrank.kernels.formats.utf8 import are_utf8

SOUND = [chr(point).encode() for point in (0x7F, 0x80, 0x7FF, 0x800, 0xD7FF, 0xE000, 0x10FFFF)]
OVERLONG = [b"\xc0\x80", b"\xc1\xbf", b"\xe0\x9f\xbf", b"\xf0\x8f\xbf\xbf"]
NO_CHARACTERS = [b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xf5\x80\x80\x80", b"\xff"]
CUT = [b"\x80", b"\xc3", b"\xe4\xb8", b"\xf0\x9f\xa6", b"\xc3\xa9\xa9"]


def check(*texts):
    offsets = offsets_of(np.array([len(text) for text in texts], np.int64))
    found = are_utf8(Strings(np.frombuffer(b"".join(texts), np.uint8), offsets))
    assert found == all(text.decode(errors="ignore").encode() == text for text in texts), texts


@pytest.mark.parametrize("piece", SOUND + OVERLONG + NO_CHARACTERS + CUT)
def test_a_sequence_is_judged_alike_wherever_a_block_ends(piece):
    for before in (0, *range(59, 66), *range(124, 130)):
        for after in (0, 1, 70):
            check(b"a" * before + piece + b"b" * after)


@given(st.text("aé中🦊", max_size=90), st.lists(st.integers(0, 300), max_size=4))
def test_no_character_may_span_two_strings(text, cuts):
    bounds, data = [0, *sorted(cuts), None], text.encode()
    check(*(data[start:end] for start, end in pairwise(bounds)))
