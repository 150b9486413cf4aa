"""Summaries against references: ROUGE, and the measures of Zhang and others (2003)."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sentrank.buffers import owners
from sentrank.engine.batch import Batch
from sentrank.engine.refusals import refuse_items
from sentrank.engine.select.selection import Selection
from sentrank.engine.text.lexicon import expected_words
from sentrank.engine.text.rouge_tokens import Passages, Tokenizer, lines_of
from sentrank.engine.text.segmentation import split_sentences
from sentrank.engine.text.string_table import StringTable
from sentrank.engine.text.unicode import character_kinds
from sentrank.evaluation.columns import read_references
from sentrank.evaluation.plan import (
    REFERENCE_MEASURES,
    ROUGE_MEASURES,
    SENTENCE_MEASURES,
    TERM_MEASURES,
    Plan,
)
from sentrank.evaluation.ratings import group_means
from sentrank.evaluation.rouge import Overlap, pair_lengths, rouge
from sentrank.jit.compiler import Bools, Floats, Ids, Ints
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.evaluation.overlap import matched_shares, split_extracts, term_overlaps
from sentrank.kernels.evaluation.rouge import Pairs, Texts
from sentrank.threads import lazy

LARGEST_TABLE = 10**11  # Summary tokens times reference tokens, where work grows with that.

Values = Iterator[tuple[str, Floats]]


class SentenceTerms(NamedTuple):
    """The terms of some texts, sentence by sentence."""

    terms: Texts
    keys: Ids  # Equal for sentences of the same words.


class References:
    """The references of a batch. Each is a pair with its document's summary."""

    @classmethod
    def of(cls, batch: Batch, plan: Plan) -> "References | None":
        """The references of a batch, or None if it has none or no measure needs them."""
        if not plan.wants(REFERENCE_MEASURES):
            return None
        texts, documents = read_references(batch, plan.references)
        return cls(batch, plan, texts, documents) if len(documents) else None

    def __init__(self, batch: Batch, plan: Plan, texts: Strings, documents: Ints) -> None:
        self._batch, self._plan, self._texts, self._documents = batch, plan, texts, documents
        room = expected_words(len(texts.data) // 4)
        self._plain = Tokenizer(False, room)
        self._tokenizer = Tokenizer(True, room) if plan.rouge_stem else self._plain
        self._terms, self._keys = StringTable(), StringTable()

    def measure_extracts(self, selection: Selection, given: Bools) -> Values:
        """Measure summaries that are made of the documents' own sentences."""
        offsets, chosen, _, own = selection
        summaries = Passages(self._batch.text.data, offsets, own.starts[chosen], own.ends[chosen])
        return self._measure(summaries, lambda: (summaries, self._as_extracts), given)

    def measure_summaries(self, texts: Strings, given: Bools) -> Values:
        """Measure a text for each document, without a look at the document."""

        def sentences() -> tuple[Passages, SentenceTerms]:
            split = self._split(texts, np.arange(self._batch.size))
            return Passages(texts.data, *split[:3]), self._as_prose

        return self._measure(lines_of(texts), sentences, given)

    def _measure(
        self, lines: Passages, sentences: Callable[[], tuple[Passages, SentenceTerms]], given: Bools
    ) -> Values:
        plan = self._plan
        pairs = self._pairs(self._tokenizer(lines), self._tokens, self._tokenizer.vocabulary_size)
        if plan.wants([*ROUGE_MEASURES["rougeL"], *ROUGE_MEASURES["rougeLsum"]]) or plan.match < 1:
            self._refuse_long(pairs)
        for variant, names in ROUGE_MEASURES.items():
            if plan.wants(names):
                overlap = rouge(pairs, variant)
                yield from self._combined(names, overlap, overlap.f1, given)
        if not plan.wants([*TERM_MEASURES, *SENTENCE_MEASURES]):
            return
        passages, references = sentences()
        summaries = self._analysed(passages, np.arange(self._batch.size))
        pairs = self._pairs(summaries.terms, references.terms, self._terms.size)
        cosines, *keywords = term_overlaps(pairs)
        yield from self._combined(TERM_MEASURES[:1], (cosines,), cosines, given)
        yield from self._combined(TERM_MEASURES[1:], keywords, Overlap.of(*keywords).f1, given)
        swapped = Pairs(pairs[1], pairs[0], pairs[3], pairs[2], pairs.vocabulary_size)
        shares = [
            matched_shares(pairs, summaries.keys, references.keys, self._keys.size, plan.match),
            matched_shares(swapped, references.keys, summaries.keys, self._keys.size, plan.match),
        ]
        yield from self._combined(SENTENCE_MEASURES, shares, Overlap.of(*shares).f1, given)

    def _pairs(self, summaries: Texts, references: Texts, vocabulary_size: int) -> Pairs:
        each = np.arange(len(self._documents))
        return Pairs(summaries, references, self._documents, each, vocabulary_size)

    def _combined(
        self, names: Sequence[str], parts: Sequence[Floats], merits: Floats, given: Bools
    ) -> Values:
        """Each document's mean over its references, or its values for the one of most merit."""
        counted = given[self._documents]
        if self._plan.combine == "best":
            best_first = np.lexsort((-merits, self._documents))
            counted[best_first[np.diff(self._documents, prepend=-1) == 0]] = False
        for name, values in zip(names, parts, strict=True):
            if name in self._plan.measures:
                yield name, group_means(self._documents[counted], values[counted], self._batch.size)

    @lazy
    def _tokens(self) -> Texts:
        tokens = self._tokenizer(lines_of(self._texts))
        empty = self._documents[np.diff(tokens.lines[tokens.offsets]) == 0]
        self._batch.note("had a reference with no words, which scores 0", np.unique(empty))
        return tokens

    @lazy
    def _sentences(self) -> Sentences:
        return self._split(self._texts, self._documents)

    @lazy
    def _as_prose(self) -> SentenceTerms:
        return self._analysed(Passages(self._texts.data, *self._sentences[:3]), self._documents)

    @lazy
    def _as_extracts(self) -> SentenceTerms:
        """A reference made of its document's sentences keeps them, however they were split."""
        document = self._batch.text.data, self._batch.sentences, character_kinds()
        spans = split_extracts(self._texts, self._sentences, self._documents, *document)
        return self._analysed(Passages(self._texts.data, *spans), self._documents)

    def _split(self, texts: Strings, documents: Ints) -> Sentences:
        languages = self._batch.languages.take(documents)
        return split_sentences(texts, languages, self._batch.settings)

    def _analysed(self, sentences: Passages, documents: Ints) -> SentenceTerms:
        data, offsets, starts, ends = sentences
        languages = self._batch.languages.take(documents[owners(offsets)])
        words = self._batch.context.lexicon.words(data, starts, ends, languages, self._terms)
        _, lines, tokens = self._plain(sentences)
        keys = self._keys.add(Strings(tokens.view(np.uint8), lines * tokens.itemsize))
        return SentenceTerms(Texts(offsets, words.offsets, words.terms), keys)

    def _refuse_long(self, pairs: Pairs) -> None:
        summaries, references = pair_lengths(pairs)
        refuse_items(
            np.searchsorted(self._documents, np.arange(self._batch.size + 1)),
            summaries * references > LARGEST_TABLE,
            lambda _, pair: (
                f"a summary of {summaries[pair]:,} words and a reference of "
                f"{references[pair]:,} are too long for rougeL, rougeLsum and a match below 1; "
                "choose other measures"
            ),
        )
