"""What sentences cost in words, characters or tokens, and keeping a summary within that."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sentrank.buffers import decoded, encode, gather, lengths_of, owners, taken
from sentrank.engine.batch import Batch
from sentrank.engine.select.summary_text import summary_texts
from sentrank.jit.compiler import Bools, Floats, Ints
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.scoring.selection import Candidates
from sentrank.settings import Budget

NEVER = 2**63 - 1  # A cost that no budget allows.

_COUNTING_ROUNDS = 4  # After so many, only the sentences that were counted are candidates.
_LONGEST_UNIT = 64  # Characters that a word or a token is taken to have at most, when cutting.
# Where a word ends, or a Chinese or Japanese character does.
_WORD_END = re.compile(r"\S(?=\s|\Z)|[\u3001-\u30ff\u3400-\u9fff](?![\u3099\u309a])")
_CHARACTER_END = re.compile(r"\S")


class Choice(NamedTuple):
    """For each sentence: whether it is chosen, and what the method makes of it."""

    chosen: Bools
    ranks: Ints
    scores: Floats


Chooser = Callable[[Candidates], Choice]


def costs_of(batch: Batch, budget: Budget) -> tuple[Ints, Ints]:
    """What each sentence costs, and what each document may spend."""
    offsets = batch.sentences.offsets
    if budget.words is not None:
        return np.diff(batch.words.offsets).clip(1), np.full(batch.size, budget.words)
    if budget.chars is not None:  # Each sentence pays for a joining space; the last needs none.
        starts, ends = batch.code_points
        return ends - starts + 1, np.full(batch.size, budget.chars + 1)
    if budget.tokens is not None:  # A low guess, until a sentence is counted.
        guesses = (np.diff(batch.words.offsets) * 3 // 4).clip(1)
        return guesses, np.full(batch.size, budget.tokens)
    ones = np.empty(0, np.int64)
    if budget.ratio is not None:  # 0.29 · 100 is just under 29 in floating point.
        return ones, (np.diff(offsets) * budget.ratio + 1e-9).astype(np.int64).clip(1)
    return ones, np.full(batch.size, budget.sentences)


def within_tokens(
    batch: Batch,
    budget: Budget,
    candidates: Candidates,
    choose: Chooser,
    listed: Callable[[Choice], tuple[Ints, Ints]],
    tidy: bool,
) -> tuple[Choice, Ints]:
    """A choice whose joined text fits, but for the documents given, which have one long sentence.

    Only sentences that would be chosen are counted. Tokens can merge or split where sentences
    meet, so in the end each summary is counted whole.
    """
    spans, costs = batch.sentences, candidates.costs.copy()
    counted = np.zeros(len(costs), np.bool_)

    def count(new: Ints) -> None:
        texts = decoded(gather(batch.text.data, spans.starts[new], spans.ends[new]))
        costs[new], counted[new] = np.maximum(budget.tokenizer([f" {t}" for t in texts]), 1), True

    for _ in range(_COUNTING_ROUNDS):
        choice = choose(candidates._replace(costs=costs))
        if not len(new := np.flatnonzero(choice.chosen & ~counted & (costs <= budget.tokens))):
            break
        count(new)
    else:  # Where nothing has fitted so far, all that may is counted, so that none is cut in vain.
        rows, may_fit = owners(spans.offsets), costs <= budget.tokens
        count(np.flatnonzero(may_fit & ~np.isin(rows, rows[counted & may_fit])))
        choice = choose(candidates._replace(costs=np.where(counted | ~may_fit, costs, NEVER - 1)))
    unchecked, too_long = np.flatnonzero(lengths_of(spans.offsets)), []
    while len(unchecked):
        offsets, chosen = listed(choice)
        summaries = taken(summary_texts(batch, spans, offsets, chosen, tidy)[0], unchecked)
        shares = 1 - budget.tokens / np.maximum(budget.tokenizer(decoded(summaries)), 1)
        is_single = lengths_of(offsets)[unchecked] == 1
        too_long.append(unchecked[(shares > 0) & is_single])
        unchecked, shares = (each[(shares > 0) & ~is_single] for each in (unchecked, shares))
        for row, share in zip(unchecked.tolist(), shares.tolist(), strict=True):
            own = chosen[offsets[row] : offsets[row + 1]]
            choice.chosen[own[np.argsort(-choice.ranks[own])[: max(int(share * len(own)), 1)]]] = (
                False
            )
    return choice, np.sort(np.concatenate([unchecked, *too_long]))


def cut_to_fit(batch: Batch, budget: Budget, sentences: Ints, documents: Ints) -> Sentences:
    """The batch's sentences, where each of these ends after its last word that is in the budget.

    A first word that is too long is cut itself.
    """
    spans, limit = batch.sentences, budget.words or budget.chars or budget.tokens
    texts = decoded(gather(batch.text.data, spans.starts[sentences], spans.ends[sentences]))
    texts = [text[: _LONGEST_UNIT * limit] for text in texts]

    def sizes_of(starts: list[str], rows: Sequence[int]) -> Sequence[int]:
        if budget.words is not None:
            return np.diff(batch.words_of(encode(starts), documents[rows]).offsets).tolist()
        return budget.tokenizer(starts) if budget.tokens else list(map(len, starts))

    lengths = np.zeros(len(texts), np.int64)
    for pattern in (_WORD_END, _CHARACTER_END):
        ends = {
            row: [0, *(match.end() for match in pattern.finditer(texts[row]))]
            for row in np.flatnonzero(lengths == 0).tolist()
        }
        fitting, unfit = dict.fromkeys(ends, 0), {row: len(own) for row, own in ends.items()}
        while tries := {r: (fitting[r] + unfit[r]) // 2 for r in ends if unfit[r] - fitting[r] > 1}:
            sizes = sizes_of([texts[row][: ends[row][at]] for row, at in tries.items()], [*tries])
            for (row, at), size in zip(tries.items(), sizes, strict=True):
                (fitting if size <= limit else unfit)[row] = at
        lengths[list(ends)] = [ends[row][at] for row, at in fitting.items()]
    batch.note(
        "had no room for a single character, and got an empty summary", documents[lengths == 0]
    )
    kept = encode(text[:length] for text, length in zip(texts, lengths.tolist(), strict=True))
    cut = spans.ends.copy()
    cut[sentences] = spans.starts[sentences] + lengths_of(kept.offsets)
    return spans._replace(ends=cut)
