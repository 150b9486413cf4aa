"""A caller's function as a method."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from sentrank.buffers import decoded, gather, string_array
from sentrank.engine.batch import Batch
from sentrank.engine.interests.queries import row_queries
from sentrank.engine.method import Call, Method
from sentrank.engine.refusals import refuse_items
from sentrank.errors import BadDocumentsError, InputError, counted, excerpt
from sentrank.jit.compiler import Floats, Ints
from sentrank.threads import lazy

if TYPE_CHECKING:
    from scipy import sparse


class Sentences:
    """What a function gets: the attributes of `sentrank.matrices`, the texts and the queries.

    Each is made when it is first used, and is the function's own to change.
    """

    def __init__(self, batch: Batch) -> None:
        self._batch = batch

    @lazy
    def sentences(self) -> pa.Array:
        return string_array(gather(self._batch.text.data, *self._batch.sentences[1:3]))

    @lazy
    def offsets(self) -> Ints:
        return self._batch.sentences.offsets.copy()

    @lazy
    def ids(self) -> pa.ChunkedArray:
        return pa.chunked_array([self._batch.documents["id"]])

    @lazy
    def queries(self) -> list[str | None]:
        """One for each of `ids`: its own, or else the run's."""
        return row_queries(self._batch)

    @lazy
    def titles(self) -> list[str | None]:
        """One for each of `ids`. A group has the first title among its documents."""
        batch = self._batch
        own = batch.members.column("title").to_pylist()
        order = getattr(batch, "input_members", range(len(own)))
        groups = (order[first:last] for first, last in pairwise(batch.member_offsets))
        return [next((own[each] for each in members if own[each]), None) for members in groups]

    @lazy
    def vocabulary(self) -> list[str]:
        return decoded(self._batch.vocabulary)[1:]

    @lazy
    def terms(self) -> "sparse.csr_array":
        from sentrank.engine.weighting.matrices import terms_of

        return terms_of(self._batch)[:, 1:].sorted_indices()

    @lazy
    def adjacency(self) -> "sparse.csr_array":
        from sentrank.engine.weighting.matrices import adjacency_of, usual_graph

        return adjacency_of(self._batch, usual_graph(self._batch)).copy()


@dataclass(frozen=True)
class _Checked:
    """Calls a function, and blames it for whatever goes wrong."""

    function: Callable[[Sentences], Any]

    @property
    def __name__(self) -> str:
        function = getattr(self.function, "func", self.function)  # Within a `partial`.
        return str(
            getattr(
                self.function, "__name__", getattr(function, "__name__", type(function).__name__)
            )
        )

    def __hash__(self) -> int:
        return id(self.function)

    def __call__(self, batch: Batch) -> Floats:
        offsets, name = batch.sentences.offsets, f"the method {excerpt(self.__name__)}"
        if not offsets[-1]:
            return np.empty(0)
        try:
            result = self.function(Sentences(batch))
        except (BadDocumentsError, MemoryError):
            raise
        except Exception as error:
            raise InputError(f"{name} raised {type(error).__name__}: {error}") from error
        scores = _numbers(result)
        if scores is None or scores.shape != (offsets[-1],):
            given = excerpt(repr(result)) if scores is None else f"the shape {scores.shape}"
            raise InputError(
                f"{name} must give {counted(offsets[-1], 'number')}, one a sentence, not {given}"
            )

        def reason(_: int, at: int) -> str:
            text = batch.text.data[batch.sentences.starts[at] : batch.sentences.ends[at]]
            return f"{name} gave the score {scores[at]} to {excerpt(text.tobytes().decode())}"

        refuse_items(offsets, ~np.isfinite(scores), reason)
        return scores


def own_call(function: Callable[[Sentences], Any]) -> Call:
    checked, reads = _Checked(function), ("units", "tree", "edges", "query")
    uses = ["structures", "induce", "query", "title_column"]
    return Call(checked.__name__, Method(checked, reads, uses, lists_terms=True), ())


def _numbers(result: Any) -> Floats | None:
    try:
        values = np.asarray(result)
        return values.astype(np.float64) if values.dtype.kind in "biufO" and values.ndim else None
    except (TypeError, ValueError, RuntimeError):
        return None
