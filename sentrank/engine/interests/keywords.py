"""What a reader cares about: a weight for each term of their highlights and their query."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import encode, gather, offsets_of, owners, strings_of
from sentrank.engine.batch import Batch
from sentrank.engine.interests.highlights import (
    MISSING,
    OWN,
    common_highlights,
    highlights,
    passage_texts,
)
from sentrank.engine.interests.queries import UNMATCHED, has_queries
from sentrank.engine.refusals import refuse
from sentrank.errors import excerpt
from sentrank.jit.compiler import Floats, Ids, Ints
from sentrank.kernels.arrays import STOP, Strings
from sentrank.kernels.scoring.keywords import (
    Interests,
    SharedPassages,
    own_terms,
    resemblances,
    shared_terms,
)
from sentrank.kernels.text.passages import Found
from sentrank.schema import MAX_DOCUMENT_BYTES

# A passage of k terms gives each of them its weight / √k, so one marked word counts in full.
MARKED, CONTEXT = 10.0, 2.0
SETTINGS = ("highlights", "reader", "query")
MOST_COVERAGE = 500  # How many times over highlights may cover a text; it bounds memory.


class _Entries(NamedTuple):
    """The terms of passages, with a weight for each."""

    passages: Ints  # For each term: the passage, or the group of passages, that it came from.
    terms: Ids
    weights: Floats


_NO_ENTRIES = _Entries(np.empty(0, np.int64), np.empty(0, np.uint32), np.empty(0))
_NOTHING_HELD = Found._make(np.empty((4, 0), np.int64))


def no_interests(batch: Batch) -> Interests:
    return Interests(np.zeros(batch.size + 1, np.int64), np.empty(0, np.uint32), np.empty(0))


def has_highlights(batch: Batch) -> bool:
    return bool(batch.settings.highlights or batch.settings.reader) or batch.has("highlights")


def interests(batch: Batch, with_missing: bool, with_query: bool = True) -> Interests:
    """The weights of the terms that the reader cares about, grouped by document.

    The words of a highlight that is not in the text count as a query's do: always for one of the
    settings, and `with_missing` for one of the column.
    """
    parts = []
    if has_highlights(batch):
        parts.append(_highlighted(batch, with_missing))
    if with_query and has_queries(batch):
        parts.append(_queried(batch))
    if not parts:
        return no_interests(batch)
    return _grouped(_joined(parts), batch.size)


def _highlighted(batch: Batch, with_missing: bool) -> _Entries:
    """The terms of highlights and of the sentences that hold them, by document."""
    marks = batch.shared(highlights)
    found = np.flatnonzero(marks.starts < marks.ends)
    missing = np.flatnonzero((marks.starts == MISSING) & with_missing)
    starts, ends = marks.starts[found], marks.ends[found]
    context = _sentences_around(batch, starts, ends)
    coverage = np.bincount(marks.documents[found], context[1] - context[0], batch.size)
    refuse(
        coverage > np.minimum(MOST_COVERAGE * np.diff(batch.text.offsets), MAX_DOCUMENT_BYTES),
        lambda _: (
            f"its highlights' sentences come to over {MOST_COVERAGE} times its text, or over "
            f"{MAX_DOCUMENT_BYTES >> 20} MiB; merge equal highlights and add up their weights"
        ),
    )
    parts = []
    for chosen, texts, weight in (
        (found, gather(batch.text.data, starts, ends), MARKED),
        (found, gather(batch.text.data, *context), CONTEXT),
        (missing, passage_texts(marks, missing), MARKED),
    ):
        entries = _entries(batch, texts, marks.documents[chosen], weight * marks.weights[chosen])
        parts.append(entries._replace(passages=chosen[entries.passages]))
    numbers, terms, weights = _joined(parts)
    entries, readers = _Entries(marks.documents[numbers], terms, weights), marks.readers[numbers]
    if batch.settings.highlights:
        texts, counts, held = batch.shared(common_highlights)
        lacking = _common_entries(batch, np.arange(batch.size), texts, MARKED * counts, held)
        entries = _joined([entries, lacking])
        readers = np.append(readers, np.full(len(lacking.terms), OWN))
    if not batch.settings.reader:
        return entries
    if not batch.settings.highlights:
        batch.note(
            f"had no highlights by the reader {excerpt(batch.settings.reader)}, "
            "so no other reader's counted",
            np.setdiff1d(np.arange(batch.size), marks.documents[marks.readers == OWN]),
        )
    return entries._replace(weights=entries.weights * _influence(batch, entries, readers))


def _sentences_around(batch: Batch, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Spans, widened to the whole of each sentence that they touch."""
    sentences = batch.sentences
    firsts = np.append(sentences.starts, len(batch.text.data))
    lasts = np.append(0, sentences.ends)
    return (
        np.minimum(starts, firsts[np.searchsorted(sentences.ends, starts, "right")]),
        np.maximum(ends, lasts[np.searchsorted(sentences.starts, ends)]),
    )


def _influence(batch: Batch, entries: _Entries, readers: Ints) -> Floats:
    """For each entry: how much its reader's highlights resemble those of `settings.reader`."""
    # Every document has a group for its own reader, which sorts first, even if it is empty.
    width = int(readers.max(initial=OWN)) + 1
    own_keys = np.arange(batch.size) * width + OWN
    keys = entries.passages * width + readers
    known = np.union1d(keys, own_keys)
    groups, own_groups = np.searchsorted(known, keys), np.searchsorted(known, own_keys)
    wanted = _grouped(entries._replace(passages=groups), len(known))
    cosines = resemblances(wanted, own_groups[known // width], batch.words.vocabulary_size)
    cosines[own_groups] = 1.0
    return cosines[groups]


def _queried(batch: Batch) -> _Entries:
    """The terms of each document's own query, or else of the common one."""
    queries, rows = strings_of(batch.column("query")), np.arange(batch.size)
    has_own = np.diff(queries.offsets) > 0
    parts = []
    if has_own.any():
        parts.append(_entries(batch, queries, rows, np.full(batch.size, MARKED)))
    if query := batch.settings.query:
        parts.append(_common_entries(batch, rows[~has_own], encode([query]), np.full(1, MARKED)))
    entries = _joined(parts)
    asked = rows if query else rows[has_own]
    batch.note(UNMATCHED, np.setdiff1d(asked, entries.passages))
    return entries


def _common_entries(
    batch: Batch, documents: Ints, texts: Strings, weights: Floats, held: Found = _NOTHING_HELD
) -> _Entries:
    """The terms of passages that these documents share, but for the passages that each has `held`.

    The passages are read once for each language, and a term has one entry in a document.
    """
    parts, count, languages = [], len(weights), batch.languages.indices[documents]
    bounds = offsets_of(np.bincount(held.documents, minlength=batch.size))
    for language in np.unique(languages):
        rows = documents[languages == language]
        words = batch.words_of(texts, np.full(count, rows[0]))
        pairs = np.unique(words.terms.astype(np.int64) * count + owners(words.offsets))
        terms, holders = np.divmod(pairs[pairs // count != STOP], count)
        by_term = offsets_of(np.bincount(terms, minlength=words.vocabulary_size))
        passages = SharedPassages(by_term, holders, weights, bounds, held.passages)
        found = shared_terms(batch.sentences.offsets, batch.words, rows, passages)
        parts.append(_Entries(rows[owners(found.offsets)], found.terms, found.weights))
    return _joined(parts)


def _entries(batch: Batch, texts: Strings, documents: Ints, weights: Floats) -> _Entries:
    words = batch.words_of(texts, documents)
    offsets, terms = own_terms(batch.sentences.offsets, batch.words, words, documents)
    passages = owners(offsets)
    return _Entries(passages, terms, weights[passages] / np.sqrt(np.diff(offsets)[passages]))


def _joined(parts: list[_Entries]) -> _Entries:
    return _Entries._make(map(np.concatenate, zip(_NO_ENTRIES, *parts, strict=True)))


def _grouped(entries: _Entries, groups: int) -> Interests:
    order = np.argsort(entries.passages, kind="stable")
    offsets = offsets_of(np.bincount(entries.passages, minlength=groups))
    return Interests(offsets, entries.terms[order], entries.weights[order])
