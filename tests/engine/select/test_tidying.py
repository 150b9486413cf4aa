import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from sentrank.buffers import decoded, encode
from sentrank.engine.select.tidying import by_patterns, lack_stops, tidied

PIECES = [
    *' \n\r\t\x0b\x0c\x85\xa0\xad\u1680\u2003\u2028\u202f\u205f\u3000-.?"”–,2²⁹é。',
    "word",
    "[1]",
]


@settings(max_examples=400)
@given(st.lists(st.lists(st.sampled_from([*PIECES, "long " * 12, "x" * 61])).map("".join)))
def test_the_quick_way_gives_what_the_patterns_do(texts):
    data, bounds = encode(texts)
    found, ends_line = tidied(data, bounds[:-1], bounds[1:])
    expected = by_patterns(pa.array(texts, pa.string()))
    assert decoded(found) == expected.to_pylist()
    assert np.array_equal(ends_line, lack_stops(expected))
