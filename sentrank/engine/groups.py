"""A batch whose rows are groups of documents. To a method, each looks like one long document."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentrank.buffers import (
    lengths_of,
    lists_of,
    number_array,
    offsets_of,
    owners,
    present,
    ranges,
    repeated,
    string_array,
    strings_of,
    values_of,
)
from sentrank.engine.annotate.blocks import Layout
from sentrank.engine.annotate.language import Identified, of_groups
from sentrank.engine.batch import Batch, Shared
from sentrank.engine.context import Context
from sentrank.engine.text.languages import named_languages
from sentrank.engine.text.lexicon import Scan
from sentrank.errors import BadDocumentsError
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.arrays import Sentences, Strings
from sentrank.kernels.text.structure import Placed
from sentrank.threads import lazy

_OF_THE_GROUP = ("query", "references", "answers", "keyphrases")


class BadMembersError(BadDocumentsError):
    """Some documents of the groups cannot be processed. Their rows are those of the input."""


class GroupBatch(Batch):
    """A group's documents are put in the order of their content, so that theirs decides nothing."""

    def __init__(
        self,
        documents: pa.RecordBatch,
        context: Context,
        kept: Mapping[str, pa.Array],
        offsets: Ints,
    ) -> None:
        """`offsets` group the `documents`, whose column `group` has each group's value."""
        self.input_documents, self.input_kept, self._offsets = documents, kept, offsets
        given = {
            name: column
            for name, column in zip(documents.schema.names, documents.columns, strict=True)
            if column.null_count < len(column) or name in ("id", "text", "group")
        }
        own = documents.select([name for name in given if name not in (*_OF_THE_GROUP, "group")])
        order = _content_order(given, offsets)
        self.origins = values_of(order)  # For each member, its input row.
        self._members = Batch(
            # Within a group the value is the same, and not all of its types have `take`.
            pc.call_function("take", [own, order]).append_column("group", given["group"]),
            context,
            {name: repeated(column, self.origins) for name, column in kept.items()},
        )
        data, bounds = self._members.text
        text = Strings(data, bounds[offsets])
        table = {
            "id": repeated(given["group"], offsets[:-1]),
            "text": string_array(text),
            **{name: self._first(given[name]) for name in _OF_THE_GROUP if name in given},
        }
        if "language" in given:  # The group's own texts, such as its query, are read in it.
            rows = self.origins[offsets[:-1]]
            if "query" in given:
                own_query = repeated(table["query"], owners(offsets))
                is_asking = values_of(pc.equal(given["query"], own_query), False)
                asking = self.origins[self._first_rows(is_asking[self.origins])]
                rows = np.where(_filled(table["query"]), asking, rows)
            table["language"] = repeated(given["language"], rows)
        firsts = {name: self._first(column) for name, column in kept.items()}
        super().__init__(pa.record_batch(table), context, firsts, text)

    @property
    def members(self) -> Batch:
        return self._members

    @property
    def member_offsets(self) -> Ints:
        return self._offsets

    @lazy
    def input_members(self) -> Ints:
        """The members in input order."""
        return self.origins.argsort()

    @property
    def input_order(self) -> Ints:
        return self.shared(_input_order)

    def by_member(self, function: Callable[..., Shared], *arguments: Any, **options: Any) -> Shared:
        try:
            result = function(self._members, *arguments, **options)
        except BadDocumentsError as error:
            reasons = {self.origins[row]: reason for row, reason in error.reasons.items()}
            raise BadMembersError(reasons) from None
        for message, rows in self._members.notes.items():
            self.note(message, np.unique(self._offsets.searchsorted(rows, "right") - 1))
        return result

    def has(self, *names: str) -> bool:
        return super().has(*names) or self._members.has(*names)

    @lazy
    def identified(self) -> Identified:
        own = self.by_member(lambda members: members.identified)
        named = named_languages(self.given("language"), self.size, self.settings.language)
        return of_groups(own, self._members.text, self._offsets, named)

    @lazy
    def layout(self) -> Layout:
        own = self.by_member(lambda members: members.layout)
        return own._replace(blocks=own.blocks._replace(offsets=own.blocks.offsets[self._offsets]))

    @lazy
    def placed(self) -> Placed:
        return self.by_member(lambda members: members.placed)

    @lazy
    def sentences(self) -> Sentences:
        own = self.by_member(lambda members: members.sentences)
        return own._replace(offsets=own.offsets[self._offsets])

    @lazy
    def code_points(self) -> tuple[Ints, Ints]:
        """They count from the start of a sentence's own document."""
        return self.by_member(lambda members: members.code_points)

    @lazy
    def scan(self) -> Scan:
        return self.by_member(lambda members: members.scan)

    def _first(self, column: pa.Array) -> pa.Array:
        return repeated(column, self._first_rows(_filled(column)))

    def _first_rows(self, filled: Bools) -> Ints:
        """Each group's first row that is filled, or else its first."""
        starts, ends = self._offsets[:-1], self._offsets[1:]
        if np.count_nonzero(filled) == len(filled):
            return starts
        rows = np.concatenate([filled.nonzero()[0], [len(filled)]])
        found = rows[rows.searchsorted(starts)]
        return np.where(found < ends, found, starts)


def _filled(column: pa.Array) -> Bools:
    """Which values are neither null nor empty."""
    if column.type == pa.string():
        return lengths_of(strings_of(column).offsets) > 0
    if pa.types.is_list(column.type):
        return lengths_of(lists_of(column)[0]) > 0
    return present(column)


def _content_order(columns: dict[str, pa.Array], offsets: Ints) -> pa.Array:
    keys = {"group": number_array(owners(offsets))} if len(offsets) > 2 else {}
    keys |= {name: columns[name] for name in ("text", "title", "language", "id") if name in columns}
    order = pc.call_function("sort_indices", [pa.record_batch(keys)], _rising(len(keys)))
    return order.view(pa.int64())


@cache
def _rising(keys: int) -> pc.SortOptions:
    return pc.SortOptions([(key, "ascending") for key in range(keys)])


def _input_order(batch: GroupBatch) -> Ints:
    offsets = batch.by_member(lambda members: members.sentences.offsets)
    counts = lengths_of(offsets)[batch.input_members]
    return ranges(offsets[batch.input_members], offsets_of(counts))
