"""What all output tables have in common."""

from collections.abc import Collection, Sequence
from typing import Any, ClassVar, Protocol

import pyarrow as pa

from sentrank.buffers import repeated
from sentrank.engine.batch import Batch
from sentrank.engine.method import Call
from sentrank.errors import InputError
from sentrank.jit.compiler import Ints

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
