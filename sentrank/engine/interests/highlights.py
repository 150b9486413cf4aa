"""The `highlights` column and setting: checked, and found in the text."""

from collections import Counter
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
from sentrank.jit.compiler import Floats, Ints
from sentrank.kernels.arrays import Strings
from sentrank.kernels.offsets import byte_positions
from sentrank.kernels.text.passages import Found, Searches, find_passages

MISSING = -1
OWN = 0  # The reader of highlights that name none, or that name `settings.reader`.
HEAVIEST = 1e12  # Squares of sums of weights must stay finite.
_MOST_QUOTED = 5
_ONE_MISSING = "had the highlight {}, which is not in the text"
_SOME_MISSING = "had highlights that are not in the text"
_ADVICE = "\ngive --ignore highlights if that column holds summaries"


class Highlights(NamedTuple):
    """A batch's highlights, by document: the column's, then those of the settings that it holds."""

    documents: Ints
    starts: Ints  # Byte positions in the batch's text, or `MISSING`.
    ends: Ints
    weights: Floats
    readers: Ints  # The same number for the same name.
    passages: Ints  # For one that is missing: the number of its text in `texts`.
    texts: Strings


class Common(NamedTuple):
    """The highlights of the settings. Only what is found is listed for each document."""

    texts: Strings
    weights: Floats  # How often each was given.
    found: Found


def common_highlights(batch: Batch) -> Common:
    counts = Counter(batch.settings.highlights or ())
    texts, wanted = encode(counts), len(counts)
    everywhere = Searches(np.array([0, wanted]), np.array([0]), np.array([batch.size]))
    found = _search(batch.text, texts, everywhere, batch.size + wanted)
    lacking = np.flatnonzero(np.bincount(found.passages, minlength=wanted) < batch.size)
    rows = np.arange(batch.size)
    if len(lacking) > _MOST_QUOTED:
        batch.note(_SOME_MISSING, rows[np.bincount(found.documents, minlength=batch.size) < wanted])
    else:
        for passage, text in zip(lacking, decoded(taken(texts, lacking)), strict=True):
            holders = found.documents[found.passages == passage]
            batch.note(_ONE_MISSING.format(excerpt(text)), np.setdiff1d(rows, holders))
    return Common(texts, np.array(list(counts.values()), np.float64), found)


def highlights(batch: Batch) -> Highlights:
    listed = batch.by_member(_listed)
    listed = listed._replace(documents=owners(batch.member_offsets)[listed.documents])
    if not batch.settings.highlights:
        return listed
    _, counts, found = batch.shared(common_highlights)
    none = np.zeros_like(found.passages)
    common = found.documents, found.starts, found.ends, counts[found.passages], none + OWN, none
    columns = [np.concatenate(pair) for pair in zip(listed[:-1], common, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return Highlights._make([*(column[order] for column in columns), listed.texts])


def _listed(batch: Batch) -> Highlights:
    """Those of the column."""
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
    passages = texts.add(strings_of(fields["text"])).astype(np.int64)
    numbers = np.where(named == own, OWN, named)
    listed = Highlights(owners(offsets), starts, ends, weights, numbers, passages, texts.strings)
    _locate(batch, listed)
    return listed


def passage_texts(marks: Highlights, chosen: Ints) -> Strings:
    """The texts that these highlights came with."""
    return taken(marks.texts, marks.passages[chosen])


def _locate(batch: Batch, marks: Highlights) -> None:
    """Search for each passage that came without a span, or with a span that does not hold it."""
    both = np.flatnonzero((marks.starts != MISSING) & (marks.passages != 0))
    if len(both):
        spans = gather(batch.text.data, marks.starts[both], marks.ends[both])
        held = _search_own(spans, passage_texts(marks, both), np.arange(len(both)))
        marks.starts[np.delete(both, held.passages)] = MISSING
    sought = np.flatnonzero(marks.starts == MISSING)
    if len(sought):
        found = _search_own(batch.text, passage_texts(marks, sought), marks.documents[sought])
        marks.ends[sought], places = MISSING, sought[found.passages]
        marks.starts[places], marks.ends[places] = found.starts, found.ends
    _report(batch, marks, np.flatnonzero(marks.starts == MISSING))


def _search_own(text: Strings, passages: Strings, documents: Ints) -> Found:
    """Look for each passage in one document. These are in rising order."""
    firsts, starts = np.unique(documents, return_index=True)
    searches = Searches(np.append(starts, len(documents)), firsts, firsts + 1)
    return _search(text, passages, searches, len(documents))


def _search(text: Strings, passages: Strings, searches: Searches, room: int) -> Found:
    found = Found._make(np.empty((4, room), np.int64))
    count = find_passages(text, character_kinds(), passages, searches, found)
    if count > room:
        return _search(text, passages, searches, count)
    return Found._make(column[:count] for column in found)


def _report(batch: Batch, marks: Highlights, missing: Ints) -> None:
    passages, documents = marks.passages[missing], marks.documents[missing]
    distinct, firsts = np.unique(passages, return_index=True)
    if len(distinct) > _MOST_QUOTED:
        batch.note(_SOME_MISSING + _ADVICE, np.unique(documents))
        return
    for passage, text in zip(distinct, decoded(passage_texts(marks, missing[firsts])), strict=True):
        message = _ONE_MISSING.format(excerpt(text)) + _ADVICE
        batch.note(message, np.unique(documents[passages == passage]))
