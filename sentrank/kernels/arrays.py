"""The groups of flat arrays that kernels pass to one another.

An `offsets` array always starts at 0 and has one entry more than there are groups: group g is
the items from `offsets[g]` up to `offsets[g + 1]`. Sentences are numbered through the batch.
"""

from typing import NamedTuple

from sentrank.jit.compiler import Bytes, Floats, Ids, Ints

STOP = 0  # The term number of every stop word.
PARAGRAPH, TITLE, HEADING, ITEM, TURN, ROW, CODE, CAPTION, NOTE, ASIDE = range(10)  # `BlockKind`


class Strings(NamedTuple):
    """Valid UTF-8 strings, laid out as in Arrow."""

    data: Bytes
    offsets: Ints  # Groups bytes by string.


Counts = tuple[int, Strings, Ints]  # A number of documents, terms, and how many hold each term.


class Sentences(NamedTuple):
    """Where the sentences of a batch lie in its text, in order and without overlap."""

    offsets: Ints  # Groups sentences by document.
    starts: Ints  # Byte positions in the batch's `Strings.data`.
    ends: Ints
    paragraphs: Ints  # Counted from 0 in each document.


class Blocks(NamedTuple):
    """Headings, rows, turns and the like, in order and without overlap. Other text is prose."""

    offsets: Ints  # Groups blocks by document.
    starts: Ints  # Byte positions in the batch's `Strings.data`.
    ends: Ints
    kinds: Bytes
    levels: Ints  # From 1, or 0 where unknown.
    pages: Ints  # Likewise.


class Words(NamedTuple):
    """Every word of a batch, in text order."""

    offsets: Ints  # Groups words by sentence.
    terms: Ids  # Numbers in the batch's vocabulary; `STOP` for a stop word.
    vocabulary_size: int  # One more than the highest term number.


class Graph(NamedTuple):
    """A block-diagonal CSR matrix with a block for each document; a row is an edge's source."""

    offsets: Ints  # Groups nodes by document.
    rows: Ints  # Groups edges by source.
    targets: Ids  # Node numbers through the batch.
    weights: Floats  # Finite and not negative.


class Spans(NamedTuple):
    """Code points from the start of each document."""

    offsets: Ints  # Groups spans by document.
    starts: Ints
    ends: Ints
