"""The output table of summaries."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from sentrank.buffers import gather, list_array, number_array, repeated, string_array
from sentrank.engine.batch import Batch
from sentrank.engine.method import Call
from sentrank.engine.outputs.places import (
    PAGE,
    PLACE_FIELDS,
    SECTION,
    page_column,
    place_columns,
    section_column,
)
from sentrank.engine.outputs.tables import Fields
from sentrank.engine.select.selection import select
from sentrank.engine.select.structure import section_parts
from sentrank.engine.select.summary_text import Style
from sentrank.engine.select.trimming import Selection, input_places
from sentrank.errors import InputError
from sentrank.jit.compiler import Ints
from sentrank.kernels.offsets import code_point_spans
from sentrank.schema import SELECTED_FIELDS, SUMMARY_FIELDS
from sentrank.settings import Budget


@dataclass(frozen=True)
class SummaryTable:
    """A row for each document, group or section, with its summary."""

    name: ClassVar[str] = "summaries"
    call: Call
    budget: Budget
    details: bool = False
    style: Style = Style()  # noqa: RUF009
    per: str = "document"

    @property
    def calls(self) -> Sequence[Call]:
        return [self.call]

    def fields(self, id_type: pa.DataType, group: pa.Field | None, kept: Collection[str]) -> Fields:
        if group is not None and self.per == "section":
            raise InputError("a group has no sections: give group_by or per, not both")
        item = pa.struct([("id", id_type), *SELECTED_FIELDS, *PLACE_FIELDS])
        return [
            pa.field("id", id_type if group is None else group.type),
            *[SECTION, PAGE] * (self.per == "section"),
            *SUMMARY_FIELDS,
            *[pa.field("selected", pa.list_(item))] * self.details,
        ]

    @property
    def settings(self) -> dict[str, Any]:
        shape = {"tidy": self.style.tidy, "layout": self.style.layout, "per": self.per}
        return self.budget.record | {"details": self.details, **shape}

    def columns(self, batch: Batch) -> list[pa.Array]:
        borrowed = self.call.method.borrows
        ids, kept = batch.documents["id"], [c for n, c in batch.kept.items() if n not in borrowed]
        parts, places = None, []
        if self.per == "section":
            parts, rows, firsts = section_parts(batch)
            ids, *kept = (repeated(column, rows) for column in (ids, *kept))
            places = [section_column(batch, firsts), page_column(batch, firsts)]
        selection = select(batch, self.call, self.budget, self.style, parts)
        return [
            ids,
            *places,
            string_array(selection.texts),
            list_array(selection.offsets, number_array(_indices(batch, selection.sentences))),
            *([_selected(batch, selection)] if self.details else []),
            *kept,
        ]


@dataclass(frozen=True)
class PassageTable(SummaryTable):
    """A row for each document of a group that has a part in its summary, with that part."""

    def fields(self, id_type: pa.DataType, group: pa.Field | None, kept: Collection[str]) -> Fields:
        return [pa.field("id", id_type), SUMMARY_FIELDS[0]]

    def columns(self, batch: Batch) -> list[pa.Array]:
        selection = select(batch, self.call, self.budget, self.style._replace(apart=True))
        documents = _documents(batch.members, selection.sentences)
        documents = documents[np.diff(documents, prepend=-1) != 0]
        return [repeated(batch.members.documents["id"], documents), string_array(selection.texts)]


def _documents(batch: Batch, sentences: Ints) -> Ints:
    return batch.sentences.offsets.searchsorted(sentences, "right") - 1


def _indices(batch: Batch, chosen: Ints) -> Ints:
    """They count through a group's documents in the order of the input."""
    numbers = chosen if batch.input_order is None else batch.shared(input_places)[chosen]
    if batch.size == 1:
        return numbers
    return numbers - batch.sentences.offsets[_documents(batch, chosen)]


def _selected(batch: Batch, selection: Selection) -> pa.Array:
    """Each chosen sentence, as `rank` names and places it in its own document."""
    members, chosen = batch.members, selection.sentences
    offsets, spans = members.sentences.offsets, selection.spans
    documents = _documents(members, chosen)
    starts, ends = code_point_spans(members.text, spans._replace(offsets=offsets))
    columns = [
        repeated(members.documents["id"], documents),
        *map(number_array, (chosen - offsets[documents], starts[chosen], ends[chosen])),
        string_array(gather(batch.text.data, spans.starts[chosen], spans.ends[chosen])),
        number_array(selection.scores[chosen]),
        *place_columns(batch, chosen),
    ]
    names = ["id", *(field.name for field in (*SELECTED_FIELDS, *PLACE_FIELDS))]
    return list_array(selection.offsets, pa.StructArray.from_arrays(columns, names))
