"""Summaries against references: ROUGE, and the measures of Zhang and others (2003)."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from sentrank.buffers import offsets_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.refusals import refuse_items
from sentrank.engine.select.trimming import Selection
from sentrank.engine.text.lexicon import expected_words
from sentrank.engine.text.rouge_tokens import Passages, Tokenizer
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
from sentrank.evaluation.summaries import rouge_lines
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
        self._batch, self._plan, self._texts, self.documents = batch, plan, texts, documents
        room = expected_words(len(texts.data) // 4)
        self._plain = Tokenizer(False, room)
        self._tokenizer = Tokenizer(True, room) if plan.rouge_stem else self._plain
        self._terms, self._keys = StringTable(), StringTable()

    def measure_extracts(self, selection: Selection, given: Bools) -> Values:
        """Its text holds no other sentence of the document, so only these are looked for."""
        spans = (column[selection.sentences] for column in selection.spans[1:])
        chosen = Sentences(selection.offsets, *spans)
        return self.measure(selection.texts, given, chosen)

    def measure(self, texts: Strings, given: Bools, quoted: Sentences | None = None) -> Values:
        """Measure a summary for each document."""
        plan, rows = self._plan, np.arange(self._batch.size)
        split = cache(partial(self._split, texts, rows))
        lines = self._tokenizer(self._lines(texts, split))
        pairs = self._pairs(lines, self._tokens, self._tokenizer.vocabulary_size)
        if plan.wants([*ROUGE_MEASURES["rougeL"], *ROUGE_MEASURES["rougeLsum"]]) or plan.match < 1:
            self._refuse_long(pairs)
        for variant, names in ROUGE_MEASURES.items():
            if plan.wants(names):
                overlap = rouge(pairs, variant)
                yield from self._combined(names, overlap, overlap.f1, given)
        if not plan.wants([*TERM_MEASURES, *SENTENCE_MEASURES]):
            return
        summaries, references = (
            self._sentence_terms(texts, split(), rows, quoted),
            self._reference_terms,
        )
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
        each = np.arange(len(self.documents))
        return Pairs(summaries, references, self.documents, each, vocabulary_size)

    def _combined(
        self, names: Sequence[str], parts: Sequence[Floats], merits: Floats, given: Bools
    ) -> Values:
        """Each document's mean over its references, or its values for the one of most merit."""
        counted = given[self.documents]
        if self._plan.combine == "best":
            best_first = np.lexsort((-merits, self.documents))
            counted[best_first[np.diff(self.documents, prepend=-1) == 0]] = False
        for name, values in zip(names, parts, strict=True):
            if name in self._plan.measures:
                yield name, group_means(self.documents[counted], values[counted], self._batch.size)

    @lazy
    def _tokens(self) -> Texts:
        tokens = self._tokenizer(self._lines(self._texts, lambda: self._sentences))
        empty = self.documents[np.diff(tokens.lines[tokens.offsets]) == 0]
        self._batch.note("had a reference with no words, which scores 0", np.unique(empty))
        return tokens

    @lazy
    def _sentences(self) -> Sentences:
        return self._split(self._texts, self.documents)

    @lazy
    def _reference_terms(self) -> SentenceTerms:
        return self._sentence_terms(self._texts, self._sentences, self.documents)

    def _lines(self, texts: Strings, split: Callable[[], Sentences]) -> Passages:
        if self._plan.wants(ROUGE_MEASURES["rougeLsum"]):  # No other measure knows of lines.
            return rouge_lines(texts, split())
        return Passages(
            texts.data, np.arange(len(texts.offsets)), texts.offsets[:-1], texts.offsets[1:]
        )

    def _sentence_terms(
        self, texts: Strings, split: Sentences, documents: Ints, quoted: Sentences | None = None
    ) -> SentenceTerms:
        """A text made of its document's sentences keeps them, however they were split."""
        if quoted is not None and _are_joined(texts, quoted):
            return self._analysed(Passages(self._batch.text.data, *quoted[:3]), documents)
        spans = split[:3]
        if self._plan.scores_sentences:
            document = self._batch.text.data, quoted or self._batch.sentences, character_kinds()
            spans = split_extracts(texts, split, documents, *document)
        return self._analysed(Passages(texts.data, *spans), documents)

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
            np.searchsorted(self.documents, np.arange(self._batch.size + 1)),
            summaries * references > LARGEST_TABLE,
            lambda _, pair: (
                f"a summary of {summaries[pair]:,} words and a reference of "
                f"{references[pair]:,} are too long for rougeL, rougeLsum and a match below 1; "
                "choose other measures"
            ),
        )


def _are_joined(texts: Strings, sentences: Sentences) -> bool:
    """Whether texts are just these sentences with a byte between them, and so need no search."""
    offsets, starts, ends, _ = sentences
    lengths = np.diff(offsets_of(ends - starts + 1)[offsets]) - 1
    return np.array_equal(lengths.clip(0), np.diff(texts.offsets))
