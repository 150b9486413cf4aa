"""Any range of a corpus's rows, as work that one process can do alone."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from sentrank.io.reader import Chunk, Span, numbered

SHARE_BYTES = 64 << 20


@dataclass(frozen=True)
class Share:
    """Some rows of adjoining spans. Those before them are read, but not parsed."""

    spans: Sequence[Span]
    first_row: int  # Of the spans.
    rows: range  # Both are numbered through the corpus.

    @property
    def size(self) -> int:
        """About how many input bytes it covers."""
        size, rows = sum(span.size for span in self.spans), sum(span.rows for span in self.spans)
        return size * len(self.rows) // rows

    def chunks(self) -> Iterator[Chunk]:
        end = self.first_row + sum(span.rows for span in self.spans)
        chunks = (chunk for span in self.spans for chunk in span.reader.chunks(span.bounds))
        for chunk in numbered(chunks, self.first_row):
            start, stop = self.rows.start - chunk.first_row, self.rows.stop - chunk.first_row
            if start < chunk.rows:
                yield _cut(chunk, max(start, 0), min(stop, chunk.rows))
            if stop <= chunk.rows and self.rows.stop < end:  # At the end, readers make checks.
                return

    def split(self, count: int) -> list["Share"]:
        """At most `count` shares of equal length."""
        bounds = {self.rows.start + len(self.rows) * step // count for step in range(count + 1)}
        return [replace(self, rows=range(*pair)) for pair in pairwise(sorted(bounds))]


def shares_of(spans: Iterable[Span], size: int, done: Sequence[range] = ()) -> list[Share]:
    """Shares of about `size` bytes, with all rows but those `done`, whose ranges are in order."""
    shares, end = [], 0
    for group in _grouped(spans, size):
        first_row = row = end
        end += sum(span.rows for span in group)
        index = bisect_right(done, row, key=lambda rows: rows.stop)
        while row < end:
            skipped = done[index] if index < len(done) else range(end, end)
            if row < skipped.start:
                shares.append(Share(group, first_row, range(row, min(skipped.start, end))))
            row, index = skipped.stop, index + 1
    return shares


def _grouped(spans: Iterable[Span], size: int) -> list[list[Span]]:
    groups: list[list[Span]] = []
    filled = 0
    for span in spans:
        if not groups or filled + span.size > size:
            groups.append([])
            filled = 0
        groups[-1].append(span)
        filled += span.size
    return groups


def _cut(chunk: Chunk, start: int, stop: int) -> Chunk:
    if stop - start == chunk.rows:
        return chunk
    size = chunk.size * (stop - start) // chunk.rows
    return Chunk(
        stop - start, size, lambda: chunk.parse().cut(start, stop), chunk.first_row + start
    )
