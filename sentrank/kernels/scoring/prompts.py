"""Headings and questions in a text, which speak for the sentences that follow them."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Floats, Ints, inline, kernel
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.characters import (
    COLON,
    DIGIT,
    DOT,
    EMOJI,
    EXCLAMATION_MARK,
    FIRM_STOP,
    LINE_BREAK,
    QUESTION_MARK,
    RIGHT_PARENTHESIS,
    STOP,
    decode,
    kind_before,
    skip,
    skip_back,
)

STATES, OPEN, ASKS = range(3)  # How a sentence ends: with a stop, with none, or as a question.
REACH = 24  # The most sentences of one answer.
_WIDE_QUESTION_MARK, _ARABIC_QUESTION_MARK, _WIDE_COLON = 0xFF1F, 0x061F, 0xFF1A
_Q, _CHINESE_Q = 0x51, 0x95EE


class Parts(NamedTuple):
    """For each sentence."""

    is_question: Bools
    is_heading: Bools
    paragraphs: Ints  # Or any numbers that change from one paragraph or block to the next.
    turns: Ints  # Numbers that change with the speaker, and 0 outside turns.


@kernel()
def endings_of(data: Bytes, kinds: Bytes, spans: Sentences) -> Bytes:
    """A question in quotation marks asks nothing. What is labelled "Q:" or "Q3." always does."""
    found = np.zeros(len(spans.starts), np.uint8)
    for sentence in range(len(found)):
        start = spans.starts[sentence]
        end = skip_back(data, kinds, spans.ends[sentence], start, EMOJI, LINE_BREAK)
        if start == end:
            continue
        kind, last = kind_before(data, kinds, end, start)
        if decode(data, last)[0] == EXCLAMATION_MARK and last > start:
            last = kind_before(data, kinds, last, start)[1]
        if is_question_mark(decode(data, last)[0]) or is_labelled(data, kinds, start, end):
            found[sentence] = ASKS
        elif not STOP <= kind <= FIRM_STOP:
            found[sentence] = OPEN
    return found


@kernel()
def prompts_of(offsets: Ints, parts: Parts) -> Ints:
    """For each sentence, the first of the questions that it answers or the heading it follows.

    An answer is the next speaker's turn, or else the rest of the question's paragraph, or else the
    paragraphs up to the next question or heading. Other sentences have -1.
    """
    is_question, is_heading, paragraphs, turns = parts
    found = np.full(len(turns), -1, np.int64)
    for document in range(len(offsets) - 1):
        last, prompt, latest, given = offsets[document + 1], -1, -1, 0
        for sentence in range(offsets[document], last):
            is_replied_to = prompt >= 0 and turns[prompt] != 0 and turns[last - 1] != turns[prompt]
            is_beside = prompt >= 0 and paragraphs[sentence] == paragraphs[latest]
            if is_question[sentence] or is_heading[sentence]:
                is_reply = is_replied_to and turns[sentence] == turns[prompt] + 1
                goes_on = (
                    is_reply and sentence + 1 < last and turns[sentence + 1] == turns[sentence]
                )
                if goes_on:  # The one who answers may ask back first.
                    continue
                prompt = prompt if is_beside and not given else sentence
                latest, given = sentence, 0
            elif prompt >= 0 and not (is_replied_to and turns[sentence] == turns[prompt]):
                is_over = given and not is_beside and paragraphs[latest + 1] == paragraphs[latest]
                if is_replied_to:
                    is_over = turns[sentence] > turns[prompt] + 1
                if is_over or given == REACH:
                    prompt = -1
                found[sentence] = prompt
                given += 1
    return found


@kernel()
def with_ancestors(values: Floats, levels: Ints, documents: Ints) -> Floats:
    """Each heading's value, plus those of the headings that it stands under."""
    sums, above, depth = values.copy(), np.empty(len(values), np.int64), 0
    for heading in range(len(values)):
        while depth and (
            levels[above[depth - 1]] >= levels[heading]
            or documents[above[depth - 1]] != documents[heading]
        ):
            depth -= 1
        if depth:
            sums[heading] += sums[above[depth - 1]]
        above[depth] = heading
        depth += 1
    return sums


@inline
def is_question_mark(code: int) -> bool:
    return code in (QUESTION_MARK, _WIDE_QUESTION_MARK, _ARABIC_QUESTION_MARK)


@inline
def is_labelled(data: Bytes, kinds: Bytes, start: int, end: int) -> bool:
    letter, after = decode(data, start)
    at = skip(data, kinds, after, end, DIGIT, DIGIT)
    if at == end or letter not in (_Q, _CHINESE_Q):
        return False
    mark = decode(data, at)[0]
    is_quarter = at == after + 1 and mark == COLON  # As in "Q3: Sales rose."
    return mark in (COLON, _WIDE_COLON, DOT, RIGHT_PARENTHESIS) and not is_quarter
