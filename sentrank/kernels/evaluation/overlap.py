"""The terms and the sentences that a summary shares with a reference."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Floats, Ids, Ints, Keys, inline, kernel, signed, step
from sentrank.jit.simd import same_bytes
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.characters import LINE_BREAK, SPACE, skip
from sentrank.kernels.evaluation.rouge import Pairs, line_span, text_span
from sentrank.kernels.scoring.frequency import clear_counts, count_terms

NO_WORDS = 0  # The key of a sentence that has none.
_ROUNDING = 1e-12
_MOST_STEPS = 1 << 34  # A reference's bytes times those of its document's longest sentence.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@kernel()
def term_overlaps(pairs: Pairs) -> tuple[Floats, Floats, Floats]:
    """The cosine of the term counts, and the precision and the recall of the distinct terms."""
    summaries, references, summary_of, reference_of, vocabulary_size = pairs
    size = len(summary_of)
    cosines, precisions, recalls = np.empty(size), np.empty(size), np.empty(size)
    counts = np.zeros(2 * vocabulary_size, np.uint32)
    for pair in range(size):
        summary = summaries.words[text_span(summaries, summary_of[pair])]
        reference = references.words[text_span(references, reference_of[pair])]
        cosines[pair], precisions[pair], recalls[pair] = compare(summary, reference, counts)
    return cosines, precisions, recalls


@step
def compare(left: Ids, right: Ids, counts: Ids) -> tuple[float, float, float]:
    """Cosine, precision and recall. `counts` is twice the vocabulary in zeros, and is left so."""
    left_counts, right_counts = counts[: len(counts) // 2], counts[len(counts) // 2 :]
    count_terms(left, left_counts)
    count_terms(right, right_counts)
    product = shared = 0
    for term in left:
        product += right_counts[term]
    left_squares = left_terms = 0
    for term in left:  # Clearing a count at once makes the term's later occurrences add nothing.
        left_squares += np.int64(left_counts[term]) * left_counts[term]
        left_terms += left_counts[term] > 0
        shared += (left_counts[term] > 0) & (right_counts[term] > 0)
        left_counts[term] = 0
    right_squares = right_terms = 0
    for term in right:
        right_squares += np.int64(right_counts[term]) * right_counts[term]
        right_terms += right_counts[term] > 0
        right_counts[term] = 0
    cosine = product / np.sqrt(max(float(left_squares) * right_squares, 1.0))
    return min(cosine, 1.0), shared / max(left_terms, 1), shared / max(right_terms, 1)


@kernel()
def matched_shares(
    pairs: Pairs, summary_keys: Ids, reference_keys: Ids, key_count: int, threshold: float
) -> Floats:
    """The share of each summary's sentences that match one of the reference.

    Lines are sentences. Two match if their keys are equal, or their cosine reaches a `threshold`
    that is below 1.
    """
    summaries, references, summary_of, reference_of, vocabulary_size = pairs
    shares = np.empty(len(summary_of))
    counts = np.zeros(2 * vocabulary_size, np.uint32)
    in_reference = np.zeros(key_count, np.uint32)
    for pair in range(len(shares)):
        summary, reference = summary_of[pair], reference_of[pair]
        first, last = references.offsets[reference], references.offsets[reference + 1]
        count_terms(reference_keys[first:last], in_reference)
        sentences = matched = 0
        for line in range(summaries.offsets[summary], summaries.offsets[summary + 1]):
            terms = summaries.words[line_span(summaries, line)]
            matches, other = in_reference[summary_keys[line]] > 0, first
            while threshold < 1 and not matches and other < last:
                cosine = compare(terms, references.words[line_span(references, other)], counts)[0]
                matches, other = cosine >= threshold * (1 - _ROUNDING), other + 1
            sentences += summary_keys[line] != NO_WORDS
            matched += matches
        shares[pair] = matched / max(sentences, 1)
        clear_counts(reference_keys[first:last], in_reference)
    return shares


class Quotable(NamedTuple):
    """A hash table of the sentences of a batch. A free slot has the digest 0."""

    digests: Keys
    sentences: Ints


@kernel()
def split_extracts(
    texts: Strings, split: Sentences, documents: Ints, data: Bytes, own: Sentences, kinds: Bytes
) -> tuple[Ints, Ints, Ints]:
    """Offsets, starts and ends of the sentences of texts that belong to `documents`.

    A text that consists of its document's `own` sentences, which lie in `data`, is divided into
    those. Any other stays as it was `split`.
    """
    offsets = np.zeros(len(texts.offsets), np.int64)
    starts, ends = np.empty(len(texts.data), np.int64), np.empty(len(texts.data), np.int64)
    slots = 2 * len(own.starts) + 1
    table = Quotable(np.zeros(slots, np.uint64), np.empty(slots, np.int64))
    longest = np.zeros(len(own.offsets), np.int64)
    for document in range(len(own.offsets) - 1):
        for sentence in range(own.offsets[document], own.offsets[document + 1]):
            digest = np.uint64(document) * _MIXER
            for byte in data[own.starts[sentence] : own.ends[sentence]]:
                digest = extended(digest, byte)
            slot = slot_of(table, digest)
            table.digests[slot], table.sentences[slot] = digest, sentence
            longest[document] = max(longest[document], own.ends[sentence] - own.starts[sentence])
    for text in range(len(documents)):
        document = documents[text]
        end, count = texts.offsets[text + 1], offsets[text]
        at = skip(texts.data, kinds, texts.offsets[text], end, SPACE, LINE_BREAK)
        while at < end and (end - at) * longest[document] < _MOST_STEPS:
            start = texts.data[at : min(end, at + longest[document])]
            length = longest_quote(start, document, table, data, own)
            if length == 0:
                break
            starts[count], ends[count] = at, at + length
            at, count = skip(texts.data, kinds, at + length, end, SPACE, LINE_BREAK), count + 1
        if at < end:
            count = offsets[text]
            for sentence in range(split.offsets[text], split.offsets[text + 1]):
                starts[count], ends[count] = split.starts[sentence], split.ends[sentence]
                count += 1
        offsets[text + 1] = count
    return offsets, starts[: offsets[-1]], ends[: offsets[-1]]


@inline
def longest_quote(text: Bytes, document: int, table: Quotable, data: Bytes, own: Sentences) -> int:
    """The length of the document's longest sentence that the text starts with."""
    longest, digest = 0, np.uint64(document) * _MIXER
    for length in range(1, len(text) + 1):
        digest = extended(digest, text[length - 1])
        slot = slot_of(table, digest)
        if table.digests[slot] == digest:
            start, end = own.starts[table.sentences[slot]], own.ends[table.sentences[slot]]
            if end - start == length and same_bytes(text, 0, data, start, length):
                longest = length
    return longest


@inline
def extended(digest: np.uint64, byte: int) -> np.uint64:
    return (digest ^ digest >> np.uint64(31) ^ np.uint64(byte)) * _MIXER | np.uint64(1)


@inline
def slot_of(table: Quotable, digest: np.uint64) -> int:
    """The slot that holds a digest, or the free one where it belongs."""
    slot = signed((digest >> np.uint64(32)) * np.uint64(len(table.digests)) >> np.uint64(32))
    while table.digests[slot] != 0 and table.digests[slot] != digest:
        slot = (slot + 1) % len(table.digests)
    return slot
