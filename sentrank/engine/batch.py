"""A batch of documents as flat arrays. Each is computed when first needed, and only once."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from sentrank.buffers import lengths_of, listed_texts, scratch, strings_of
from sentrank.engine.discourse.units import given_units, unit_spans
from sentrank.engine.method import Call, Method
from sentrank.engine.refusals import refuse_long_documents
from sentrank.engine.signals.blend_weights import WeightsFile
from sentrank.engine.text.frequencies import Frequencies
from sentrank.engine.text.languages import Languages, default_code, language_code, languages_of
from sentrank.engine.text.lexicon import Lexicon, Scan, shared_lexicon
from sentrank.engine.text.segmentation import sentences_of
from sentrank.engine.text.string_table import StringTable
from sentrank.engine.text.unicode import fold
from sentrank.kernels.arrays import Sentences, Spans, Strings, Words
from sentrank.kernels.compiler import Floats, Ints
from sentrank.kernels.offsets import code_point_spans
from sentrank.kernels.scoring.frequency import drop_stop_words
from sentrank.kernels.scoring.ranking import rank_scores
from sentrank.kernels.simd import BLOCK
from sentrank.schema import COLUMN_TYPES
from sentrank.settings import AUTO, Settings
from sentrank.threads import lazy

Shared = TypeVar("Shared")


@dataclass
class Context:
    """What the batches of one run have in common."""

    settings: Settings
    lexicon: Lexicon
    frequencies: Frequencies | None = None
    weights: WeightsFile | None = None  # From `sentrank fit`.
    lists_terms: bool = True  # Whether a batch's vocabulary must be its own terms only, in order.

    @classmethod
    def of(cls, settings: Settings) -> "Context":
        default_code(settings.language)  # Refuses an unknown one before any work.
        return cls(settings, shared_lexicon(settings.stopwords, settings.stem))

    @property
    def term_settings(self) -> dict[str, Any]:
        """The settings that decide what a term is. Frequencies fit only runs that share them."""
        name, words = self.settings.language, self.settings.stopwords
        language = AUTO if name == AUTO else language_code(name)
        stopwords = None if words is None else sorted({fold(word.strip()) for word in words})
        return {"language": language, "stem": self.settings.stem, "stopwords": stopwords}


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

    def has(self, *names: str) -> bool:
        """Whether any document has a value in one of these columns."""
        found = self._names.intersection(names)
        return bool(found) and any(self.given(name) is not None for name in found)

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
    def languages(self) -> Languages:
        return languages_of(self.given("language"), self.size, self.settings.language, self.note)

    @lazy
    def sentences(self) -> Sentences:
        """What is scored: the sentences, or the discourse units at that level."""
        given, settings = self.given("sentences"), self.settings
        sentences = sentences_of(self.text, given, self.languages, settings)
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

    def scores(self, call: Call) -> Floats:
        """A method's score for each sentence. Scores that tie are equal."""
        return self.ranking(call.method, call.options)[0]

    def ranks(self, call: Call) -> Ints:
        """Each sentence's rank in its document, from 1. A tie goes to the earlier sentence."""
        return self.ranking(call.method, call.options)[1]

    def ranking(self, method: Method, options: tuple[tuple[str, Any], ...]) -> tuple[Floats, Ints]:
        return self.shared(_ranking, method, options)


def without_stop_words(words: Words) -> Words:
    terms = scratch(len(words.terms) + BLOCK, np.uint32)
    offsets = drop_stop_words(words, terms)
    return Words(offsets, terms[: offsets[-1]], words.vocabulary_size)


def _term_numbers(batch: Batch) -> StringTable:
    table = StringTable(batch.words.vocabulary_size)
    table.add(batch.vocabulary)
    return table


def _ranking(
    batch: Batch, method: Method, options: tuple[tuple[str, Any], ...]
) -> tuple[Floats, Ints]:
    offsets = batch.sentences.offsets
    if method.pairwise:
        refuse_long_documents(offsets, method.name)
    function = partial(method.function, **dict(options))
    scores = np.array(batch.by_member(function) if method.alone else function(batch), np.float64)
    if scores.shape != (offsets[-1],) or np.count_nonzero(np.isfinite(scores)) < len(scores):
        raise RuntimeError(f"{method.name} did not give one finite score to each sentence")
    if method.follows_input and (order := batch.input_order) is not None:
        ranks = np.empty_like(order)
        ranks[order] = rank_scores(offsets, scores[order], 0.0)
        return scores, ranks
    return scores, rank_scores(offsets, scores, method.tolerance)
