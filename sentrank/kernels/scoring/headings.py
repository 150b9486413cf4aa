"""Finding the headings of a text that does not mark them."""

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, kernel
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.characters import UNSPACED, UPPER, kind_at
from sentrank.kernels.offsets import count_code_points
from sentrank.kernels.scoring.forms import IS_HEADING, form_of

LONGEST = 100  # Characters.


@kernel()
def find_headings(data: Bytes, kinds: Bytes, spans: Sentences) -> Bools:
    """A heading is a short paragraph with no stop, which opens with a capital or a number."""
    offsets, starts, ends, paragraphs = spans
    found = np.zeros(len(starts), np.bool_)
    for document in range(len(offsets) - 1):
        first, last = offsets[document], offsets[document + 1]
        for sentence in range(first, last - 1):
            start, end, paragraph = starts[sentence], ends[sentence], paragraphs[sentence]
            opens = sentence == first or paragraphs[sentence - 1] != paragraph
            if not opens or paragraphs[sentence + 1] == paragraph:
                continue
            found[sentence] = (
                UPPER <= kind_at(data, kinds, start, end)[0] <= UNSPACED
                and count_code_points(data, start, end) <= LONGEST
                and form_of(data, kinds, spans, sentence, last, 0) >= IS_HEADING
            )
    return found
