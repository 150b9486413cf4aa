import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentrank.buffers import decoded, encode, replaced

texts = st.text("aé中", max_size=3)


@given(st.lists(st.tuples(texts, st.none() | texts), max_size=6))
def test_some_strings_are_replaced_and_the_others_stay(pairs):
    numbers = [number for number, (_, new) in enumerate(pairs) if new is not None]
    others = encode(pairs[number][1] for number in numbers)
    found = replaced(encode(old for old, _ in pairs), np.array(numbers, np.int64), others)
    assert decoded(found) == [old if new is None else new for old, new in pairs]
