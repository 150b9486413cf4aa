"""A batch of documents as flat arrays. Each is computed when first needed, and only once."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from sentrank.buffers import encode, lengths_of, listed_texts, scratch, strings_of
from sentrank.engine.annotate.blocks import Layout, layout_of
from sentrank.engine.annotate.language import Identified, identify
from sentrank.engine.context import Context
from sentrank.engine.discourse.units import given_units, unit_spans
from sentrank.engine.text.languages import Languages, with_lists
from sentrank.engine.text.lexicon import Lexicon, Scan
from sentrank.engine.text.segmentation import sentences_of
from sentrank.engine.text.string_table import StringTable
from sentrank.jit.compiler import Bools, Bytes, Ints
from sentrank.jit.simd import BLOCK
from sentrank.kernels.arrays import ASIDE, PARAGRAPH, Blocks, Sentences, Spans, Strings, Words
from sentrank.kernels.offsets import code_point_spans
from sentrank.kernels.scoring.frequency import drop_stop_words
from sentrank.kernels.text.structure import Placed, place_sentences
from sentrank.schema import COLUMN_TYPES
from sentrank.threads import lazy

Shared = TypeVar("Shared")


class Batch:
    """Validated documents, and what methods compute from them. One thread uses it at a time."""

    def __init__(
        self,
        documents: pa.RecordBatch,
        context: Context,
        kept: Mapping[str, pa.Array] | None = None,
        text: Strings | None = None,
    ) -> None:
        self.documents, self.context, self.kept = documents, context, kept or {}
        self.settings = context.settings
        self.size: int = documents.num_rows
        self.text: Strings = text or strings_of(documents.column("text"))
        self._names = set(documents.schema.names)
        self.notes: dict[str, Ints] = {}
        self.aside_finders: list[Callable[[Batch], Bools]] = []
        self._shared: dict[Hashable, Any] = {}

    @property
    def members(self) -> "Batch":
        """The documents of the input, with the same sentences. Only groups have others."""
        return self

    @property
    def member_offsets(self) -> Ints:
        """Groups the `members` by row."""
        return np.arange(self.size + 1)

    @property
    def input_order(self) -> Ints | None:
        """The sentences as the input has them, if they are in another order here."""
        return None

    def by_member(self, function: Callable[..., Shared], *arguments: Any, **options: Any) -> Shared:
        """`function(batch.members, ...)`, for work that needs each document by itself."""
        return function(self, *arguments, **options)

    def given(self, name: str) -> pa.Array | None:
        """A document column, or None if no document has a value in it."""
        column = self.documents.column(name) if name in self._names else None
        return None if column is None or column.null_count == self.size else column

    def column(self, name: str) -> pa.Array:
        """A document column, which is all null if the input lacks it."""
        column = self.given(name)
        return pa.nulls(self.size, COLUMN_TYPES[name]) if column is None else column

    def strings(self, name: str) -> Strings:
        """A column of texts, where a null is empty."""
        column = self.given(name)
        return encode([""] * self.size) if column is None else strings_of(column)

    def has(self, *names: str) -> bool:
        """Whether any document has a value in one of these columns."""
        if self._names.isdisjoint(names):
            return False
        return any(self.given(name) is not None for name in names)

    def shared(self, function: Callable[..., Shared], *arguments: Hashable) -> Shared:
        """`function(batch, *arguments)`, computed once for all the methods that ask."""
        key = function, arguments
        if key not in self._shared:
            self._shared[key] = function(self, *arguments)
        result: Shared = self._shared[key]
        return result

    def note(self, message: str, rows: Ints) -> None:
        """Warn about some documents. The run reports each message once, with their number.

        A second line is advice, which follows their ids.
        """
        if len(rows):
            self.notes[message] = np.asarray(rows)

    @lazy
    def identified(self) -> Identified:
        return identify(self.text, self.given("language"), self.settings.language, self.note)

    @lazy
    def languages(self) -> Languages:
        """Those whose stemmers and lists apply."""
        return with_lists(self.identified.languages)

    @lazy
    def layout(self) -> Layout:
        return layout_of(self.text, self.given("text_blocks"))

    @lazy
    def blocks(self) -> Blocks:
        """Those that the documents came with, or else those that their plain text shows."""
        return self.layout.blocks

    @lazy
    def speakers(self) -> Strings:
        """One for each block, and empty where it has none."""
        return self.layout.speakers

    @lazy
    def placed(self) -> Placed:
        if len(self.blocks.starts):
            return place_sentences(self.sentences, self.blocks)
        return Placed(np.full(len(self.sentences.starts), -1), self.blocks.kinds)

    @property
    def sentence_blocks(self) -> Ints:
        """The block in which each sentence starts, or -1."""
        return self.placed.blocks

    @lazy
    def sentence_kinds(self) -> Bytes:
        """The kind of each sentence. It is empty if the batch has no blocks and no asides."""
        kinds = self.placed.kinds if len(self.blocks.starts) else self.blocks.kinds
        for find in self.members.aside_finders:
            if (is_aside := self.by_member(find)).any():
                kinds = np.where(is_aside, ASIDE, kinds if len(kinds) else PARAGRAPH)
        return kinds.astype(np.uint8, copy=False)

    def set_aside(self, find: Callable[["Batch"], Bools]) -> None:
        """The sentences that `find(batch.members)` flags become asides in `sentence_kinds`."""
        self.members.aside_finders.append(find)

    @lazy
    def sentences(self) -> Sentences:
        """What is scored: the sentences, or the discourse units at that level."""
        given, settings = self.given("sentences"), self.settings
        sentences = sentences_of(self.text, given, self.layout, self.languages, settings)
        if settings.level == "unit":
            return unit_spans(self.text, self.units, sentences)
        return sentences

    @lazy
    def units(self) -> Spans:
        """The discourse units that the documents came with."""
        return given_units(self.text, self.column("units"))

    @lazy
    def references(self) -> tuple[Strings, Ints]:
        """The reference summaries, and the row of each."""
        return listed_texts(self.column("references"))

    @lazy
    def code_points(self) -> tuple[Ints, Ints]:
        """Where each sentence starts and ends, in code points from the start of its document."""
        return code_point_spans(self.text, self.sentences)

    @lazy
    def words(self) -> Words:
        return self.scan.words

    @lazy
    def terms(self) -> Words:
        """The words that are not stop words."""
        return without_stop_words(self.words)

    @lazy
    def vocabulary(self) -> Strings:
        """The terms of `words`, by number. The first, for stop words, is empty."""
        return self.scan.vocabulary

    @lazy
    def scan(self) -> Scan:
        in_order = self.context.lists_terms or self.has("highlights", "query")
        return self.scan_with(self.context.lexicon, in_order)

    def scan_with(self, lexicon: Lexicon, in_order: bool) -> Scan:
        (offsets, starts, ends, _), (codes, indices) = self.sentences, self.languages
        is_mixed = len(codes) > 1  # `repeat` holds the GIL.
        each = indices.repeat(lengths_of(offsets)) if is_mixed else np.zeros(len(starts), np.int64)
        return lexicon.analyse(self.text.data, starts, ends, Languages(codes, each), in_order)

    def words_of(self, texts: Strings, documents: Ints) -> Words:
        """The words of other texts that belong to these documents, such as queries.

        Terms have the numbers that they have in `words`; those that it lacks count as stop words.
        """
        spans = texts.data, texts.offsets[:-1], texts.offsets[1:]
        scan = self.context.lexicon.analyse(*spans, self.languages.take(documents))
        numbers = self.shared(_term_numbers).find(scan.vocabulary)
        return Words(scan.words.offsets, numbers[scan.words.terms], self.words.vocabulary_size)


def without_stop_words(words: Words) -> Words:
    terms = scratch(len(words.terms) + BLOCK, np.uint32)
    offsets = drop_stop_words(words, terms)
    return Words(offsets, terms[: offsets[-1]], words.vocabulary_size)


def _term_numbers(batch: Batch) -> StringTable:
    table = StringTable(batch.words.vocabulary_size)
    table.add(batch.vocabulary)
    return table
