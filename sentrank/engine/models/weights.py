"""What the model of a document weighs: features, words, and corrections for long texts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from sentrank.buffers import encode
from sentrank.engine.text.string_table import StringTable
from sentrank.jit.compiler import Floats
from sentrank.kernels.arrays import Strings
from sentrank.kernels.scoring.buckets import buckets_of
from sentrank.threads import lazy

GENRES = ("long", "meeting")


class TermWeights(dict[str, float]):
    """The weights of some terms. Any other weighs 0."""

    def of(self, terms: Strings) -> Floats:
        table, values = self._table
        return values[table.find(terms)]

    def __reduce__(self) -> tuple[object, ...]:
        return TermWeights, (dict(self),)

    @lazy
    def _table(self) -> tuple[StringTable, Floats]:
        table, values = StringTable(len(self)), np.zeros(len(self) + 1)
        values[table.add(encode(self))] = list(self.values())
        return table, values


@dataclass(frozen=True, eq=False)
class Genre:
    """What is added to the scores of one kind of long English text."""

    features: Floats  # One for each feature, and then for each of `SHAPES`.
    words: TermWeights
    headings: TermWeights  # For the terms of the heading above.


@dataclass(frozen=True, eq=False)
class Weights:
    features: Floats  # A row a feature, with its weight in a short and in a long document.
    words: Mapping[str, TermWeights] = field(default_factory=dict)  # By language.
    # By language, what a term adds by its hash. A user's fit is kept so, and shows no word.
    buckets: Mapping[str, Floats] = field(default_factory=dict)
    genres: Mapping[str, Genre] = field(default_factory=dict)

    @lazy
    def key(self) -> object:
        """Stands for these weights in caches that outlive them."""
        return object()

    def of_terms(self, language: str, terms: Strings) -> Floats:
        values = self.words.get(language, TermWeights()).of(terms)
        if (buckets := self.buckets.get(language)) is not None:
            values += buckets[buckets_of(terms, len(buckets))]
        return values
