"""Finding discourse units in a text that may differ a little from theirs.

Both sides come as letters: folded code points, with no white space. `unit_at` is always a
position in the units' letters, which run on from one unit to the next, and `at` one in the text's.
"""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Ids, Ints, inline, kernel, step

ANCHOR = 6  # So many equal letters show that the two sides are in step again.
LONGEST_REWORDING = 32  # Sides that both go on differently for longer are different texts.
HORIZON = 128  # How many letters, and how many units, to look ahead when choosing a way on.
NOWHERE = -1


class Letters(NamedTuple):
    codes: Ids
    offsets: Ints


class Alignment(NamedTuple):
    """Positions are in the letters of the whole batch."""

    starts: Ints  # Of each unit in the text, or `NOWHERE`.
    ends: Ints
    unit_partings: Ints  # For each document, where a different text parts, or `NOWHERE`.
    text_partings: Ints


@kernel()
def align(text: Letters, units: Letters, offsets: Ints) -> Alignment:
    """Align each document's text with the units that `offsets` group by document."""
    documents, count = len(offsets) - 1, len(units.offsets) - 1
    starts, ends = np.empty(count, np.int64), np.empty(count, np.int64)
    unit_partings, text_partings = np.empty(documents, np.int64), np.empty(documents, np.int64)
    places = np.empty(len(units.codes), np.int64)  # Where each letter of a unit is in the text.
    for document in range(documents):
        first, last = offsets[document], offsets[document + 1]
        bounds = units.offsets[first : last + 1]
        start, end = text.offsets[document], text.offsets[document + 1]
        matched, unit_at, at = walk(
            units.codes[: bounds[-1]], bounds, text.codes[:end], start, places
        )
        located = 0
        for unit in range(first, last):
            low, high = units.offsets[unit], units.offsets[unit + 1]
            starts[unit], ends[unit] = extent(places[low:high])
            located += high - low if starts[unit] != NOWHERE else 0
        if same_text(matched, located, bounds, end - start):
            unit_at = at = NOWHERE
        unit_partings[document], text_partings[document] = unit_at, at
    return Alignment(starts, ends, unit_partings, text_partings)


@inline
def same_text(matched: int, located: int, bounds: Ints, length: int) -> bool:
    """Whether what differs is little enough for spellings, a title or a by-line."""
    total = bounds[-1] - bounds[0]
    title = bounds[1] - bounds[0] if len(bounds) > 2 else 0
    return (
        matched >= 0
        and located - matched <= 2 + located // 10
        and length - matched <= 2 + length // 5
        and total - located <= max(total // 2, title)
    )


@step
def walk(units: Ids, bounds: Ints, text: Ids, at: int, places: Ints) -> tuple[int, int, int]:
    """Fill `places`. Return how many letters match, or -1, and where the sides first part most."""
    unit_at = bounds[0]
    unit = matched = widest = 0
    parting = unit_at, at
    unplace(places, unit_at, len(units))
    while True:
        run = agreement(units, unit_at, text, at, len(text))
        place(places, unit_at, at, run)
        unit_at, at, matched = unit_at + run, at + run, matched + run
        if unit_at == len(units) and at == len(text):
            return matched, parting[0], parting[1]
        while unit < len(bounds) - 1 and bounds[unit + 1] <= unit_at:
            unit += 1
        lost, extra = find_anchor(units, unit_at, text, at)
        if lost == NOWHERE:
            return (-1, parting[0], parting[1]) if widest == ANCHOR else (-1, unit_at, at)
        reach = extra + agreement(units, unit_at + lost, text, at + extra, at + HORIZON)
        back, resume = skip_units(units, bounds, unit, unit_at, text, at, run, reach)
        width = max(lost, extra) if resume == NOWHERE else 1
        if min(width, ANCHOR) > widest:
            widest, parting = min(width, ANCHOR), (unit_at, at)
        if resume != NOWHERE:
            unplace(places, unit_at - back, unit_at)
            unit_at, at, matched = resume, at - back, matched - back
            continue
        begun = unit_at - bounds[unit]
        if lost == 0 and begun <= min(run, extra):  # A heading may have begun like the unit.
            again = at + extra - begun
            if agreement(units, bounds[unit], text, again, at + extra) == begun:
                place(places, bounds[unit], again, begun)
        # What differs ends the unit that has begun, and then begins the next.
        ending = min(lost, extra, bounds[unit + 1] - unit_at) if begun else 0
        beginning = min(lost, extra) - ending
        place(places, unit_at, at, ending)
        unit_at, at = unit_at + lost, at + extra
        place(places, unit_at - beginning, at - beginning, beginning)


@inline
def agreement(units: Ids, unit_at: int, text: Ids, at: int, limit: int) -> int:
    """How many letters are equal from these positions on, up to `limit` in the text."""
    most, run = min(len(units) - unit_at, min(len(text), limit) - at), 0
    while run < most and units[unit_at + run] == text[at + run]:
        run += 1
    return run


@inline
def in_step(units: Ids, unit_at: int, text: Ids, at: int) -> bool:
    run = agreement(units, unit_at, text, at, at + ANCHOR)
    return run == ANCHOR or (unit_at + run == len(units) and at + run == len(text))


@step
def find_anchor(units: Ids, unit_at: int, text: Ids, at: int) -> tuple[int, int]:
    """The fewest letters to pass in the units and in the text to be in step again."""
    for more in range(1, max(len(units) - unit_at, len(text) - at) + 1):
        for fewer in range(min(more, LONGEST_REWORDING) + 1):
            if in_step(units, unit_at + more, text, at + fewer):
                return more, fewer
            if in_step(units, unit_at + fewer, text, at + more):
                return fewer, more
    return NOWHERE, NOWHERE


@step
def skip_units(
    units: Ids, bounds: Ints, unit: int, unit_at: int, text: Ids, at: int, run: int, reach: int
) -> tuple[int, int]:
    """Try leaving out whole units, from this one or the last, if that matches `reach` letters on.

    A title can begin like the text, so it may have to give back letters of the last `run`.
    Return how many, and the position in the units to go on from, or `NOWHERE`.
    """
    for lacking in range(unit, max(unit - 2, -1), -1):
        back = unit_at - bounds[lacking]
        for following in range(lacking + 1, min(lacking + HORIZON, len(bounds))):
            resume = bounds[following]
            if back <= run and in_step(units, resume + back, text, at):
                ahead = agreement(units, resume, text, at - back, at + HORIZON) - back
                if ahead >= reach:
                    return back, resume
    return 0, NOWHERE


@inline
def place(places: Ints, unit_at: int, at: int, count: int) -> None:
    for letter in range(count):
        places[unit_at + letter] = at + letter


@inline
def unplace(places: Ints, start: int, end: int) -> None:
    for unit_at in range(start, end):
        places[unit_at] = NOWHERE


@inline
def extent(places: Ints) -> tuple[int, int]:
    start = end = NOWHERE
    for at in places:
        if at != NOWHERE:
            start, end = at if start == NOWHERE else start, at + 1
    return start, end
