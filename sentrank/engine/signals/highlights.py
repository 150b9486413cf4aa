"""The `highlights` column and setting: checked, and found in the text."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import (
    decoded,
    encode,
    fields_of,
    gather,
    owners,
    present,
    strings_of,
    taken,
    values_of,
)
from sentrank.engine.batch import Batch
from sentrank.engine.refusals import refuse_items
from sentrank.engine.text.string_table import StringTable
from sentrank.engine.text.unicode import character_kinds
from sentrank.errors import excerpt
from sentrank.kernels.arrays import Strings
from sentrank.kernels.compiler import Floats, Ints
from sentrank.kernels.offsets import byte_positions
from sentrank.kernels.text.search import find_passages

MISSING = -1
OWN = 0  # The reader of highlights that name none, or that name `settings.reader`.
HEAVIEST = 1e12  # Squares of sums of weights must stay finite.
_MOST_QUOTED = 5


class Highlights(NamedTuple):
    """A batch's highlights, by document: first the column's, then those of the settings."""

    documents: Ints
    starts: Ints  # Byte positions in the batch's text, or `MISSING`.
    ends: Ints
    weights: Floats
    readers: Ints  # The same number for the same name.
    passages: Ints  # For one that is missing: the number of its text in `texts`.
    texts: Strings


def highlights(batch: Batch) -> Highlights:
    offsets, fields = fields_of(batch.column("highlights"))
    starts = byte_positions(batch.text, offsets, values_of(fields["start"], MISSING))
    ends = byte_positions(batch.text, offsets, values_of(fields["end"], MISSING))
    has_span, weights = present(fields["start"]), values_of(fields["weight"], 1.0)

    def name(row: int, item: int) -> str:
        return f"highlight {item - offsets[row]}"

    refuse_items(
        offsets,
        (has_span != present(fields["end"])) | ~(has_span | present(fields["text"])),
        lambda row, item: f"{name(row, item)} needs a text, or both a start and an end",
    )
    refuse_items(
        offsets,
        has_span & ~((starts >= 0) & (starts <= ends)),
        lambda row, item: (
            f"{name(row, item)} runs from {fields['start'][item]} to {fields['end'][item]}, "
            f"which is no span of a text of {len(batch.documents['text'][row].as_py() or ''):,} "
            "code points"
        ),
    )
    refuse_items(
        offsets,
        ~((weights >= 0) & (weights <= HEAVIEST)),
        lambda row, item: (
            f"{name(row, item)} has the weight {weights[item]}, "
            f"but weights run from 0 to {HEAVIEST:g}"
        ),
    )
    texts, readers = StringTable(), StringTable()
    own = readers.add(encode([batch.settings.reader or ""]))
    named = readers.add(strings_of(fields["reader"])).astype(np.int64)
    listed = (
        owners(offsets),
        starts,
        ends,
        weights,
        np.where(named == own, OWN, named),
        texts.add(strings_of(fields["text"])).astype(np.int64),
    )
    common = texts.add(encode(batch.settings.highlights or ()))
    everywhere = (
        np.repeat(np.arange(batch.size), len(common)),
        *(np.full(batch.size * len(common), value) for value in (MISSING, MISSING, 1.0, OWN)),
        np.tile(common, batch.size),
    )
    columns = [np.concatenate(pair) for pair in zip(listed, everywhere, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return _located(batch, Highlights._make([*(c[order] for c in columns), texts.strings]))


def passage_texts(marks: Highlights, chosen: Ints) -> Strings:
    """The texts that these highlights came with."""
    return taken(marks.texts, marks.passages[chosen])


def _located(batch: Batch, marks: Highlights) -> Highlights:
    """Search for each passage that came without a span, or with a span that does not hold it."""
    kinds = character_kinds()
    both = np.flatnonzero((marks.starts != MISSING) & (marks.passages != 0))
    if len(both):
        spans = gather(batch.text.data, marks.starts[both], marks.ends[both])
        held, _ = find_passages(spans, kinds, passage_texts(marks, both), np.arange(len(both)))
        marks.starts[both[held == MISSING]] = MISSING
    sought = np.flatnonzero(marks.starts == MISSING)
    if len(sought):
        marks.starts[sought], marks.ends[sought] = find_passages(
            batch.text, kinds, passage_texts(marks, sought), marks.documents[sought]
        )
    _report(batch, marks, np.flatnonzero(marks.starts == MISSING))
    return marks


def _report(batch: Batch, marks: Highlights, missing: Ints) -> None:
    passages, documents = marks.passages[missing], marks.documents[missing]
    distinct, firsts = np.unique(passages, return_index=True)
    if len(distinct) > _MOST_QUOTED:
        batch.note("had highlights that are not in the text", np.unique(documents))
        return
    for passage, text in zip(distinct, decoded(passage_texts(marks, missing[firsts])), strict=True):
        message = f"had the highlight {excerpt(text)}, which is not in the text"
        batch.note(message, np.unique(documents[passages == passage]))
