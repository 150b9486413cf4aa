"""The output table that says how well each document of a group answers the group's query."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from sentrank.buffers import number_array, offsets_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.interests.answers import answers
from sentrank.engine.method import Call, parse_call
from sentrank.engine.outputs.tables import Fields
from sentrank.engine.reductions import highest, sums_within
from sentrank.engine.select.preference import Need
from sentrank.jit.compiler import Ints
from sentrank.settings import DEFAULT_METHOD


@dataclass(frozen=True)
class RelevanceTable:
    """A row for each document, with the chance of its best sentence."""

    name: ClassVar[str] = "relevance"
    wanted: int  # How many of a group's best documents a reranker has to get right.

    @property
    def calls(self) -> Sequence[Call]:
        return [parse_call(DEFAULT_METHOD)]

    def fields(self, id_type: pa.DataType, group: pa.Field | None, kept: Collection[str]) -> Fields:
        return [pa.field("id", id_type), pa.field("relevance", pa.float64())]

    @property
    def settings(self) -> dict[str, Any]:
        return {"wanted": self.wanted}

    def columns(self, batch: Batch) -> list[pa.Array]:
        need = Need(batch.sentences.offsets, partial(self._sentences_until_wanted, batch))
        chances, members = answers(batch, need)[1].chances(batch), batch.members
        return [members.documents["id"], number_array(highest(members.sentences.offsets, chances))]

    def _sentences_until_wanted(self, batch: Batch, order: Ints) -> Ints:
        offsets, is_first = batch.sentences.offsets, np.zeros(len(order), np.bool_)
        documents = owners(batch.members.sentences.offsets)[order]
        is_first[np.unique(documents, return_index=True)[1]] = True
        seen = offsets_of(is_first)
        is_needed = seen[:-1] - seen[offsets[owners(offsets)]] < self.wanted
        return sums_within(offsets, is_needed).astype(np.int64)
