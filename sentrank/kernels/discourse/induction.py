"""Cheap cues to a sentence's place in a discourse, and which sentences outrank it."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Floats, Ints, inline, kernel
from sentrank.kernels.arrays import STOP as STOP_WORD
from sentrank.kernels.arrays import Sentences, Words
from sentrank.kernels.characters import (
    APOSTROPHE,
    CLOSER,
    DIGIT,
    FIRM_STOP,
    LOWER,
    OPENER,
    QUOTE,
    STOP,
    decode,
    kind_at,
    kind_before,
    skip,
    skip_back,
)
from sentrank.kernels.discourse.units import NONE

# In the order in which the steps below write them. One more follows for each class of openers.
PLACE_CUES = (
    "earliness",
    "relative position",
    "in first paragraph",
    "begins paragraph",
    "ends paragraph",
    "is a paragraph",
    "earliness in paragraph",
    "begins long paragraph",
)
WORD_CUES = (
    "length",
    "shortness",
    "share of terms",
    "new terms",
    "introduces frequent terms",
    "frequent terms",
    "terms of previous sentence",
    "terms of first sentence",
)
FORM_CUES = ("no stop", "question", "colon", "opens with a mark", "with a digit", "in lower case")
CUES = PLACE_CUES + WORD_CUES + FORM_CUES
WORDS_AT, FORMS_AT, OPENERS_AT = len(PLACE_CUES), len(PLACE_CUES + WORD_CUES), len(CUES)

QUESTION_MARKS, COLONS = tuple(map(ord, "?？؟")), tuple(map(ord, ":："))
KEY_LETTERS = 8
REACH = 5  # In sentences. Longer edges add little agreement with true graphs.
LOGS = np.log(np.arange(1.0, 257.0))


class Model(NamedTuple):
    """Linear functions of the cues."""

    openers: Ints  # Opening words, as `opener_key` packs them.
    classes: Ints  # The class of each.
    weights: Floats  # Cue by cue, one for each function.
    functions: int


class Usage(NamedTuple):
    """How each term is used in the current document."""

    counts: Ints
    firsts: Ints  # The first sentence that has it, and the latest so far.
    latest: Ints


@kernel()
def weigh_cues(
    data: Bytes, kinds: Bytes, sentences: Sentences, words: Words, english: Bools, model: Model
) -> Floats:
    """Sentence by sentence, the value of each of the model's functions."""
    values = np.zeros(len(sentences.starts) * model.functions)
    cues = np.zeros(len(model.weights) // model.functions)
    size = words.vocabulary_size
    usage = Usage(np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(size, np.int64))
    for document in range(len(sentences.offsets) - 1):
        first, last = sentences.offsets[document], sentences.offsets[document + 1]
        terms = words.terms[words.offsets[first] : words.offsets[last]]
        for term in terms:
            usage.counts[term], usage.firsts[term] = 0, NONE
        for term in terms:
            usage.counts[term] += 1
        low = high = first  # The sentences of the current paragraph.
        for sentence in range(first, last):
            low = sentence if sentence == high else low
            while high < last and sentences.paragraphs[high] == sentences.paragraphs[low]:
                high += 1
            start, end = sentences.starts[sentence], sentences.ends[sentence]
            place_cues(cues, sentence - first, last - first, low - first, high - first)
            word_cues(cues[WORDS_AT:], words, usage, sentence, first)
            form_cues(cues[FORMS_AT:], data, kinds, start, end)
            own = values[sentence * model.functions : (sentence + 1) * model.functions]
            for cue in range(OPENERS_AT):
                add_weights(own, model, cue, cues[cue])
            key = opener_key(data, skip(data, kinds, start, end, APOSTROPHE, OPENER), end)
            for opener in range(len(model.openers) if english[document] else 0):
                if model.openers[opener] == key:
                    add_weights(own, model, OPENERS_AT + model.classes[opener], 1.0)
    return values


@inline
def add_weights(values: Floats, model: Model, cue: int, strength: float) -> None:
    for function in range(len(values)):
        values[function] += strength * model.weights[np.uint64(cue * len(values) + function)]


@inline
def capped_log(count: int) -> float:
    return LOGS[np.uint64(min(count, len(LOGS)) - 1)]


@inline
def place_cues(cues: Floats, sentence: int, sentences: int, low: int, high: int) -> None:
    cues[0] = 1 / np.sqrt(1 + sentence)
    cues[1] = sentence / sentences
    cues[2] = low == 0
    cues[3] = sentence == low
    cues[4] = sentence == high - 1
    cues[5] = high - low == 1
    cues[6] = 1 / (1 + sentence - low)
    cues[7] = (sentence == low) * capped_log(high - low)


@inline
def word_cues(cues: Floats, words: Words, usage: Usage, sentence: int, first: int) -> None:
    own = words.terms[words.offsets[sentence] : words.offsets[sentence + 1]]
    terms = new = carried = topical = 0
    introduced = frequent = 0.0
    for term in own:  # Without branches, which stop words would make hard to predict.
        counts = term != STOP_WORD
        is_new = usage.firsts[term] == NONE
        weight = counts * capped_log(usage.counts[term])
        usage.firsts[term] += is_new * (sentence - NONE)
        terms += counts
        new += counts & is_new
        carried += counts & (not is_new) & (usage.latest[term] == sentence - 1)
        topical += counts & (usage.firsts[term] == first)
        introduced += is_new * weight
        frequent += weight
        usage.latest[term] = sentence
    cues[0] = capped_log(1 + len(own))
    cues[1] = 1 / (1 + len(own))
    cues[2] = terms / (1 + len(own))
    cues[3] = new / (1 + terms)
    cues[4] = np.log(1 + introduced)
    cues[5] = frequent / (1 + terms)
    cues[6] = carried / (1 + terms)
    cues[7] = topical / (1 + terms)


@inline
def form_cues(cues: Floats, data: Bytes, kinds: Bytes, start: int, end: int) -> None:
    opening = kind_at(data, kinds, start, end)[0]
    end = skip_back(data, kinds, end, start, APOSTROPHE, CLOSER)
    ending, at = kind_before(data, kinds, end, start)
    mark = decode(data, at)[0] if at < end else 0
    cues[0] = ending != STOP and ending != FIRM_STOP
    cues[1] = mark in QUESTION_MARKS
    cues[2] = mark in COLONS
    cues[3] = QUOTE <= opening <= OPENER
    cues[4] = opening == DIGIT
    cues[5] = opening == LOWER


@inline
def opener_key(data: Bytes, start: int, end: int) -> int:
    """The first `KEY_LETTERS` ASCII letters, in lower case, as a big-endian number."""
    key = 0
    for at in range(start, min(end, start + KEY_LETTERS)):
        letter = data[at] | 0x20
        if not 0x61 <= letter <= 0x7A:
            break
        key = key << 8 | letter
    return key


@kernel()
def nearest_superiors(offsets: Ints, scores: Floats) -> tuple[Ints, Ints]:
    """The nearest sentence before and after each that scores higher, or `NONE`.

    Of two that tie, the earlier is the higher.
    """
    before, after = np.empty(len(scores), np.int64), np.empty(len(scores), np.int64)
    for document in range(len(offsets) - 1):
        rival = NONE
        for sentence in range(offsets[document], offsets[document + 1]):
            while rival != NONE and scores[rival] < scores[sentence]:
                after[rival] = sentence
                rival = before[rival]
            before[sentence], after[sentence] = rival, NONE
            rival = sentence
    return before, after


@kernel()
def edges_to_superiors(offsets: Ints, scores: Floats, wanted: Bools) -> tuple[Ints, Ints]:
    """In the wanted documents, pair each sentence with those within `REACH` that score higher."""
    room, count = REACH * len(scores) + 1, np.uint64(0)
    sources, targets = np.empty(room, np.int64), np.empty(room, np.int64)
    for document in range(len(wanted)):
        first, last = offsets[document], offsets[document + 1]
        for source in range(first, last if wanted[document] else first):
            for target in range(max(first, source - REACH), min(last, source + REACH + 1)):
                sources[count], targets[count] = source, target
                count += np.uint64(scores[np.uint64(target)] > scores[np.uint64(source)])
    return sources[:count], targets[:count]
