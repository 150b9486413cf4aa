"""The Arrow types of sentrank's tables. Readers bring every input to `DOCUMENT_TYPES`."""

from functools import cache
from typing import Literal

import pyarrow as pa

SCHEMA_VERSION = 1
METADATA_KEY = b"sentrank"
MAX_DOCUMENT_BYTES = 64 << 20

# A highlight has `text`, or `start` and `end` in code points. A null weight is 1.
HIGHLIGHT = pa.struct(
    [
        ("text", pa.string()),
        ("start", pa.int64()),
        ("end", pa.int64()),
        ("reader", pa.string()),
        ("weight", pa.float64()),
    ]
)

# Code points in the document's text; both are null for a unit that the text lacks.
UNIT = pa.struct([("start", pa.int64()), ("end", pa.int64())])

# Node i is unit i while units last, and inner nodes follow. A root has a null parent.
NODE = pa.struct(
    [
        ("parent", pa.int64()),
        ("nucleus", pa.bool_()),
        ("parenthetical", pa.bool_()),
        ("relation", pa.string()),
    ]
)

# Nulls mean directed, of weight 1 and not secondary.
EDGE = pa.struct(
    [
        ("source", pa.int64()),
        ("target", pa.int64()),
        ("directed", pa.bool_()),
        ("weight", pa.float64()),
        ("relation", pa.string()),
        ("secondary", pa.bool_()),
    ]
)

BlockKind = Literal[
    "paragraph", "title", "heading", "item", "turn", "row", "code", "caption", "note", "aside"
]

# Code points in the document's text. `level` counts from 1: a heading's rank, or an item's depth.
# The row that is its table's header has the level 1, and other rows have none.
TEXT_BLOCK = pa.struct(
    [
        ("start", pa.int64()),
        ("end", pa.int64()),
        ("kind", pa.string()),
        ("level", pa.int64()),
        ("page", pa.int64()),
        ("speaker", pa.string()),
    ]
)

# `id` is not listed: it keeps its integer or string type.
DOCUMENT_TYPES: dict[str, pa.DataType] = {
    "text": pa.string(),
    "text_blocks": pa.list_(TEXT_BLOCK),
    "sentences": pa.list_(pa.string()),
    "language": pa.string(),
    "highlights": pa.list_(HIGHLIGHT),
    "query": pa.string(),
    "ratings": pa.list_(pa.list_(pa.float64())),
    "references": pa.list_(pa.string()),
    "units": pa.list_(UNIT),
    "tree": pa.list_(NODE),
    "edges": pa.list_(EDGE),
}


# These are read only when asked for, and `read` leaves them as they came.
COLUMN_TYPES = DOCUMENT_TYPES | {
    "answers": pa.list_(pa.string()),
    "keyphrases": pa.list_(pa.string()),
    "title": pa.string(),
}

SENTENCE_FIELDS = [
    pa.field("sentence_index", pa.int64()),
    pa.field("paragraph_index", pa.int64()),
    pa.field("start", pa.int64()),
    pa.field("end", pa.int64()),
    pa.field("text", pa.string()),
]

SUMMARY_FIELDS = [
    pa.field("summary", pa.string()),
    pa.field("sentence_indices", pa.list_(pa.int64())),
]

PHRASE_FIELDS = [
    pa.field("phrase", pa.string()),
    pa.field("rank", pa.int64()),
    pa.field("score", pa.float64()),
    *SENTENCE_FIELDS[2:4],
    pa.field("count", pa.int64()),
]

# Of each item of `selected`, after its document's id.
SELECTED_FIELDS = [SENTENCE_FIELDS[0], *SENTENCE_FIELDS[2:], pa.field("score", pa.float64())]


@cache
def stemmer_version() -> str:
    """Releases of PyStemmer stem some words differently, so what is stored or shared names one."""
    from importlib.metadata import version

    return version("PyStemmer")
