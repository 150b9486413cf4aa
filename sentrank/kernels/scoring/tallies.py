"""How the terms of a document recur, and the sums of that for each sentence."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Floats, Ids, inline, kernel, signed, step
from sentrank.jit.simd import all_bits_if, prefetch
from sentrank.kernels.arrays import Strings, Words
from sentrank.kernels.offsets import count_code_points

# A term's tally: the letters of all its occurrences, the sentences that hold it, and the first and
# the last that do.
VOLUME, SPREAD, EARLIEST, LATEST, TALLY = range(5)
NO_SENTENCE = 2**32 - 1
LONGEST_TERM = 14  # Letters that count. Anything longer is an address or a code, not a rare word.


class Tallies(NamedTuple):
    letters: Bytes  # For each term.
    terms: Ids  # `TALLY` numbers for each term. Only those of the current document are valid.
    firsts: Bytes  # For each occurrence: its letters, or 0 if its sentence had the term already.
    echoes: Ids  # For each sentence and one more: the letters of terms that the one before has too.
    cues: Floats  # For each sentence: the sum of the weights of its terms.


@kernel(usual=0.2)
def count_letters(terms: Strings) -> Bytes:
    """A term's length stands in for its idf: in every language, rare words are the longer ones."""
    data, offsets = terms
    letters = np.empty(len(offsets) - 1, np.uint8)
    for term in range(len(letters)):
        letters[term] = min(count_code_points(data, offsets[term], offsets[term + 1]), LONGEST_TERM)
    return letters


@step
def tally(words: Words, first: int, last: int, weights: Floats, tallies: Tallies) -> None:
    """Count the terms of the sentences of one document."""
    counts = tallies.terms
    for occurrence in range(words.offsets[first], words.offsets[last]):
        at = TALLY * words.terms[occurrence]
        prefetch(weights, words.terms[occurrence])
        counts[at + VOLUME] = counts[at + SPREAD] = 0
        counts[at + EARLIEST] = counts[at + LATEST] = NO_SENTENCE
    for sentence in range(first, last):
        echo, cues = 0, 0.0
        for occurrence in range(words.offsets[sentence], words.offsets[sentence + 1]):
            term = words.terms[occurrence]
            at, letters = TALLY * term, signed(tallies.letters[term])
            latest, earliest = signed(counts[at + LATEST]), signed(counts[at + EARLIEST])
            is_first = all_bits_if(latest != sentence)
            counts[at + VOLUME] += letters
            counts[at + SPREAD] -= is_first
            counts[at + EARLIEST], counts[at + LATEST] = min(earliest, sentence), sentence
            tallies.firsts[occurrence] = letters & is_first
            echo += letters & all_bits_if(latest == sentence - 1)
            cues += weights[term]
        tallies.echoes[sentence], tallies.cues[sentence] = echo, cues
    tallies.echoes[last] = 0


@inline
def sums_of(
    words: Words, tallies: Tallies, earliness: Floats, sentence: int
) -> tuple[int, int, int, float, int]:
    """The sums behind frequency, centrality, reach, opening and novelty.

    For all but the first, a term counts once a sentence, and only if another has it too.
    """
    counts, opening = tallies.terms, 0.0
    frequency = shared = reach = novelty = 0
    for occurrence in range(words.offsets[sentence], words.offsets[sentence + 1]):
        at, letters = TALLY * words.terms[occurrence], signed(tallies.firsts[occurrence])
        earliest = signed(counts[at + EARLIEST])
        span = letters * (counts[at + LATEST] - earliest)
        is_shared = all_bits_if(span != 0)
        frequency, reach = frequency + counts[at + VOLUME], reach + span
        shared += counts[at + SPREAD] - 1 & is_shared
        opening += (letters & is_shared) * earliness[earliest]
        novelty += span & all_bits_if(earliest == sentence)
    return frequency, shared, reach, opening, novelty
