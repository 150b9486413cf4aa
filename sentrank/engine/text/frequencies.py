"""Document frequencies of terms: the reference corpus of tf.idf."""

from collections.abc import Iterable, Iterator

import numpy as np

from sentrank.buffers import enlarged
from sentrank.engine.text.string_table import StringTable
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.arrays import Counts, Strings

_TERMS_AT_ONCE = 1 << 17


class Frequencies:
    """Counts that grow with `add`. Once they are complete, threads may share them."""

    def __init__(self, parts: Iterable[Counts] = ()) -> None:
        self.documents = 0
        self._terms = StringTable()
        self._counts = np.zeros(1, np.int64)
        for counts in parts:
            self.add(*counts)

    def __reduce__(self) -> tuple[object, ...]:
        return Frequencies, ([self.counts],)

    @property
    def counts(self) -> Counts:
        data, offsets = self._terms.strings
        return self.documents, Strings(data, offsets[1:]), self._counts[1 : self._terms.size]

    def add(self, documents: int, terms: Strings, counts: Ints) -> None:
        """Count in further documents, of which `counts` hold each of the `terms`."""
        numbers = self._terms.add(terms)
        if len(self._counts) < self._terms.size:
            self._counts = enlarged(self._counts, 2 * self._terms.size)
        np.add.at(self._counts, numbers, counts)
        self._counts[0] = 0
        self.documents += documents

    def parts(self) -> Iterator[Counts]:
        """Parts of a few MB that add up to these counts. There is at least one."""
        documents, (data, offsets), frequencies = self.counts
        for first in range(0, max(len(frequencies), 1), _TERMS_AT_ONCE):
            bounds = offsets[first : first + _TERMS_AT_ONCE + 1]
            terms = Strings(data[bounds[0] : bounds[-1]], bounds - bounds[0])
            yield documents * (first == 0), terms, frequencies[first : first + _TERMS_AT_ONCE]

    def idf(self, terms: Strings) -> Floats:
        """ln(N / df) for each term, where a term that was never counted has df 1."""
        counts = self._counts[self._terms.find(terms)]
        return np.log(max(self.documents, 1) / np.maximum(counts, 1))
