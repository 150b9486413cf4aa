"""The ceiling of a benchmark."""

from typing import Annotated

import numpy as np

from sentrank.buffers import offsets_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.select.greedy import greedy_method
from sentrank.engine.select.preference import Greedy
from sentrank.engine.text.rouge_tokens import Passages, Tokenizer
from sentrank.jit.compiler import Bytes, Ints
from sentrank.kernels.arrays import Words
from sentrank.kernels.selection.oracle import oracle_turns
from sentrank.options import About


@greedy_method(reads=["references"])
def oracle(
    batch: Batch, *, stem: Annotated[bool, About("Compare Porter stems.")] = False
) -> Greedy:
    """Greedy: the sentence that most raises ROUGE-1 + ROUGE-2 against the references."""
    (data, bounds), rows = batch.references
    references = offsets_of(np.bincount(rows, minlength=batch.size))
    batch.note(
        "had no references, so oracle takes the first sentence",
        np.flatnonzero(np.diff(references) == 0),
    )
    tokenizer = Tokenizer(stem)

    def tokens(text: Bytes, starts: Ints, ends: Ints) -> tuple[Ints, np.ndarray]:
        return tokenizer(Passages(text, np.arange(len(starts) + 1), starts, ends))[1:]

    own, theirs = (
        tokens(batch.text.data, *batch.sentences[1:3]),
        tokens(data, bounds[:-1], bounds[1:]),
    )
    lines, words = np.append(own[0], theirs[0][1:] + own[0][-1]), np.append(own[1], theirs[1])
    singles = Words(lines, words, tokenizer.vocabulary_size)
    pairs = _pairs(singles)
    return lambda candidates: oracle_turns(candidates, references + len(own[0]) - 1, singles, pairs)


def _pairs(words: Words) -> Words:
    """A number for each pair of neighbours in a line."""
    keys = words.terms[:-1].astype(np.int64) * words.vocabulary_size + words.terms[1:]
    distinct, numbers = np.unique(keys[np.diff(owners(words.offsets)) == 0], return_inverse=True)
    offsets = offsets_of((np.diff(words.offsets) - 1).clip(0))
    return Words(offsets, numbers.astype(np.uint32), len(distinct))
