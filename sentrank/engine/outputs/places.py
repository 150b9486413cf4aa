"""Where in the structure of its document a sentence stands."""

import numpy as np
import pyarrow as pa

from sentrank.buffers import encode, number_array, string_array, taken
from sentrank.engine.annotate.blocks import KINDS
from sentrank.engine.annotate.sections import heading_texts, sections
from sentrank.engine.batch import Batch
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.arrays import HEADING, PARAGRAPH, Strings

SECTION, PAGE = pa.field("section", pa.string()), pa.field("page", pa.int64())
PLACE_FIELDS = [pa.field("kind", pa.string()), SECTION, PAGE, pa.field("speaker", pa.string())]
_KINDS = encode(KINDS)


def place_columns(batch: Batch, sentences: Ints) -> list[pa.Array]:
    """The values of `PLACE_FIELDS`. Text outside any block is a paragraph, or else a heading."""
    kinds = batch.sentence_kinds[sentences] if len(batch.sentence_kinds) else PARAGRAPH
    is_heading = batch.shared(sections).is_heading[sentences]
    kinds = np.where(is_heading & (kinds == PARAGRAPH), HEADING, kinds)
    return [
        string_array(taken(_KINDS, kinds)),
        section_column(batch, sentences),
        page_column(batch, sentences),
        _strings(batch.speakers, _blocks(batch, sentences)),
    ]


def section_column(batch: Batch, sentences: Ints) -> pa.Array:
    """The sentence -1 stands for none, here and in `page_column`."""
    found = batch.shared(sections)
    used, rows = np.unique(_at(found.numbers, sentences), return_inverse=True)
    known = used[used >= 0]
    texts = heading_texts(batch, known)
    return _strings(texts, rows - (len(used) - len(known)))


def page_column(batch: Batch, sentences: Ints) -> pa.Array:
    pages = np.append(batch.blocks.pages, 0)[_blocks(batch, sentences)]
    return _with_nulls(number_array(pages), pages > 0)


def _blocks(batch: Batch, sentences: Ints) -> Ints:
    return _at(batch.sentence_blocks, sentences)


def _at(numbers: Ints, sentences: Ints) -> Ints:
    return np.where(sentences < 0, -1, numbers[sentences] if len(numbers) else -1)


def _strings(texts: Strings, numbers: Ints) -> pa.Array:
    """An empty text is null, and so is the number -1."""
    texts = Strings(texts.data, np.append(texts.offsets, texts.offsets[-1]))
    texts = taken(texts, numbers % (len(texts.offsets) - 1))
    return _with_nulls(string_array(texts), np.diff(texts.offsets) > 0)


def _with_nulls(array: pa.Array, is_known: Bools) -> pa.Array:
    validity = pa.py_buffer(np.packbits(is_known, bitorder="little"))
    return pa.Array.from_buffers(array.type, len(array), [validity, *array.buffers()[1:]])
