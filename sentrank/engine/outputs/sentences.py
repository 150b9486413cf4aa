"""The output table of scores."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from sentrank.buffers import (
    gather,
    lengths_of,
    number_array,
    owners,
    places,
    repeated,
    string_array,
)
from sentrank.engine.batch import Batch
from sentrank.engine.method import Call, parse_calls
from sentrank.engine.outputs.places import PLACE_FIELDS, place_columns
from sentrank.engine.outputs.tables import Fields, carried, with_group
from sentrank.errors import InputError
from sentrank.kernels.arrays import Sentences
from sentrank.schema import SENTENCE_FIELDS
from sentrank.settings import DetailOptions, Methods, value_of


@dataclass(frozen=True)
class SentenceTable:
    """A row for each sentence, with a score and a rank for each method."""

    name: ClassVar[str] = "sentences"
    calls: Sequence[Call]
    details: bool = False

    @classmethod
    def of(cls, methods: Methods, values: Mapping[str, Any]) -> "SentenceTable":
        return cls(parse_calls(methods), value_of(DetailOptions, "details", values))

    def fields(self, id_type: pa.DataType, group: pa.Field | None, kept: Collection[str]) -> Fields:
        scores = (((c.label, pa.float64()), (f"{c.label}_rank", pa.int64())) for c in self.calls)
        own = [pa.field("id", id_type), *SENTENCE_FIELDS, *PLACE_FIELDS * self.details]
        own += (pa.field(*field) for pair in scores for field in pair)
        names = [field.name for field in own]
        for name in {name for name in names if names.count(name) > 1}:
            raise InputError(
                f"the output would have two columns named {name!r}; rename the function"
            )
        return with_group(own, group, kept)

    @property
    def settings(self) -> dict[str, Any]:
        return {"details": self.details}

    def columns(self, batch: Batch) -> list[pa.Array]:
        scores: list[Any] = [
            part for call in self.calls for part in (call.scores(batch), call.ranks(batch))
        ]
        offsets, starts, ends, paragraphs = batch.by_member(_with_sentences)
        numbers: list[Any] = [
            owners(offsets),
            starts,
            ends,
            places(offsets),
            paragraphs,
            *batch.code_points,
        ]
        if (order := batch.input_order) is not None:
            numbers, scores = ([array[order] for array in some] for some in (numbers, scores))
        documents, starts, ends, *positions = numbers
        shown = np.arange(len(starts)) if order is None else order
        return [
            repeated(batch.members.documents["id"], documents),
            *map(number_array, positions),
            string_array(gather(batch.text.data, starts, ends)),
            *(place_columns(batch, shown) if self.details else ()),
            *map(number_array, scores),
            *carried(batch, documents),
        ]


def _with_sentences(batch: Batch) -> Sentences:
    empty = np.flatnonzero(lengths_of(batch.sentences.offsets) == 0)
    if batch.settings.group_by is None:
        batch.note("with no sentences gave no rows", empty)
    else:
        batch.note("had documents with no sentences, which gave no rows", empty)
    return batch.sentences
