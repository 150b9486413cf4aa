"""What the page shows of each document."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sentrank.buffers import decoded, gather, lists_of, owners
from sentrank.engine.batch import Batch
from sentrank.engine.discourse import structure
from sentrank.engine.discourse.coherence import coherence_graph
from sentrank.engine.groups import GroupBatch
from sentrank.engine.interests.highlights import (
    MISSING,
    common_highlights,
    highlights,
    passage_texts,
)
from sentrank.engine.method import Call, parse_calls
from sentrank.engine.outputs.phrases import first_spans, spans_at
from sentrank.engine.phrases import candidates
from sentrank.engine.phrases.methods import key_phrases, parse_phrase_call
from sentrank.engine.reductions import any_within
from sentrank.engine.select.selection import select
from sentrank.engine.select.trimming import input_places
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.phrases.choice import occurrences
from sentrank.report.shapes import Shape, shapes_of
from sentrank.run.job import open_run
from sentrank.run.pipeline import STRUCTURE_COLUMNS, Progress
from sentrank.settings import DEFAULT_METHOD, Budget, Settings

_COLUMNS = ("highlights", "query", *STRUCTURE_COLUMNS)
_TEXT_METHODS = (DEFAULT_METHOD, "annotation", "textrank", "lexrank", "luhn", "lead")
_TREE_METHODS = ("marcu", "pagerank")
HIGHLIGHTED, IN_PHRASE = 1, 2


class Verdict(NamedTuple):
    """What one method makes of a sentence."""

    score: float
    rank: int
    shade: float  # From 0 for the document's lowest score to 1 for its highest, by rank.
    chosen: bool


Pieces = list[tuple[str, int]]  # Each with the sum of `HIGHLIGHTED` and `IN_PHRASE` if so.


class Sentence(NamedTuple):
    cells: list[Pieces]  # Just one, unless it is in a table.
    shape: Shape
    paragraph: int
    verdicts: list[Verdict]
    source: str | None  # In a group: the document that it opens.


class Document(NamedTuple):
    name: str
    sentences: list[Sentence]
    edges: list[tuple[int, int]]  # Source and target; an undirected edge is there both ways.
    induced: bool
    query: str | None
    missing: list[str]  # Highlights that are not in the text.
    phrases: list[str]


class Report(NamedTuple):
    calls: Sequence[Call]
    documents: list[Document]
    total: int  # How many documents the input has.
    level: str
    noun: str  # What it shows: documents, or groups.


def gather_report(
    corpus: Any,
    settings: Settings,
    calls: Sequence[Call],
    budget: Budget,
    limit: int,
    progress: Progress | None = None,
    top: int = 0,
) -> Report:
    """Score the first `limit` documents; the rest are only counted, for tf.idf too.

    Without `calls`, the usual methods are used, and those on trees if every document has one.
    """
    heads, total, noun = [], 0, "document" if settings.group_by is None else "group"
    with open_run(corpus, settings, calls, _COLUMNS, progress=progress) as run:
        for documents, offsets in run.map(_input):
            if total < limit:
                heads.append(pa.table(documents[: offsets[: limit - total + 1][-1]]))
            total += len(offsets) - 1
    if not total:
        return Report(calls or parse_calls(_TEXT_METHODS), [], 0, settings.level, noun)
    head = pa.concat_tables(heads, promote_options="default").combine_chunks()
    if not calls:
        has_trees = settings.induce or _all_have_trees(head)
        calls = parse_calls(_TEXT_METHODS + _TREE_METHODS * has_trees)
    as_read = settings.replace(
        text_column=None, id_column=None, structures=None, ignore=None, markup="auto"
    )
    as_read = as_read.replace(
        group_by=None if settings.group_by is None else "group",
        title_column=None if settings.title_column is None else "title",
    )
    with open_run(head, as_read, (), _COLUMNS, context=run.context) as run:
        shown = [each for some in run.map(partial(_documents, calls, budget, top)) for each in some]
    skipped = min(total, limit) - len(shown)
    return Report(calls, shown, total - skipped, settings.level, noun)


def _input(batch: Batch) -> tuple[pa.RecordBatch, Ints]:
    """The documents as they were read, and offsets that group them by row."""
    documents = batch.input_documents if isinstance(batch, GroupBatch) else batch.documents
    return documents, batch.member_offsets


def _all_have_trees(table: pa.Table) -> bool:
    if "tree" not in table.column_names:
        return False
    return all(np.diff(lists_of(chunk)[0]).all() for chunk in table["tree"].chunks)


def _documents(calls: Sequence[Call], budget: Budget, top: int, batch: Batch) -> list[Document]:
    offsets, _, _, paragraphs = (array.tolist() for array in batch.sentences)
    verdicts = zip(*(_verdicts(batch, call, budget) for call in calls), strict=True)
    data, (highlighted, missing) = batch.text.data.tobytes(), _marks(batch)
    sources, (in_phrase, phrases) = _sources(batch), _phrases(batch, top)
    marked = HIGHLIGHTED * highlighted + IN_PHRASE * in_phrase
    sentences = []
    for at, shape in enumerate(shapes_of(batch)):
        cells = [_pieces(data[start:end], marked[start:end]) for start, end in shape.cells]
        own = list(next(verdicts))
        sentences.append(Sentence(cells, shape, paragraphs[at], own, sources.get(at)))
    has_structure = batch.by_member(_has_structure)
    given = any_within(batch.member_offsets, has_structure)
    links = batch.by_member(_links, np.flatnonzero(has_structure | batch.settings.induce))
    if batch.input_order is not None:
        sentences, links = [sentences[at] for at in batch.input_order], input_places(batch)[links]
    edges: list[list[tuple[int, int]]] = [[] for _ in range(batch.size)]
    rows = owners(batch.sentences.offsets)[links[0]]
    for row, source, target in zip(rows.tolist(), *links.tolist(), strict=True):
        edges[row].append((source - offsets[row], target - offsets[row]))
    names, queries = batch.documents["id"].to_pylist(), batch.column("query").to_pylist()
    return [
        Document(
            str(names[row]),
            sentences[offsets[row] : offsets[row + 1]],
            edges[row],
            not given[row],
            queries[row] or batch.settings.query,
            missing[row],
            phrases[row],
        )
        for row in range(batch.size)
    ]


def _verdicts(batch: Batch, call: Call, budget: Budget) -> list[Verdict]:
    scores = call.scores(batch)
    chosen = np.isin(np.arange(len(scores)), select(batch, call, budget).sentences)
    shades = []
    for own in np.split(scores, batch.sentences.offsets[1:-1]):
        lower = np.searchsorted(np.sort(own), own)
        shades += (lower / lower.max(initial=1)).tolist()
    return list(map(Verdict, scores.tolist(), call.ranks(batch).tolist(), shades, chosen.tolist()))


def _marks(batch: Batch) -> tuple[Bools, list[list[str]]]:
    """Which bytes of the text are highlighted, and the highlights that each document lacks."""
    marks = batch.shared(highlights)
    found = marks.starts != MISSING
    missing: list[list[str]] = [[] for _ in range(batch.size)]
    texts = decoded(passage_texts(marks, np.flatnonzero(~found)))
    for row, text in zip(marks.documents[~found], texts, strict=True):
        missing[row].append(text)
    common = batch.shared(common_highlights)
    held = set(zip(common.found.documents.tolist(), common.found.passages.tolist(), strict=True))
    for passage, text in enumerate(decoded(common.texts)):
        for row in range(batch.size):
            missing[row] += [text] * ((row, passage) not in held)
    return _covered(batch, marks.starts[found], marks.ends[found]), missing


def _phrases(batch: Batch, top: int) -> tuple[Bools, list[list[str]]]:
    """Which bytes of the text are in a key phrase, and the key phrases of each document."""
    offsets, chosen, _ = key_phrases(batch, parse_phrase_call(DEFAULT_METHOD), top)
    texts = decoded(gather(batch.text.data, *first_spans(batch, chosen)))
    spans = spans_at(batch, occurrences(batch.shared(candidates.phrases), chosen))
    return _covered(batch, *spans), [texts[first:last] for first, last in pairwise(offsets)]


def _covered(batch: Batch, starts: Ints, ends: Ints) -> Bools:
    opened, closed = (np.bincount(at, minlength=len(batch.text.data) + 1) for at in (starts, ends))
    return np.cumsum(opened - closed) > 0


def _pieces(text: bytes, marks: np.ndarray) -> Pieces:
    cuts = [*np.flatnonzero(np.diff(marks, prepend=-1)).tolist(), len(text)]
    return [(text[start:end].decode(), int(marks[start])) for start, end in pairwise(cuts)]


def _sources(batch: Batch) -> dict[int, str]:
    """In groups, the name and title of each document, by its first sentence."""
    if (members := batch.members) is batch:
        return {}
    firsts, titles = members.sentences.offsets.tolist(), members.column("title").to_pylist()
    named = zip(firsts, members.documents["id"].to_pylist(), titles, strict=False)
    return {first: f"{name}: {title}" if title else str(name) for first, name, title in named}


def _has_structure(batch: Batch) -> Bools:
    return batch.shared(structure.trees).given | batch.shared(structure.given_edges).given


def _links(batch: Batch, rows: Ints) -> Ints:
    """The sources and the targets of these rows' coherence graphs, numbered through the batch."""
    if not len(rows):
        return np.empty((2, 0), np.int64)
    graph = coherence_graph(Batch(batch.documents.take(rows), batch.context), True)
    sources = owners(graph.rows)
    shifts = (batch.sentences.offsets[rows] - graph.offsets[:-1])[owners(graph.offsets)[sources]]
    return np.array([sources, graph.targets]) + shifts
