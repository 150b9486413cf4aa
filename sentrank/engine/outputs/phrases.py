"""The output table of key phrases."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from sentrank.buffers import gather, number_array, offsets_of, places, repeated, string_array
from sentrank.engine.batch import Batch
from sentrank.engine.method import Call
from sentrank.engine.outputs.tables import Fields, carried, with_group
from sentrank.engine.phrases import candidates
from sentrank.engine.phrases.methods import key_phrases, parse_phrase_call
from sentrank.engine.select.trimming import input_places
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.offsets import code_point_spans
from sentrank.kernels.phrases.choice import occurrences
from sentrank.kernels.phrases.tokens import BREAK_WITHIN
from sentrank.schema import PHRASE_FIELDS
from sentrank.settings import TopOptions, value_of


@dataclass(frozen=True)
class PhraseTable:
    """A row for each key phrase. In a group, its id and offsets are those of its first document."""

    name: ClassVar[str] = "keyphrases"
    call: Call
    top: int

    @classmethod
    def of(cls, method: object, values: Mapping[str, Any]) -> "PhraseTable":
        return cls(parse_phrase_call(method), value_of(TopOptions, "top", values))

    @property
    def calls(self) -> Sequence[Call]:
        return [self.call]

    def fields(self, id_type: pa.DataType, group: pa.Field | None, kept: Collection[str]) -> Fields:
        return with_group([pa.field("id", id_type), *PHRASE_FIELDS], group, kept)

    @property
    def settings(self) -> dict[str, Any]:
        return {"top": self.top}

    def columns(self, batch: Batch) -> list[pa.Array]:
        offsets, chosen, scores = key_phrases(batch, self.call, self.top)
        batch.note("with no phrases gave no rows", np.flatnonzero(np.diff(offsets) == 0))
        starts, ends = first_spans(batch, chosen)
        documents = batch.members.text.offsets.searchsorted(starts, "right") - 1
        counts = batch.shared(candidates.phrases).counts[chosen].astype(np.int64)
        numbers = (
            places(offsets) + 1,
            scores,
            *_code_points(batch.members, documents, starts, ends),
            counts,
        )
        return [
            repeated(batch.members.documents["id"], documents),
            string_array(gather(batch.text.data, starts, ends)),
            *map(number_array, numbers),
            *carried(batch, documents),
        ]


def spans_at(batch: Batch, indexes: np.ndarray) -> tuple[Ints, Ints]:
    """The bytes of the occurrences at these indexes of `Phrases.numbers`."""
    tokens, (firsts, lasts) = batch.shared(candidates.tokens), candidates.words_at(indexes)
    return tokens.starts[firsts].astype(np.int64), tokens.ends[lasts].astype(np.int64)


def first_spans(batch: Batch, chosen: Ints) -> tuple[Ints, Ints]:
    """The bytes of each phrase where the input first has it on one line."""
    phrases = batch.shared(candidates.phrases)
    if batch.input_order is None:
        return spans_at(batch, phrases.firsts[chosen])
    found = occurrences(phrases, chosen)
    found = found[~_are_broken(batch, found)]
    sentences = batch.words.offsets.searchsorted(candidates.words_at(found)[0], "right") - 1
    found = found[np.argsort(input_places(batch)[sentences], kind="stable")]
    numbers, firsts = np.unique(phrases.numbers[found], return_index=True)
    return spans_at(batch, found[firsts[numbers.searchsorted(chosen)]])


def _are_broken(batch: Batch, indexes: Ints) -> Bools:
    """Which of these occurrences hold a line break."""
    wraps, (firsts, lasts) = batch.shared(candidates.tokens).wraps, candidates.words_at(indexes)
    totals = np.cumsum(wraps > 0)
    return np.logical_or(totals[lasts] > totals[firsts], wraps[firsts] >= BREAK_WITHIN)


def _code_points(batch: Batch, documents: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The phrases of a group are in no order of their documents."""
    order, offsets = np.argsort(documents), offsets_of(np.bincount(documents, minlength=batch.size))
    spans, counted = (
        Sentences(offsets, starts[order], ends[order], order),
        np.empty((2, len(order)), np.int64),
    )
    counted[:, order] = code_point_spans(batch.text, spans)
    return counted[0], counted[1]
