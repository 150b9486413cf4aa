"""The one rule by which a sentence gets into a summary, in whatever order it is offered.

It must fit, and differ from those that are taken. Under strict rules it must also read well there:
one that dangles, nearly repeats another or cannot stand alone is passed over, and only fills room
that is left at the end.
"""

from typing import NamedTuple

from sentrank.jit.compiler import Bools, Bytes, Ids, Ints, Keys, inline, signed, step
from sentrank.kernels.arrays import Words
from sentrank.kernels.selection.candidates import (
    NEVER,
    Candidates,
    clear,
    cost_of,
    fits,
    is_new,
    printed_size,
)
from sentrank.kernels.selection.flaws import DANGLES, REPEATS, SOUND, UNFIT, Prose, flaw_of
from sentrank.kernels.selection.repeats import CONTAINED, NEAR, RECENT, Recent, forget, remember

SETTLED = UNFIT + 1  # In `Summary.flaws`: it was taken, or it never will be.

# In `Summary.state`. `SIZES` has a bit for each size of sentence that was taken. `SLOTS` are those
# of `seen`, and negative until they are used. `CRAMPED` is 1 once a sound sentence lacked room.
TAKEN, LEFT, SIZES, SLOTS, CRAMPED, PASSED, OWED, ROW, STATE = range(9)


class Rules(NamedTuple):
    is_strict: bool  # If not, the other fields are empty.
    prose: Prose
    terms: Words
    wanted: Bools  # What a reader or a query asks for is taken however it reads. It may be empty.


class Summary(NamedTuple):
    """The summary that is being made. Only `turns` and `flaws` last from one to the next."""

    turns: Ints  # For each sentence of the batch.
    flaws: Bytes  # Likewise: why it was passed over.
    taken: Ids  # Sentences, in turn.
    passed: Ids  # Those that were passed over, in the order of their offers.
    owed: Ids  # Those that a wanted sentence leans on.
    seen: Keys  # A hash set of the fingerprints of those taken, once two have had the same size.
    recent: Recent
    state: Ints


@inline
def begin(candidates: Candidates, row: int, summary: Summary) -> None:
    offsets, state = candidates.sentences.offsets, summary.state
    for entry in range(STATE):
        state[entry] = 0
    state[LEFT], state[ROW] = candidates.budgets[row], row
    state[SLOTS] = -2 * min(offsets[row + 1] - offsets[row], state[LEFT])


@inline
def is_in_play(candidates: Candidates, rules: Rules, sentence: int, summary: Summary) -> bool:
    """Whether an offer could change anything. The first sound sentence that is too long does."""
    if summary.flaws[sentence] == SETTLED or cost_of(candidates, sentence) == NEVER:
        return False
    may_cramp = rules.is_strict and not summary.state[CRAMPED]
    return may_cramp or fits(candidates, sentence, summary.state[LEFT])


@step
def offer(candidates: Candidates, rules: Rules, sentence: int, summary: Summary) -> None:
    """Take a sentence that is in play, or pass it over."""
    if not rules.is_strict:
        take(candidates, sentence, summary)
        return
    state, is_asked_for = summary.state, is_wanted(rules, sentence)
    if state[OWED] and not is_asked_for:
        take_owed(candidates, rules, summary)
        if summary.flaws[sentence] == SETTLED:
            return
    flaw = flaw_here(candidates, rules, sentence, summary)
    if flaw != SOUND and not is_asked_for:
        summary.flaws[sentence] = flaw
    elif fits(candidates, sentence, state[LEFT]):
        take_with_followers(candidates, rules, sentence, SOUND, summary)
        if flaw == DANGLES and summary.turns[sentence]:
            append(summary.owed, state, OWED, sentence - 1)
    else:
        state[CRAMPED] = 1
    if SOUND < summary.flaws[sentence] < SETTLED:
        append(summary.passed, state, PASSED, sentence)


@step
def finish(candidates: Candidates, rules: Rules, summary: Summary) -> None:
    """Fill the room that is left, the mildest flaws first, unless a better sentence lacked it."""
    if not rules.is_strict:
        return
    state = summary.state
    take_owed(candidates, rules, summary)
    for allowed in range(DANGLES, SETTLED):
        for place in range(state[PASSED]):
            if state[LEFT] == 0 or (state[CRAMPED] and state[TAKEN]):
                break
            sentence = signed(summary.passed[place])
            if summary.flaws[sentence] <= allowed and fits(candidates, sentence, state[LEFT]):
                take_with_followers(candidates, rules, sentence, allowed, summary)
    for number in range(max(state[TAKEN] - RECENT, 0), state[TAKEN]):
        forget(rules.terms, signed(summary.taken[number]), number, summary.recent)


@inline
def is_wanted(rules: Rules, sentence: int) -> bool:
    return len(rules.wanted) > 0 and rules.wanted[sentence]


@inline
def flaw_here(candidates: Candidates, rules: Rules, sentence: int, summary: Summary) -> int:
    flaw = flaw_of(candidates.data, candidates.kinds, rules.prose, summary.state[ROW], sentence)
    return SOUND if flaw == DANGLES and summary.turns[sentence - 1] else flaw


@step
def take_owed(candidates: Candidates, rules: Rules, summary: Summary) -> None:
    """Give wanted sentences the ones that they lean on, before any other takes the room."""
    place, state = 0, summary.state
    while place < state[OWED]:
        sentence, place = signed(summary.owed[place]), place + 1
        if summary.flaws[sentence] != SETTLED and fits(candidates, sentence, state[LEFT]):
            take_with_followers(candidates, rules, sentence, REPEATS, summary)
            dangles = flaw_here(candidates, rules, sentence, summary) == DANGLES
            if dangles and summary.turns[sentence]:
                append(summary.owed, state, OWED, sentence - 1)
    state[OWED] = 0


@step
def take_with_followers(
    candidates: Candidates, rules: Rules, sentence: int, allowed: int, summary: Summary
) -> None:
    """Take a sentence unless it repeats another, and then the next ones that waited for it."""
    terms, recent = rules.terms, summary.recent
    while True:
        number = summary.state[TAKEN]
        if number >= RECENT:
            forget(terms, signed(summary.taken[number - RECENT]), number, recent)
        too_alike = CONTAINED if is_wanted(rules, sentence) else NEAR
        is_repeat = remember(terms, sentence, number, recent) >= too_alike and allowed < REPEATS
        summary.flaws[sentence] = REPEATS if is_repeat else SETTLED
        if is_repeat or not take(candidates, sentence, summary):
            forget(terms, sentence, number, recent)
            return
        sentence += 1
        if sentence == len(summary.flaws) or summary.flaws[sentence] != DANGLES:
            return
        if not fits(candidates, sentence, summary.state[LEFT]):
            return


@step
def take(candidates: Candidates, sentence: int, summary: Summary) -> bool:
    """Add a sentence that fits, unless the summary has the same one already."""
    state, size = summary.state, 1 << (printed_size(candidates, sentence) & 63)
    seen = summary.seen[: abs(state[SLOTS])]
    # Sentences whose sizes differ cannot be the same, so at first none is fingerprinted.
    if state[SIZES] & size and state[SLOTS] < 0:
        clear(seen)
        for earlier in range(state[TAKEN]):
            is_new(candidates, signed(summary.taken[earlier]), seen)
        state[SLOTS] = len(seen)
    if state[SLOTS] > 0 and not is_new(candidates, sentence, seen):
        return False
    append(summary.taken, state, TAKEN, sentence)
    summary.turns[sentence] = state[TAKEN]
    state[LEFT] -= cost_of(candidates, sentence)
    state[SIZES] |= size
    return True


@inline
def append(sentences: Ids, state: Ints, count: int, sentence: int) -> None:
    sentences[state[count]] = sentence
    state[count] += 1
