"""Edmundson, "New Methods in Automatic Extracting" (1969)."""

from typing import Annotated

import numpy as np

from sentrank.buffers import encode, owners, places
from sentrank.engine.batch import Batch
from sentrank.engine.interests import queries
from sentrank.engine.method import method
from sentrank.engine.reductions import share_of_best, sums_within
from sentrank.engine.text.languages import Languages
from sentrank.engine.text.lexicon import shared_lexicon
from sentrank.engine.text.string_table import StringTable
from sentrank.engine.weighting.similarity import term_matrix
from sentrank.errors import InputError, excerpt
from sentrank.jit.compiler import Floats
from sentrank.options import About


@method(alone=True, uses=["bonus_words", "stigma_words", "title_column"])
def edmundson(
    batch: Batch,
    *,
    cue: Annotated[float, About("The weight of bonus and stigma words.", 0, 1000)] = 1.0,
    key: Annotated[float, About("The weight of frequent terms.", 0, 1000)] = 1.0,
    title: Annotated[float, About("The weight of the title's terms.", 0, 1000)] = 1.0,
    location: Annotated[float, About("The weight of first and last places.", 0, 1000)] = 1.0,
) -> Floats:
    """A weighted sum of cue words, frequent terms, the title's terms and the place in the text."""
    offsets, total = batch.sentences.offsets, np.zeros(batch.sentences.offsets[-1])
    for weight, part in ((cue, _cues), (key, _keys), (title, _titles), (location, _locations)):
        values = part(batch) if weight else total
        total = total + weight * np.sign(values) * share_of_best(offsets, np.abs(values))
    return total


def _cues(batch: Batch) -> Floats:
    """Bonus words less stigma words. Either may be a stop word, such as "hardly"."""
    lists = batch.settings.bonus_words or (), batch.settings.stigma_words or ()
    if not any(lists):
        return np.zeros(batch.sentences.offsets[-1])
    lexicon, (codes, languages) = shared_lexicon((), batch.settings.stem), batch.languages
    scan, table = batch.scan_with(lexicon, in_order=False), StringTable()
    (data, bounds), signs = encode([*lists[0], *lists[1]]), np.repeat([1, -1], [*map(len, lists)])
    table.add(scan.vocabulary)
    weights = np.zeros((len(codes), table.size))
    for code, own in zip(codes, weights, strict=True):
        language = Languages((code,), np.zeros(len(signs), np.int64))
        cues = lexicon.words(data, bounds[:-1], bounds[1:], language, table)
        for wrong in np.flatnonzero(np.diff(cues.offsets) > 1):
            entry = excerpt([*lists[0], *lists[1]][wrong])
            raise InputError(f"each bonus or stigma word must be one word, but {entry} is several")
        is_used = cues.terms < len(own)
        for sign in (1, -1):
            own[np.unique(cues.terms[is_used & (signs[owners(cues.offsets)] == sign)])] += sign
    rows = scan.words.offsets[batch.sentences.offsets]
    return sums_within(
        scan.words.offsets, weights[languages.repeat(np.diff(rows)), scan.words.terms]
    )


def _keys(batch: Batch) -> Floats:
    """The counts in the document of its distinct terms that recur."""
    matrix = batch.shared(term_matrix)
    counts = np.bincount(matrix.columns, matrix.counts, len(matrix.terms))
    return sums_within(matrix.rows, (counts * (counts > 1))[matrix.columns])


def _titles(batch: Batch) -> Floats:
    """Its distinct terms that are in the title. Without one, a lone first sentence stands in."""
    matrix, (offsets, _, _, paragraphs) = batch.shared(term_matrix), batch.sentences
    in_title, has_title = np.zeros(len(matrix.terms), np.bool_), np.zeros(batch.size, np.bool_)
    if batch.has("title"):
        bounds, terms, size = batch.shared(queries.wording).titles
        in_title = np.isin(
            owners(matrix.blocks) * size + matrix.terms, owners(bounds) * size + terms
        )
        has_title = np.diff(bounds) > 0
    firsts = offsets[:-1][~has_title & (np.diff(offsets) > 1)]
    is_heading = np.zeros(offsets[-1], np.bool_)
    is_heading[firsts] = paragraphs[firsts] != paragraphs[firsts + 1]
    in_title[matrix.columns[is_heading.repeat(np.diff(matrix.rows))]] = True
    return sums_within(matrix.rows, in_title[matrix.columns]) * ~is_heading


def _locations(batch: Batch) -> Floats:
    """One each for the first and the last paragraph, and for opening and closing a paragraph."""
    offsets, _, _, paragraphs = batch.sentences
    opens = (places(offsets) == 0) | (np.diff(paragraphs, prepend=0) != 0)
    closes, rows = np.append(opens[1:], True)[: len(opens)], owners(offsets)
    is_first, is_last = (
        paragraphs == paragraphs[at] for at in (offsets[rows], offsets[rows + 1] - 1)
    )
    return 1.0 * opens + closes + is_first + is_last
