"""The output table that adds columns to the input's own rows, all from one scan."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import pyarrow as pa

from sentrank.buffers import gather, list_array, number_array, string_array
from sentrank.engine.annotate.language import language_codes
from sentrank.engine.batch import Batch
from sentrank.engine.method import Call
from sentrank.engine.outputs.phrases import PhraseTable, first_spans
from sentrank.engine.outputs.tables import Fields, OutputTable
from sentrank.engine.phrases.methods import key_phrases
from sentrank.errors import InputError, excerpt

_SCORED = pa.struct([("start", pa.int64()), ("end", pa.int64()), ("score", pa.float64())])


class Addition(Protocol):
    """A column with one value for each document."""

    name: ClassVar[str]
    kind: ClassVar[pa.DataType]

    @property
    def calls(self) -> Sequence[Call]: ...

    @property
    def settings(self) -> dict[str, Any]: ...

    def column(self, batch: Batch) -> pa.Array: ...


@dataclass(frozen=True)
class Summary:
    name: ClassVar[str] = "summary"
    kind: ClassVar[pa.DataType] = pa.string()
    table: OutputTable

    @property
    def calls(self) -> Sequence[Call]:
        return self.table.calls

    @property
    def settings(self) -> dict[str, Any]:
        return self.table.settings

    def column(self, batch: Batch) -> pa.Array:
        names = [field.name for field in self.table.fields(pa.null(), None, ())]
        return self.table.columns(batch)[names.index(self.name)]


@dataclass(frozen=True)
class Keyphrases:
    name: ClassVar[str] = "keyphrases"
    kind: ClassVar[pa.DataType] = pa.list_(pa.string())
    table: PhraseTable

    @property
    def calls(self) -> Sequence[Call]:
        # The methods for sentences have the same names, and both are recorded by label.
        return [self.table.call._replace(label=self.name)]

    @property
    def settings(self) -> dict[str, Any]:
        return self.table.settings

    def column(self, batch: Batch) -> pa.Array:
        offsets, chosen, _ = key_phrases(batch, self.table.call, self.table.top)
        phrases = gather(batch.text.data, *first_spans(batch, chosen))
        return list_array(offsets, string_array(phrases))


@dataclass(frozen=True)
class SentenceScores:
    name: ClassVar[str] = "sentence_scores"
    kind: ClassVar[pa.DataType] = pa.list_(_SCORED)
    call: Call

    @property
    def calls(self) -> Sequence[Call]:
        return [self.call]

    @property
    def settings(self) -> dict[str, Any]:
        return {}

    def column(self, batch: Batch) -> pa.Array:
        numbers: tuple[Any, ...] = (*batch.code_points, self.call.scores(batch))
        items = pa.StructArray.from_arrays(list(map(number_array, numbers)), fields=list(_SCORED))
        return list_array(batch.sentences.offsets, items)


@dataclass(frozen=True)
class Language:
    name: ClassVar[str] = "language"
    kind: ClassVar[pa.DataType] = pa.string()

    @property
    def calls(self) -> Sequence[Call]:
        return []

    @property
    def settings(self) -> dict[str, Any]:
        return {}

    def column(self, batch: Batch) -> pa.Array:
        return language_codes(batch)


@dataclass(frozen=True)
class EnrichedTable:
    """A row for each of the input, with the additions after all of its own columns."""

    name: ClassVar[str] = "enriched"
    additions: tuple[Addition, ...]
    prefix: str = ""

    @property
    def calls(self) -> Sequence[Call]:
        return list(dict.fromkeys(call for each in self.additions for call in each.calls))

    @property
    def names(self) -> list[str]:
        return [self.prefix + each.name for each in self.additions]

    def fields(self, id_type: pa.DataType, group: pa.Field | None, kept: Collection[str]) -> Fields:
        # Most readers of tables take names that differ only in case for one.
        taken = {name.casefold(): name for name in kept}
        for name in self.names:
            if (clash := taken.get(name.casefold())) is not None:
                raise InputError(
                    f"the input has a column {excerpt(clash)} already; "
                    "give the new columns a prefix, as in --prefix sentrank_"
                )
        return list(map(pa.field, self.names, (each.kind for each in self.additions)))

    @property
    def settings(self) -> dict[str, Any]:
        own = {"add": [each.name for each in self.additions], "prefix": self.prefix}
        return own | {key: value for each in self.additions for key, value in each.settings.items()}

    def columns(self, batch: Batch) -> list[pa.Array]:
        return [*batch.kept.values(), *(each.column(batch) for each in self.additions)]
