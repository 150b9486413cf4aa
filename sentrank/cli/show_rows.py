"""Scores and summaries for a person at a terminal."""

import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import click
import pyarrow as pa

from sentrank.cli.messages import printable, show

Row = dict[str, Any]

_BAR_WIDTH = 8
_EIGHTHS = " ▏▎▍▌▋▊▉█"
_SCORE_WIDTH = 7
_WIDEST_TEXT = 100
_NARROWEST_TEXT = 30


def show_sentences(labels: Sequence[str], batches: Iterable[pa.RecordBatch]) -> None:
    """Print each document's sentences, with a score bar for each of these columns."""
    rows = (row for batch in batches for row in batch.to_pylist())
    _print(_ranked(sentences, labels) for sentences in _by_document(rows, "sentence_index", 0))


def show_summaries(details: bool, batches: Iterable[pa.RecordBatch]) -> None:
    _print(_summary(row, details) for batch in batches for row in batch.to_pylist())


def show_phrases(group: str | None, batches: Iterable[pa.RecordBatch]) -> None:
    rows = (row for batch in batches for row in batch.to_pylist())
    _print(_phrases(own, group or "id") for own in _by_document(rows, "rank", 1))


def _phrases(rows: Sequence[Row], title: str) -> Iterator[str]:
    yield _title(rows[0], title)
    for row, cell in zip(rows, _cells([row["score"] for row in rows]), strict=True):
        bar = click.style(cell.ljust(_SCORE_WIDTH + 1 + _BAR_WIDTH), fg="cyan")
        count = click.style(f" ×{row['count']}", dim=True) * (row["count"] > 1)
        yield f"{bar} {printable(' '.join(row['phrase'].split()))}{count}"


def _print(blocks: Iterable[Iterable[str]]) -> None:
    for number, lines in enumerate(blocks):
        show("\n" * (number > 0) + "\n".join(lines))


def _by_document(rows: Iterable[Row], index: str, first: int) -> Iterator[list[Row]]:
    """Ids need not be distinct, so a document starts where the index does."""
    documents = 0

    def document_of(row: Row) -> int:
        nonlocal documents
        documents += row[index] == first
        return documents

    return (list(group) for _, group in groupby(rows, document_of))


def _summary(row: Row, details: bool) -> Iterator[str]:
    yield _title(row) + click.style(_place(row), dim=True)
    if not row["summary"]:
        yield click.style("(no text)", dim=True)
    elif not details:
        yield from _lines(row["summary"], 0)
    for sentence in row["selected"] if details else ():
        source = f"{sentence['id']}, {sentence['start']}-{sentence['end']}, {sentence['score']:.2f}"
        yield click.style(printable(source) + _place(sentence), dim=True)
        is_code = sentence["kind"] == "code"
        lines = _lines(sentence["text"], 2) if is_code else _wrapped(sentence["text"], 2)
        yield from (f"  {line}" for line in lines)


def _place(row: Row) -> str:
    """What is known of the page, the section and the speaker."""
    page = row.get("page") and f"page {row['page']}"
    return "".join(
        f", {printable(str(x))}" for x in (page, row.get("section"), row.get("speaker")) if x
    )


def _lines(text: str, margin: int) -> Iterator[str]:
    """Line breaks and indents stay."""
    for line in text.split("\n"):
        indent = line[: len(line) - len(line.lstrip(" "))]
        yield from (indent + part for part in _wrapped(line, margin + len(indent)) or [""])


def _ranked(sentences: Sequence[Row], labels: Sequence[str]) -> Iterator[str]:
    widths = [max(len(label), _SCORE_WIDTH + 1 + _BAR_WIDTH) for label in labels]
    columns = [_cells([row[label] for row in sentences]) for label in labels]
    margin = sum(widths) + len(widths)
    yield _title(sentences[0])
    yield click.style(" ".join(map(str.center, labels, widths)).rstrip(), dim=True)
    for row, *cells in zip(sentences, *columns, strict=True):
        scores = click.style(" ".join(map(str.ljust, cells, widths)), fg="cyan")
        for number, line in enumerate(_wrapped(row["text"], margin) or [""]):
            text = click.style(line, bold=row[f"{labels[0]}_rank"] == 1 or None)
            yield f"{scores} {text}" if number == 0 else " " * margin + text


def _cells(scores: Sequence[float]) -> list[str]:
    """Each score with a bar, as long as its share of the document's best."""
    lowest = min(*scores, 0)
    scale = 8 * _BAR_WIDTH / ((max(scores) - lowest) or 1)
    bars = (divmod(round((score - lowest) * scale), 8) for score in scores)
    return [
        f"{score:{_SCORE_WIDTH}.{2 if abs(score) < 1000 else 0}f} "
        + (_EIGHTHS[8] * whole + _EIGHTHS[part]).rstrip()
        for score, (whole, part) in zip(scores, bars, strict=True)
    ]


def _title(row: Row, column: str = "id") -> str:
    return click.style(printable(str(row.get(column, row["id"]))), bold=True, underline=True)


def _wrapped(text: str, margin: int) -> list[str]:
    room = shutil.get_terminal_size().columns - margin
    width = min(max(room, _NARROWEST_TEXT), _WIDEST_TEXT)
    return textwrap.wrap(printable(" ".join(text.split())), width, break_on_hyphens=False)
