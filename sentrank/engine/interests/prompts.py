"""What stands above a sentence and says what it is about: a heading, a question or a header."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import changes, decoded, lengths_of, offsets_of, owners, places, ranges
from sentrank.engine.annotate.sections import sections
from sentrank.engine.annotate.tables import is_label
from sentrank.engine.batch import Batch
from sentrank.engine.interests import queries
from sentrank.engine.interests.answer_kinds import sentence_offers
from sentrank.engine.reductions import any_within
from sentrank.engine.text.unicode import character_kinds
from sentrank.jit.compiler import Bools, Floats, Ints
from sentrank.kernels.arrays import CODE, ROW, TURN, Words
from sentrank.kernels.scoring import prompts as kernels
from sentrank.kernels.scoring.queries import match_queries

# No corpus of ours can teach these. They are in logs of odds.
ECHO = 8.0  # For the answer to a question or heading that is the query, word for word.
_FADING = 1.5  # Each later sentence of an answer loses this times the log of its place.
_BELOW_ANSWER = 4.0
_SAME = 0.9  # With such an echo, a line without a stop is the query, and so a question.
_MOST_HEADER_TERMS = 64


class Prompts(NamedTuple):
    """For each sentence."""

    above: Ints  # The question that it answers or the heading that it follows closely, or -1.
    is_prompt: Bools  # Whether it only leads to other sentences.


def prompts(batch: Batch) -> Prompts:
    spans, kinds = batch.members.sentences, batch.sentence_kinds
    endings = kernels.endings_of(batch.text.data, character_kinds(), spans)
    is_query = (endings == kernels.OPEN) & (batch.shared(sentence_offers).echoes >= _SAME)
    is_question, is_heading = (
        (endings == kernels.ASKS) | is_query,
        batch.shared(sections).is_heading | is_label(batch),
    )
    if not (np.count_nonzero(is_question | is_heading) or len(kinds)):
        return Prompts(np.full(len(endings), -1), is_question)
    opens, turns = changes(spans.paragraphs), np.zeros(len(endings), np.int64)
    if len(kinds):
        is_question &= (kinds != ROW) & (kinds != CODE)
        opens |= changes(batch.sentence_blocks)
        turns = _turns(batch) * (kinds == TURN)
    parts = kernels.Parts(is_question, is_heading, opens.cumsum(), turns)
    above = kernels.prompts_of(spans.offsets, parts)
    has_answers = any_within(spans.offsets, above >= 0).repeat(lengths_of(spans.offsets))
    is_prompt = (is_question | is_heading) & has_answers
    is_prompt[(own := batch.shared(headers))[own >= 0]] = True
    return Prompts(above, is_prompt)


def passed_on(batch: Batch, scores: Floats) -> Floats:
    """The scores once each question and heading has given its own to what follows it."""
    above, is_prompt = batch.shared(prompts)
    if not np.count_nonzero(is_prompt):
        return scores
    worth = scores + ECHO * batch.shared(sentence_offers).echoes ** 4
    answers = (above >= 0).nonzero()[0]
    opens = changes(above[answers])
    # Several questions in a row share one answer, and the best of them counts.
    edges = answers[opens].repeat(2)
    edges[::2] = above[edges[::2]]
    best = np.maximum.reduceat(np.where(is_prompt, worth, -np.inf), edges)[::2]
    bounds = np.concatenate([opens.nonzero()[0], [len(answers)]])
    given = best[owners(bounds)] - _FADING * np.log1p(places(bounds))
    scores = scores - _BELOW_ANSWER * is_prompt
    scores[answers] = np.logaddexp(scores[answers], given)
    return scores


def heading_shares(batch: Batch) -> Floats:
    """For each sentence, how much of the headings above it the query has. It may be empty."""
    found, terms = batch.shared(sections), batch.terms
    if not len(found.firsts):
        return np.empty(0)
    offsets, lengths = found.firsts.searchsorted(batch.sentences.offsets), lengths_of(terms.offsets)
    own = _joined(terms, terms.offsets[found.firsts], lengths := lengths[found.firsts])
    hits = match_queries(offsets, own, batch.shared(queries.wording).queries, 0.0, 0.0).hits
    documents = owners(batch.members.sentences.offsets)[found.firsts]
    shares = kernels.with_ancestors(hits / np.maximum(lengths, 1), found.levels, documents)
    shares = np.concatenate([np.minimum(np.maximum(shares, 0), 1), [0]])
    return shares[np.where(found.is_heading, -1, found.numbers)]


def headers(batch: Batch) -> Ints:
    """For each sentence in a row of a table, the first sentence of the table's header, or -1."""
    offsets, kinds = batch.members.sentences.offsets, batch.sentence_kinds
    if not np.count_nonzero(is_row := kinds == ROW):
        return np.full(offsets[-1], -1)
    blocks = batch.sentence_blocks
    is_header = is_row & (batch.blocks.levels[blocks] == 1)
    opens = (is_header & changes(blocks)) | ~is_row | (places(offsets) == 0)
    firsts = np.maximum.accumulate(np.arange(len(kinds)) * opens)
    return np.where(is_header[firsts] & ~is_header, firsts, -1)


def terms_with_headers(batch: Batch) -> Words:
    """The terms of each sentence. A row of a table also has those of its header."""
    terms = batch.terms
    if not (len(batch.sentence_kinds) and ((above := batch.shared(headers)) >= 0).any()):
        return terms
    lengths = lengths_of(terms.offsets)
    added = np.minimum(lengths[above], _MOST_HEADER_TERMS) * (above >= 0)
    starts = np.column_stack([terms.offsets[above], terms.offsets[:-1]]).ravel()
    both = _joined(terms, starts, np.column_stack([added, lengths]).ravel())
    return both._replace(offsets=both.offsets[::2].copy())


def _joined(words: Words, starts: Ints, lengths: Ints) -> Words:
    offsets = offsets_of(lengths)
    return Words(offsets, words.terms[ranges(starts, offsets)], words[2])


def _turns(batch: Batch) -> Ints:
    """For each sentence a number from 1, which rises by one where the speaker changes."""
    names = np.array(decoded(batch.speakers), object)
    is_turn = batch.blocks.kinds == TURN
    is_new = np.zeros(len(names) + 1, np.bool_)
    spoken = names[is_turn]
    is_new[:-1][is_turn] = (spoken != np.roll(spoken, 1)) | (spoken == "")
    numbers: Ints = (np.cumsum(is_new) + 1)[batch.sentence_blocks]
    return numbers
