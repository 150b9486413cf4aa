"""Key phrases against people's, by exact match of their stems."""

from collections.abc import Iterator

import numpy as np

from sentrank.buffers import lists_of, owners, strings_of
from sentrank.engine.batch import Batch
from sentrank.engine.method import Call
from sentrank.engine.outputs.phrases import first_spans
from sentrank.engine.phrases.methods import METHODS, key_phrases, parse_phrase_call
from sentrank.engine.text.lexicon import shared_lexicon
from sentrank.engine.text.string_table import StringTable
from sentrank.evaluation.plan import PHRASE_MEASURES
from sentrank.evaluation.rouge import Overlap
from sentrank.jit.compiler import Bytes, Floats, Ints
from sentrank.kernels.arrays import Strings


class KeyPhrases:
    """The `keyphrases` of a batch. Those with the same stems count once."""

    def __init__(self, batch: Batch) -> None:
        self._batch, self._stems, self._phrases = batch, StringTable(), StringTable()
        offsets, items = lists_of(batch.column("keyphrases"))
        data, bounds = strings_of(items)
        keys = self.keys(data, bounds[:-1], bounds[1:], owners(offsets))
        self.wanted = np.unique(keys[keys >= batch.size])

    def keys(self, data: Bytes, starts: Ints, ends: Ints, rows: Ints) -> Ints:
        """Numbers that are equal for phrases of one row with the same stems."""
        languages = self._batch.languages.take(rows)
        offsets, stems, _ = shared_lexicon((), True).words(
            data, starts, ends, languages, self._stems
        )
        numbers = self._phrases.add(Strings(stems.view(np.uint8), offsets * stems.itemsize))
        return numbers.astype(np.int64) * self._batch.size + rows

    def measure(self, call: Call, top: int) -> Iterator[tuple[str, Floats]]:
        """Nothing, for a method that has no namesake for phrases."""
        batch, name = self._batch, call.label.partition(":")[0].strip().lower()
        if name not in METHODS or call.method.lists_terms:
            return
        shared = [f"{key}={value}" for key, value in call.options if key in METHODS[name].options]
        offsets, chosen, _ = key_phrases(batch, parse_phrase_call(":".join([name, *shared])), top)
        found = np.unique(self.keys(batch.text.data, *first_spans(batch, chosen), owners(offsets)))
        hits, given, wanted = (
            np.bincount(keys % batch.size, minlength=batch.size)
            for keys in (np.intersect1d(found, self.wanted), found, self.wanted)
        )
        overlap = Overlap.of(hits / given.clip(1), hits / wanted.clip(1))
        for measure, values in zip(PHRASE_MEASURES, overlap, strict=True):
            yield measure, np.where(wanted > 0, values, np.nan)
