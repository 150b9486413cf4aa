"""Finding many passages in one pass over a text, white space aside, after Aho and Corasick."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Ids, Ints, inline, kernel, signed, step
from sentrank.kernels.arrays import Strings
from sentrank.kernels.characters import MARK, SPACE, kind_at, kind_before, trim
from sentrank.kernels.text.search import skip_white

MOST_ATTEMPTS = 32  # Occurrences that are looked at, so that time stays linear.
ROOT = 0  # It is no node's child, so as a child it means none.
NONE = -1

# What is known of a passage: the next one that is spelt the same, the longest one that ends it, its
# bytes and its gaps; and the last document that held it, how often, and its place among the found.
EQUAL, SHORTER, LENGTH, GAPS, DOCUMENT, ATTEMPTS, PLACE, FACTS = range(8)


class Searches(NamedTuple):
    """Each looks for some passages in each of a range of documents."""

    offsets: Ints  # Groups passages by search.
    firsts: Ints
    lasts: Ints


class Found(NamedTuple):
    """Where documents hold passages, in the order of the searches and their documents."""

    documents: Ints
    passages: Ints
    starts: Ints
    ends: Ints


class Automaton(NamedTuple):
    """A trie of the bytes of one search's passages, without their white space."""

    from_root: Ids  # The root's child for each byte.
    labels: Bytes
    children: Ids  # The first; the others are its siblings.
    siblings: Ids
    fallbacks: Ids  # The node of the longest proper suffix.
    endings: Ids  # The longest passage that ends here, counted from 1.
    facts: Ints  # `FACTS` numbers for each passage.


@kernel(writes="found")
def find_passages(
    text: Strings, kinds: Bytes, given: Strings, searches: Searches, found: Found
) -> int:
    """The first occurrence of each passage as whole words, or else the first of any kind.

    Returns their number, which may be more than `found` has room for.
    """
    offsets, nodes, recent = searches.offsets, 1, 1
    for search in range(len(offsets) - 1):
        nodes = max(nodes, given.offsets[offsets[search + 1]] - given.offsets[offsets[search]] + 1)
    while recent < nodes:
        recent *= 2
    automaton = Automaton(
        np.zeros(256, np.uint32),
        np.empty(nodes, np.uint8),
        np.zeros(nodes, np.uint32),
        np.empty(nodes, np.uint32),
        np.zeros(nodes, np.uint32),
        np.zeros(nodes, np.uint32),
        np.empty(FACTS * offsets[-1], np.int64),
    )
    ring, count = np.empty(recent, np.uint32), 0
    for search in range(len(offsets) - 1):
        first, last = offsets[search], offsets[search + 1]
        blank = build(automaton, kinds, given, first, last)
        link(automaton, ring)
        for document in range(searches.firsts[search], searches.lasts[search]):
            count = scan(text, kinds, document, automaton, last - first, blank, ring, found, count)
    return count


@step
def build(automaton: Automaton, kinds: Bytes, given: Strings, first: int, last: int) -> int:
    """Replace the trie with that of these passages. Returns the first that is all white space."""
    from_root, labels, children, siblings, _, endings, facts = automaton
    child = signed(children[ROOT])
    while child != ROOT:
        from_root[labels[child]], child = ROOT, signed(siblings[child])
    children[ROOT], size = ROOT, 1
    for passage in range(first, last):
        start, end = given.offsets[passage], given.offsets[passage + 1]
        at, node, length = skip_white(given.data, kinds, start, end), ROOT, 0
        while at < end:
            child = child_of(automaton, node, given.data[at])
            if child == ROOT:
                child, size = size, size + 1
                labels[child], children[child], endings[child] = given.data[at], ROOT, 0
                siblings[child], children[node] = children[node], child
                if node == ROOT:
                    from_root[given.data[at]] = child
            at, node, length = skip_white(given.data, kinds, at + 1, end), child, length + 1
        row = FACTS * passage
        facts[row + EQUAL], endings[node] = signed(endings[node]) - 1, passage + 1
        facts[row + LENGTH], facts[row + DOCUMENT] = length, NONE
        facts[row + GAPS] = count_gaps(given.data, kinds, start, end)
    blank, endings[ROOT] = signed(endings[ROOT]) - 1, 0
    return blank


@step
def link(automaton: Automaton, queue: Ids) -> None:
    """Give each node its fallback, and the passage that ends there, level by level."""
    _, labels, children, siblings, fallbacks, endings, facts = automaton
    queue[0], taken, queued = ROOT, 0, 1
    while taken < queued:
        node, taken = signed(queue[taken]), taken + 1
        child = signed(children[node])
        while child != ROOT:
            fallback = ROOT
            if node != ROOT:
                fallback = advance(automaton, signed(fallbacks[node]), labels[child])
            if endings[child]:
                facts[FACTS * (signed(endings[child]) - 1) + SHORTER] = (
                    signed(endings[fallback]) - 1
                )
            else:
                endings[child] = endings[fallback]
            fallbacks[child], queue[queued], queued = fallback, child, queued + 1
            child = signed(siblings[child])


@step
def scan(
    text: Strings,
    kinds: Bytes,
    document: int,
    automaton: Automaton,
    wanted: int,
    blank: int,
    ring: Ids,
    found: Found,
    count: int,
) -> int:
    """Add what one document holds. `ring` keeps the positions of the latest bytes."""
    data, facts, mask = text.data, automaton.facts, len(ring) - 1
    first, last = text.offsets[document], text.offsets[document + 1]
    while blank != NONE:
        record(found, count, document, blank, first, first)
        blank, count, wanted = facts[FACTS * blank + EQUAL], count + 1, wanted - 1
    at, node, seen = skip_white(data, kinds, first, last), ROOT, 0
    while at < last and wanted > 0:
        ring[seen & mask], seen = at - first, seen + 1
        node = advance(automaton, node, data[at])
        ending, end = signed(automaton.endings[node]) - 1, at + 1
        while ending != NONE:
            row = FACTS * ending
            attempts = facts[row + ATTEMPTS] if facts[row + DOCUMENT] == document else 0
            if attempts == MOST_ATTEMPTS:  # The shorter ones have had at least as many.
                break
            facts[row + DOCUMENT], facts[row + ATTEMPTS] = document, attempts + 1
            start = first + signed(ring[(seen - facts[row + LENGTH]) & mask])
            gaps, passage = whole_gaps(data, kinds, start, end, first, last), ending
            while passage != NONE:
                own = FACTS * passage
                if attempts == 0:
                    facts[own + PLACE], count = count, count + 1
                is_whole = facts[own + PLACE] != NONE and gaps == facts[own + GAPS]
                if attempts == 0 or is_whole:
                    record(found, facts[own + PLACE], document, passage, start, end)
                if is_whole:
                    facts[own + PLACE], wanted = NONE, wanted - 1
                passage = facts[own + EQUAL]
            ending = facts[row + SHORTER]
        at = skip_white(data, kinds, end, last)
    return count


@inline
def record(found: Found, place: int, document: int, passage: int, start: int, end: int) -> None:
    if place < len(found.starts):
        found.documents[place], found.passages[place] = document, passage
        found.starts[place], found.ends[place] = start, end


@inline
def child_of(automaton: Automaton, node: int, byte: int) -> int:
    if node == ROOT:
        return signed(automaton.from_root[byte])
    child = signed(automaton.children[node])
    while child != ROOT and automaton.labels[child] != byte:
        child = signed(automaton.siblings[child])
    return child


@inline
def advance(automaton: Automaton, node: int, byte: int) -> int:
    """The node of the longest suffix of what was read, this byte included."""
    while True:
        child = child_of(automaton, node, byte)
        if child != ROOT or node == ROOT:
            return child
        node = signed(automaton.fallbacks[node])


@step
def whole_gaps(data: Bytes, kinds: Bytes, start: int, end: int, first: int, last: int) -> int:
    """The gaps of a span in a document, or `NONE` if it starts or ends within a word."""
    if cuts_word(data, kinds, start, first, last) or cuts_word(data, kinds, end, first, last):
        return NONE
    return count_gaps(data, kinds, start, end)


@step
def cuts_word(data: Bytes, kinds: Bytes, at: int, start: int, end: int) -> bool:
    return max(kind_before(data, kinds, at, start)[0], kind_at(data, kinds, at, end)[0]) <= MARK


@step
def count_gaps(data: Bytes, kinds: Bytes, start: int, end: int) -> int:
    """The runs of white space inside a span."""
    at, end = trim(data, kinds, start, end)
    gaps, previous = 0, MARK
    while at < end:
        kind, at = kind_at(data, kinds, at, end)
        gaps += previous < SPACE <= kind
        previous = kind
    return gaps
