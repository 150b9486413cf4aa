"""Read, score and hand on batches of documents, in order, on a pool of threads."""

import json
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import pyarrow as pa

from sentrank import __version__
from sentrank.engine.batch import Batch, Context
from sentrank.engine.method import Call
from sentrank.engine.outputs import OutputTable
from sentrank.engine.text.frequencies import Frequencies, count_frequencies
from sentrank.errors import BadDocumentsError, InputError, warn
from sentrank.io.corpus import Chunk, open_corpus
from sentrank.io.files.sources import display_name
from sentrank.io.reference_files import read_frequencies, read_weights, source_at
from sentrank.io.validation.documents import Documents
from sentrank.kernels.arrays import Counts
from sentrank.run.shares import Parcel, shares_of
from sentrank.run.tally import Tally, reported
from sentrank.schema import METADATA_KEY, SCHEMA_VERSION
from sentrank.settings import Settings
from sentrank.threads import available_cores, drain, ordered_map

Item = TypeVar("Item")
Result = TypeVar("Result")
Tallied = Iterator[tuple[Result, Tally]]
Store = Callable[[Tallied[Any]], Tallied[Any]]

STRUCTURE_COLUMNS = ("units", "tree", "edges")
_MEMORY_FOR_SECOND_PASS = 384 << 20
_NOT_RECORDED = ("threads", "batch_size")  # These change no result.


class Progress(Protocol):
    """Follows the passes of a run."""

    def start(self, activity: str, size: int | None) -> None: ...

    def advance(self, documents: int, size: int) -> None: ...


class Outcome(NamedTuple, Generic[Result]):
    """The work on one chunk."""

    result: Result
    tally: Tally
    documents: Documents
    batch: Batch


def process(
    chunk: Chunk | Parcel, context: Context, work: Callable[[Batch], Result]
) -> Outcome[Result]:
    """Load a chunk and work on it. Threads and cluster workers both run this."""
    documents = chunk.load()
    batch = Batch(documents.table, context, documents.kept)
    return _attempt(chunk.first_row, documents, batch, work)


def _attempt(
    first_row: int, documents: Documents, batch: Batch, work: Callable[[Batch], Result]
) -> Outcome[Result]:
    while True:
        if documents.rejected and batch.settings.on_error == "stop":
            raise InputError(str(documents.rejected[0]))
        try:
            result = work(batch)
            return Outcome(result, Tally.of(documents, first_row, batch.notes), documents, batch)
        except BadDocumentsError as error:
            documents = documents.reject(error.reasons)
            batch = Batch(documents.table, batch.context, documents.kept)


def table_rows(table: OutputTable, schema: pa.Schema, batch: Batch) -> pa.RecordBatch:
    """A batch's part of an output table."""
    return pa.RecordBatch.from_arrays(table.columns(batch), schema=schema)


def counting_work(calls: Sequence[Call], batch: Batch) -> Counts:
    """The first pass's work on a batch."""
    if batch.settings.on_error == "skip":  # A document that a method will refuse must not count.
        for call in calls:
            if not call.method.needs_frequencies:
                batch.scores(call)
    return count_frequencies(batch.sentences, batch.terms, batch.vocabulary)


def added_up(parts: Iterable[Counts]) -> Frequencies:
    frequencies = Frequencies()
    for counts in parts:
        frequencies.add(*counts)
    return frequencies


def frequencies_in(location: str, context: Context) -> Frequencies:
    """The content of a frequency file, which must suit the context."""
    return added_up(read_frequencies(source_at(location), context.term_settings))


def context_for(settings: Settings) -> Context:
    """The context of a run, with the files that its settings name."""
    context = Context.of(settings)
    if settings.idf is not None:
        context.frequencies = frequencies_in(settings.idf, context)
    if settings.weights is not None:
        context.weights = read_weights(settings.weights)
    return context


class Run:
    """One call on one corpus. Use it in a `with` block, and call `map` or `output` once."""

    def __init__(
        self,
        documents: Any,
        settings: Settings,
        calls: Sequence[Call] = (),
        columns: Iterable[str] = (),
        *,
        context: Context | None = None,
        progress: Progress | None = None,
        keep_rest: bool = False,
    ) -> None:
        self.settings, self.calls, self.progress = settings, calls, progress
        self.context = context or context_for(settings)
        wanted = {*columns, *(column for call in calls for column in call.method.reads)}
        if settings.level == "unit":
            wanted.update(STRUCTURE_COLUMNS)
        self.corpus = open_corpus(documents, settings, wanted, keep_rest=keep_rest)
        self._holds_input = isinstance(documents, str | list | pa.Table | pa.RecordBatch)

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *error: object) -> None:
        self.corpus.__exit__(*error)

    @property
    def must_count(self) -> bool:
        """Whether document frequencies have to be counted in a pass of their own."""
        needed = any(call.method.needs_frequencies for call in self.calls)
        return needed and self.context.frequencies is None

    def metadata(self, table: str, **details: Any) -> dict[bytes, bytes]:
        """What an output's schema records of how it was made."""
        settings = {k: v for k, v in vars(self.settings).items() if k not in _NOT_RECORDED}
        # A URL may hold credentials.
        settings |= {k: display_name(settings[k]) for k in ("idf", "weights") if settings[k]}
        methods = {
            call.label: {"method": call.method.name, **dict(call.options)} for call in self.calls
        }
        record = {
            "table": table,
            "schema_version": SCHEMA_VERSION,
            "package_version": __version__,
            "settings": {"methods": methods, **settings, **details},
        }
        return {METADATA_KEY: json.dumps(record).encode()}

    def schema(self, table: OutputTable) -> pa.Schema:
        """The schema of an output table for this corpus."""
        own = [pa.field("id", self.corpus.id_type), *table.fields]
        for name in {field.name for field in own} & {*self.corpus.kept_schema.names}:
            raise InputError(f"cannot keep the column {name!r}: the output has one of that name")
        metadata = self.metadata(table.name, **table.settings)
        return pa.schema([*own, *self.corpus.kept_schema], metadata)

    def output(self, table: OutputTable) -> tuple[pa.Schema, Generator[pa.RecordBatch, None, None]]:
        """The schema and the rows of an output table. The input is closed after the last."""
        schema = self.schema(table)

        def rows() -> Generator[pa.RecordBatch, None, None]:
            with self:
                yield from self.map(partial(table_rows, table, schema))

        return schema, rows()

    def map(self, work: Callable[[Batch], Result]) -> Iterator[Result]:
        """The result of `work` for each batch, in input order."""
        analysed = self._count_first() if self.must_count else None
        if analysed is None:
            yield from reported(self.score(work))
        else:
            outcomes = self._pass("scoring", lambda held: _attempt(*held, work), drain(analysed))
            yield from reported(outcome[:2] for outcome in outcomes)

    def score(
        self, work: Callable[[Batch], Any], store: Store | None = None, done: Sequence[range] = ()
    ) -> Tallied[Any]:
        """One pass over all rows but those `done`, once any frequencies are known.

        `store` takes the results in the process that made them, and gives what is left to report.
        """
        chunks, size = self.corpus.chunks(), self.corpus.size
        if done:
            shares = shares_of(self.corpus.pieces(), done)
            chunks = chain.from_iterable(share.chunks() for share in shares)
            size = sum(share.size for share in shares)
        task = partial(process, context=self.context, work=work)
        results = (outcome[:2] for outcome in self._pass("scoring", task, chunks, size))
        return store(results) if store else results

    def count(self, *, report: bool = False) -> Frequencies:
        """One pass that counts frequencies. Without `report`, warnings are left to the next."""
        results = (outcome[:2] for outcome in self._counting_pass())
        return added_up(reported(results) if report else (counts for counts, _ in results))

    def use_frequencies(self, counted_here: Frequencies) -> None:
        """Score with the input's own frequencies, unless one document makes every idf 0."""
        if counted_here.documents != 1:
            self.context.frequencies = counted_here
            return
        warn(
            "tfidf has one document and no reference corpus, so its sentences stand in for "
            "documents; `sentrank idf` makes a reference for --idf"
        )

    def _count_first(self) -> deque[tuple[int, Documents, Batch]] | None:
        """Count frequencies. Returns the analysed batches, if they may stay for the second pass.

        They may if the caller holds the input in memory anyway, or if there is just one.
        """
        self.corpus.make_replayable()
        frequencies, held = Frequencies(), 0
        analysed: deque[tuple[int, Documents, Batch]] | None = deque()
        for counts, tally, documents, batch in self._counting_pass():
            frequencies.add(*counts)
            held += len(batch.text.data)
            if held > _MEMORY_FOR_SECOND_PASS or (analysed and not self._holds_input):
                analysed = None
            if analysed is not None:
                analysed.append((tally.first_row, documents, batch))
        self.use_frequencies(frequencies)
        return analysed

    def _counting_pass(self) -> Iterator[Outcome[Counts]]:
        task = partial(process, context=self.context, work=partial(counting_work, self.calls))
        return self._pass("counting terms", task, self.corpus.chunks())

    def _pass(
        self,
        activity: str,
        task: Callable[[Item], Outcome[Result]],
        items: Iterable[Item],
        size: int | None = None,
    ) -> Iterator[Outcome[Result]]:
        self._start(activity, size or self.corpus.size)
        for outcome in ordered_map(task, items, self.settings.threads or available_cores()):
            self._advance(outcome.tally)
            yield outcome

    def _start(self, activity: str, size: int | None) -> None:
        if self.progress:
            self.progress.start(activity, size)

    def _advance(self, tally: Tally) -> None:
        if self.progress:
            self.progress.advance(tally.rows, tally.size)
