"""A shortlist of each query's best sentences, which a cross-encoder then orders."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import decoded, gather, owners, places
from sentrank.engine.annotate.sections import heading_text, sections
from sentrank.engine.batch import Batch
from sentrank.engine.interests import prompts, queries
from sentrank.engine.models import question
from sentrank.engine.models.question_features import coverage
from sentrank.engine.reductions import any_within, least_of_group, logistic, sums_within
from sentrank.engine.select.preference import Need
from sentrank.jit.compiler import Bools, Floats, Ints

SHORTLIST = 10
WIDENING = 10  # Where words are no guide, the shortlist grows to so many times its usual length.
_FEW_TERMS = 0.5  # Words are no guide if no sentence has more than this share of the query's.
_GAP = 20.0  # The others stand so far below the shortlist, in logs of odds.
_LONGEST_CONTEXT = 200  # Characters of a title, heading, question or header.


class Reranked(NamedTuple):
    scores: Floats
    chances: Floats  # They are 0 outside the shortlist.


def reranked(batch: Batch, need: Need) -> Reranked:
    """Within its limit, a shortlist is widened until the model has found something in it."""
    own, given = batch.shared(question.question_scores), batch.settings.shortlist
    parts, rows = owners(need.offsets), owners(batch.sentences.offsets)
    is_candidate = batch.shared(queries.wording).has_query[rows] & ~_says_nothing(batch)
    order = np.lexsort((-own, ~is_candidate, parts))
    turns = np.empty_like(order)
    turns[order] = places(need.offsets)
    sizes = np.maximum(given or SHORTLIST, 2 * need.holds(order).clip(0, len(own)) * (not given))
    is_weak = any_within(need.offsets, batch.shared(coverage)["sentence"][rows] <= _FEW_TERMS)
    widest = min(WIDENING * (given or SHORTLIST), len(own)) * is_weak
    while True:
        is_listed = is_candidate & (turns < sizes[parts])
        logits = _logits(batch, is_listed)
        chances = logistic(logits) * is_listed
        is_lost = ~any_within(need.offsets, chances > 0.5)
        wider = np.maximum(sizes, widest * is_lost)
        if need.least is not None and not given:
            kept = sums_within(need.offsets, is_listed & (chances >= need.least))
            wider = np.maximum(wider, 2 * kept.astype(np.int64))
        if (wider == sizes).all():
            break
        sizes = wider
    _note_blind_rows(batch, is_candidate & ~is_listed & is_lost[parts])
    lowest = least_of_group(need.offsets, np.minimum(logits, 0), is_listed, 0)
    others = lowest - _GAP + question.below_best(need.offsets, own)
    return Reranked(np.where(is_listed, logits, others), chances)


def _says_nothing(batch: Batch) -> Bools:
    """A heading or a question in the text goes to the model with the sentences under it."""
    spans = batch.sentences
    return batch.shared(prompts.prompts).is_prompt | (spans.starts == spans.ends)


def _note_blind_rows(batch: Batch, is_unread: Bools) -> None:
    is_blind = ~question.matching_rows(batch) & any_within(batch.sentences.offsets, is_unread)
    batch.note(
        f"{queries.UNMATCHED}, and more sentences than the reranker read\n"
        "a longer shortlist lets it read more",
        np.flatnonzero(is_blind),
    )


def _known_logits(batch: Batch) -> Floats:
    return np.full(batch.sentences.offsets[-1], np.nan)


def _logits(batch: Batch, is_listed: Bools) -> Floats:
    """The model scores a sentence once, however many outputs and rounds ask for it."""
    known = batch.shared(_known_logits)
    if len(new := np.flatnonzero(is_listed & np.isnan(known))):
        assert batch.context.reranker is not None
        asked, rows = queries.row_queries(batch), owners(batch.sentences.offsets)[new].tolist()
        pairs = zip((asked[row] or "" for row in rows), _in_context(batch, new), strict=True)
        known[new] = batch.context.reranker(list(pairs))
    return np.where(is_listed, known, 0.0)


def _in_context(batch: Batch, sentences: Ints) -> list[str]:
    """Each after its document's title, its heading, and the question or header that it is under."""
    found, titles = batch.shared(sections), batch.members.column("title")
    documents = owners(batch.members.sentences.offsets)[sentences].tolist()
    above = batch.shared(prompts.prompts).above[sentences]
    above = np.where(found.is_heading[above], -1, above)
    numbers = np.where(found.is_heading, -1, found.numbers)[sentences].tolist()
    headers = batch.shared(prompts.headers)[sentences]
    contexts = zip(
        (titles[document].as_py() or "" for document in documents),
        (heading_text(batch, number) if number >= 0 else "" for number in numbers),
        _texts(batch, above),
        (header.partition("\n")[0] for header in _texts(batch, headers)),
        strict=True,
    )
    pairs = zip(contexts, _texts(batch, sentences), strict=True)
    return ["".join(map(_leading, dict.fromkeys(context))) + text for context, text in pairs]


def _texts(batch: Batch, sentences: Ints) -> list[str]:
    """That of sentence -1 is empty."""
    starts, ends = batch.sentences.starts[sentences], batch.sentences.ends[sentences]
    return decoded(gather(batch.text.data, starts, np.where(sentences < 0, starts, ends)))


def _leading(context: str) -> str:
    text = context[:_LONGEST_CONTEXT].strip()
    return text and text + (" " if text.endswith((".", "?", ":")) else ": ")
