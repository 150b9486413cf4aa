"""The discourse units of a batch, which can be scored in place of its sentences."""

import numpy as np
import pyarrow as pa

from sentrank.buffers import fields_of, offsets_of, owners, values_of
from sentrank.engine.refusals import refuse_items
from sentrank.engine.text.unicode import character_kinds
from sentrank.kernels.arrays import Sentences, Spans, Strings
from sentrank.kernels.discourse.units import LACKING, misplaced_units, trim_spans
from sentrank.kernels.offsets import byte_positions


def given_units(text: Strings, column: pa.Array) -> Spans:
    """The `units` column. Documents whose units do not lie in their text are refused."""
    offsets, fields = fields_of(column)
    units = Spans(offsets, values_of(fields["start"], LACKING), values_of(fields["end"], LACKING))
    refuse_items(
        offsets,
        misplaced_units(text, units),
        lambda row, unit: (
            f"unit {unit - offsets[row]} runs from {fields['start'][unit]} to "
            f"{fields['end'][unit]}, but units must lie in the text, in order and without overlap"
        ),
    )
    return units


def unit_spans(text: Strings, units: Spans, sentences: Sentences) -> Sentences:
    """The units that the text has, to be scored in place of its `sentences`."""
    located, documents = units.starts != LACKING, len(text.offsets) - 1
    rows = owners(units.offsets)[located]
    offsets = offsets_of(np.bincount(rows, minlength=documents))
    starts, ends = trim_spans(
        text.data,
        character_kinds(),
        byte_positions(text, offsets, units.starts[located]),
        byte_positions(text, offsets, units.ends[located]),
    )
    rows, starts, ends = (array[starts < ends] for array in (rows, starts, ends))
    latest = np.searchsorted(sentences.starts, starts, "right")  # Counted from 1.
    paragraphs = np.append(0, sentences.paragraphs)[latest] * (latest > sentences.offsets[rows])

    sentence_rows = owners(sentences.offsets)
    default = (np.diff(units.offsets) == 0)[sentence_rows]
    rows = np.append(rows, sentence_rows[default])
    order = np.argsort(rows, kind="stable")
    pairs = zip((starts, ends, paragraphs), sentences[1:], strict=True)
    return Sentences(
        offsets_of(np.bincount(rows, minlength=documents)),
        *(np.append(own, other[default])[order] for own, other in pairs),
    )
