"""The output tables. Each knows its schema, and builds its rows for a batch."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
import pyarrow as pa

from sentrank.buffers import (
    gather,
    lengths_of,
    list_array,
    number_array,
    owners,
    places,
    repeated,
    string_array,
)
from sentrank.engine.batch import Batch
from sentrank.engine.method import Call
from sentrank.engine.select.selection import Selection, input_places, select
from sentrank.engine.select.summary_text import summary_texts
from sentrank.errors import InputError
from sentrank.jit.compiler import Ints
from sentrank.kernels.arrays import Sentences
from sentrank.kernels.offsets import code_point_spans
from sentrank.schema import SELECTED_FIELDS, SENTENCE_FIELDS, SUMMARY_FIELDS
from sentrank.settings import Budget

Fields = list[pa.Field]


class OutputTable(Protocol):
    """What a run needs to know of a table in order to stream it, or to write it as parts.

    A table is hashable, and equal to any other that gives the same rows.
    """

    name: ClassVar[str]

    def __hash__(self) -> int: ...

    @property
    def calls(self) -> Sequence[Call]:
        """The methods that it uses."""

    def fields(self, id_type: pa.DataType, group: pa.Field | None, kept: Collection[str]) -> Fields:
        """The columns before the kept ones, for documents that may be in a `group`."""

    @property
    def settings(self) -> dict[str, Any]:
        """What the output records of it."""

    def columns(self, batch: Batch) -> list[pa.Array]:
        """A batch's rows: the `fields` and the kept columns."""


@dataclass(frozen=True)
class SentenceTable:
    """A row for each sentence, with a score and a rank for each method."""

    name: ClassVar[str] = "sentences"
    calls: Sequence[Call]

    def fields(self, id_type: pa.DataType, group: pa.Field | None, kept: Collection[str]) -> Fields:
        scores = (((c.label, pa.float64()), (f"{c.label}_rank", pa.int64())) for c in self.calls)
        own = [pa.field("id", id_type), *SENTENCE_FIELDS]
        own += (pa.field(*field) for pair in scores for field in pair)
        names = [field.name for field in own]
        for name in {name for name in names if names.count(name) > 1}:
            raise InputError(
                f"the output would have two columns named {name!r}; rename the function"
            )
        return with_group(own, group, kept)

    @property
    def settings(self) -> dict[str, Any]:
        return {}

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
        return [
            repeated(batch.members.documents["id"], documents),
            *map(number_array, positions),
            string_array(gather(batch.text.data, starts, ends)),
            *map(number_array, scores),
            *carried(batch, documents),
        ]


def with_group(own: Fields, group: pa.Field | None, kept: Collection[str]) -> Fields:
    """A table whose rows belong to documents shows their group, unless it does so anyway."""
    if group is None or group.name in ("id", *kept):
        return own
    if any(field.name == group.name for field in own):
        raise InputError(f"cannot group by {group.name!r}: the output has a column of that name")
    return [*own, group]


def carried(batch: Batch, documents: Ints) -> list[pa.Array]:
    """The group and the kept columns of these `members`."""
    members, is_shown = batch.members, batch.settings.group_by in (None, "id", *batch.kept)
    group = [] if is_shown else [members.documents["group"]]
    return [repeated(column, documents) for column in (*group, *members.kept.values())]


def _with_sentences(batch: Batch) -> Sentences:
    empty = np.flatnonzero(lengths_of(batch.sentences.offsets) == 0)
    if batch.settings.group_by is None:
        batch.note("with no sentences gave no rows", empty)
    else:
        batch.note("had documents with no sentences, which gave no rows", empty)
    return batch.sentences


@dataclass(frozen=True)
class SummaryTable:
    """A row for each document or group, with its summary."""

    name: ClassVar[str] = "summaries"
    call: Call
    budget: Budget
    details: bool = False
    tidy: bool = False

    @property
    def calls(self) -> Sequence[Call]:
        return [self.call]

    def fields(self, id_type: pa.DataType, group: pa.Field | None, kept: Collection[str]) -> Fields:
        own = [pa.field("id", id_type if group is None else group.type), *SUMMARY_FIELDS]
        selected = pa.field("selected", pa.list_(pa.struct([("id", id_type), *SELECTED_FIELDS])))
        return [*own, selected] if self.details else own

    @property
    def settings(self) -> dict[str, Any]:
        return self.budget.record | {"details": self.details, "tidy": self.tidy}

    def columns(self, batch: Batch) -> list[pa.Array]:
        selection = select(batch, self.call, self.budget, self.tidy)
        offsets, chosen = selection.offsets, selection.sentences
        texts, indices = summary_texts(batch, selection.spans, offsets, chosen, self.tidy)
        if batch.input_order is not None:
            indices += input_places(batch)[chosen] - chosen
        return [
            batch.documents["id"],
            string_array(texts),
            list_array(offsets, number_array(indices)),
            *([_selected(batch, selection)] if self.details else []),
            *(
                column
                for name, column in batch.kept.items()
                if name not in self.call.method.borrows
            ),
        ]


def _selected(batch: Batch, selection: Selection) -> pa.Array:
    """Each chosen sentence, as `rank` names and places it in its own document."""
    members, chosen = batch.members, selection.sentences
    offsets, spans = members.sentences.offsets, selection.spans
    documents = offsets.searchsorted(chosen, "right") - 1
    starts, ends = code_point_spans(members.text, spans._replace(offsets=offsets))
    columns = [
        repeated(members.documents["id"], documents),
        *map(number_array, (chosen - offsets[documents], starts[chosen], ends[chosen])),
        string_array(gather(batch.text.data, spans.starts[chosen], spans.ends[chosen])),
        number_array(selection.scores[chosen]),
    ]
    names = ["id", *(field.name for field in SELECTED_FIELDS)]
    return list_array(selection.offsets, pa.StructArray.from_arrays(columns, names))
