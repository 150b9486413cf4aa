"""Larger chunks, for work that takes little memory beside the text."""

from collections.abc import Callable
from itertools import count

import pyarrow as pa

from sentrank.engine.batch import Batch
from sentrank.io.reader import CHUNK_BYTES
from sentrank.run.pipeline import Result, Run

_ROUNDS_BETWEEN_RELEASES = 2  # With fewer, the threads spend too long on page faults.


def with_large_chunks(run: Run, work: Callable[[Batch], Result]) -> Callable[[Batch], Result]:
    """Enlarge a run's chunks, and return the work to do on them.

    Large blocks leave gaps in Arrow's pool, which would keep their pages for a second.
    """
    if not run.corpus.enlarge_chunks(run.threads):
        return work
    begun, period = count(1), _ROUNDS_BETWEEN_RELEASES * run.threads

    def releasing(batch: Batch) -> Result:
        # CSV, compressed text and small row groups keep their small chunks.
        if len(batch.text.data) > CHUNK_BYTES and next(begun) % period == 0:
            pa.default_memory_pool().release_unused()
        return work(batch)

    return releasing
