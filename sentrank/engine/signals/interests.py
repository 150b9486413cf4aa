"""What a reader cares about: a weight for each term of their highlights and their query."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import encode, gather, offsets_of, owners, strings_of
from sentrank.engine.batch import Batch
from sentrank.engine.refusals import refuse
from sentrank.engine.signals.highlights import MISSING, OWN, Highlights, highlights, passage_texts
from sentrank.errors import excerpt
from sentrank.kernels.arrays import Strings
from sentrank.kernels.compiler import Floats, Ids, Ints
from sentrank.kernels.scoring.keywords import Interests, own_terms, resemblances
from sentrank.schema import MAX_DOCUMENT_BYTES

# A passage of k terms gives each of them its weight / √k, so one marked word counts in full.
MARKED, CONTEXT = 10.0, 2.0
MOST_COVERAGE = 500  # How many times over highlights may cover a text; it bounds memory.


class _Entries(NamedTuple):
    """The terms of passages, with a weight for each."""

    passages: Ints  # For each term: the passage, or the group of passages, that it came from.
    terms: Ids
    weights: Floats


def no_interests(batch: Batch) -> Interests:
    return Interests(np.zeros(batch.size + 1, np.int64), np.empty(0, np.uint32), np.empty(0))


def has_interests(batch: Batch) -> bool:
    settings = batch.settings
    return bool(settings.highlights or settings.reader or settings.query) or batch.has(
        "highlights", "query"
    )


def interests(batch: Batch) -> Interests:
    """The weights of the terms that the reader cares about, grouped by document."""
    settings, parts = batch.settings, []
    if settings.highlights or settings.reader or batch.has("highlights"):
        parts.append(_highlighted(batch))
    if settings.query or batch.has("query"):
        parts.append(_queried(batch))
    if not parts:
        return no_interests(batch)
    return _grouped(_joined(parts), batch.size)


def _highlighted(batch: Batch) -> _Entries:
    """The terms of highlights and of the sentences that hold them, by document."""
    marks = batch.shared(highlights)
    found = np.flatnonzero(marks.starts < marks.ends)
    missing = np.flatnonzero(marks.starts == MISSING)  # Their words still count, as a query's do.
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
    numbers, terms, weights = entries = _joined(parts)
    if batch.settings.reader:
        weights = weights * _influence(batch, marks, entries)
    return _Entries(marks.documents[numbers], terms, weights)


def _sentences_around(batch: Batch, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Spans, widened to the whole of each sentence that they touch."""
    sentences = batch.sentences
    firsts = np.append(sentences.starts, len(batch.text.data))
    lasts = np.append(0, sentences.ends)
    return (
        np.minimum(starts, firsts[np.searchsorted(sentences.ends, starts, "right")]),
        np.maximum(ends, lasts[np.searchsorted(sentences.starts, ends)]),
    )


def _influence(batch: Batch, marks: Highlights, entries: _Entries) -> Floats:
    """For each entry: how much its reader's highlights resemble those of `settings.reader`."""
    # Every document has a group for its own reader, which sorts first, even if it is empty.
    width = int(marks.readers.max(initial=OWN)) + 1
    own_keys = np.arange(batch.size) * width + OWN
    keys = (marks.documents * width + marks.readers)[entries.passages]
    known = np.union1d(keys, own_keys)
    groups, own_groups = np.searchsorted(known, keys), np.searchsorted(known, own_keys)
    readers = _grouped(entries._replace(passages=groups), len(known))
    cosines = resemblances(readers, own_groups[known // width], batch.words.vocabulary_size)
    batch.note(
        f"had no highlights by the reader {excerpt(batch.settings.reader or '')}, "
        "so no other reader's counted",
        np.setdiff1d(np.arange(batch.size), marks.documents[marks.readers == OWN]),
    )
    cosines[own_groups] = 1.0
    return cosines[groups]


def _queried(batch: Batch) -> _Entries:
    """The terms of each document's own query, or else of the common one."""
    data, offsets = strings_of(batch.column("query"))
    has_own = np.diff(offsets) > 0
    data = np.concatenate([data, encode([batch.settings.query or ""]).data])
    starts = np.where(has_own, offsets[:-1], offsets[-1])
    queries = gather(data, starts, np.where(has_own, offsets[1:], len(data)))
    entries = _entries(batch, queries, np.arange(batch.size), np.full(batch.size, MARKED))
    asked = np.flatnonzero(np.diff(queries.offsets))
    batch.note("had no term of the query", np.setdiff1d(asked, entries.passages))
    return entries


def _entries(batch: Batch, texts: Strings, documents: Ints, weights: Floats) -> _Entries:
    words = batch.words_of(texts, documents)
    offsets, terms = own_terms(batch.sentences.offsets, batch.words, words, documents)
    passages = owners(offsets)
    return _Entries(passages, terms, weights[passages] / np.sqrt(np.diff(offsets)[passages]))


def _joined(parts: list[_Entries]) -> _Entries:
    return _Entries._make(map(np.concatenate, zip(*parts, strict=True)))


def _grouped(entries: _Entries, groups: int) -> Interests:
    order = np.argsort(entries.passages, kind="stable")
    offsets = offsets_of(np.bincount(entries.passages, minlength=groups))
    return Interests(offsets, entries.terms[order], entries.weights[order])
