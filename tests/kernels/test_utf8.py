"""The kernel that checks UTF-8, against Python's decoder."""

from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrank
from sentrank.kernels.formats.utf8 import are_utf8

# The first and the last of each range of bytes that the encoding tells apart.
EDGES = bytes.fromhex("00 7f 80 8f 90 9f a0 bf c0 c1 c2 df e0 e1 ec ed ee ef f0 f1 f3 f4 f5 ff")


def decodes(data):
    return data.decode(errors="ignore").encode() == data


def kernel_accepts(strings, before=b"", after=b""):
    offsets = np.cumsum([len(before), *map(len, strings)]).astype(np.int32)
    return are_utf8(np.frombuffer(b"".join([before, *strings, after]), np.uint8), offsets)


@pytest.mark.parametrize("start", [0, 60, 61, 62, 63, 64])
def test_every_kind_of_sequence_on_each_side_of_a_block_s_end(start):
    for size in range(1, 5):
        for sequence in product(EDGES, *[EDGES[1:8] + b"\xc2\xf0"] * (size - 1)):
            data = b"a" * start + bytes(sequence)
            assert kernel_accepts([data]) == decodes(data), sequence


def test_every_code_point_is_accepted():
    text = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x110000)]))
    assert kernel_accepts([text.encode()])


@given(st.text("aé中😀", max_size=90), st.lists(st.integers(0, 200), max_size=4))
def test_no_string_may_begin_or_end_inside_a_character(text, cuts):
    data = ("a" * 70 + text).encode()
    bounds = sorted([0, len(data), *(min(60 + cut, len(data)) for cut in cuts)])
    strings = list(map(data.__getitem__, map(slice, bounds, bounds[1:])))
    assert kernel_accepts(strings) == all(map(decodes, strings))


def test_bytes_beside_a_slice_neither_spoil_nor_complete_it():
    assert kernel_accepts(["é".encode(), b""], before=b"\xff\xc3", after=b"\xa9")
    assert not kernel_accepts([b"a\xc3"], after=b"\xa9")
    assert not kernel_accepts([b"\xa9a"], before=b"\xc3")


def test_a_large_column_names_its_bad_row_and_passes_over_a_null_s_bytes():
    texts = pa.array([b"The tide turned. " * 40_000, b"Caf\xe9."]).view(pa.string())
    with pytest.raises(sentrank.InputError, match="document 1: text is not valid UTF-8"):
        sentrank.summarize(pa.table({"text": texts}))
    hidden = pa.Array.from_buffers(pa.string(), 2, [pa.py_buffer(b"\1"), *texts.buffers()[1:]])
    assert sentrank.summarize(pa.table({"text": hidden}))["summary"][1].as_py() == ""
