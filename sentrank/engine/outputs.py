"""The output tables. Each knows its schema, and builds its rows for a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
import pyarrow as pa

from sentrank.buffers import (
    gather,
    list_array,
    number_array,
    owners,
    places,
    repeated,
    string_array,
)
from sentrank.engine.batch import Batch
from sentrank.engine.method import Call
from sentrank.engine.selection import select
from sentrank.kernels.arrays import Strings
from sentrank.kernels.scoring.selection import join_chosen
from sentrank.schema import SENTENCE_FIELDS, SUMMARY_FIELDS
from sentrank.settings import Budget


class OutputTable(Protocol):
    """What a run needs to know of a table in order to stream it, or to write it as parts.

    A table is hashable, and equal to any other that gives the same rows.
    """

    name: ClassVar[str]

    def __hash__(self) -> int: ...

    @property
    def calls(self) -> Sequence[Call]:
        """The methods that it uses."""

    @property
    def fields(self) -> list[pa.Field]:
        """The columns between the id and the kept ones."""

    @property
    def settings(self) -> dict[str, Any]:
        """What the output records of it."""

    def columns(self, batch: Batch) -> list[pa.Array]:
        """A batch's rows: the id, the `fields` and the kept columns."""


@dataclass(frozen=True)
class SentenceTable:
    """A row for each sentence, with a score and a rank for each method."""

    name: ClassVar[str] = "sentences"
    calls: Sequence[Call]

    @property
    def fields(self) -> list[pa.Field]:
        scores = (((c.label, pa.float64()), (f"{c.label}_rank", pa.int64())) for c in self.calls)
        return SENTENCE_FIELDS + [pa.field(*field) for pair in scores for field in pair]

    @property
    def settings(self) -> dict[str, Any]:
        return {}

    def columns(self, batch: Batch) -> list[pa.Array]:
        offsets, starts, ends, paragraphs = batch.sentences
        scores = [part for call in self.calls for part in (batch.scores(call), batch.ranks(call))]
        batch.note("with no sentences gave no rows", np.flatnonzero(np.diff(offsets) == 0))
        positions = places(offsets), paragraphs, *batch.code_points
        documents = owners(offsets)
        return [
            repeated(batch.documents["id"], documents),
            *map(number_array, positions),
            string_array(gather(batch.text.data, starts, ends)),
            *map(number_array, scores),
            *(repeated(column, documents) for column in batch.kept.values()),
        ]


@dataclass(frozen=True)
class SummaryTable:
    """A row for each document, with its summary."""

    name: ClassVar[str] = "summaries"
    call: Call
    budget: Budget

    @property
    def calls(self) -> Sequence[Call]:
        return [self.call]

    @property
    def fields(self) -> list[pa.Field]:
        return SUMMARY_FIELDS

    @property
    def settings(self) -> dict[str, Any]:
        return vars(self.budget)

    def columns(self, batch: Batch) -> list[pa.Array]:
        offsets, chosen = select(batch, self.call, self.budget)
        text, bounds, indices = join_chosen(batch.text.data, batch.sentences, offsets, chosen)
        return [
            batch.documents["id"],
            string_array(Strings(text, bounds)),
            list_array(offsets, number_array(indices)),
            *batch.kept.values(),
        ]
