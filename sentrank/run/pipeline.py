"""Read, score and hand on batches of documents, in order, on a pool of threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain, groupby
from operator import call, itemgetter
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

import pyarrow as pa

from sentrank.engine.batch import Batch
from sentrank.engine.context import Context
from sentrank.engine.method import Call
from sentrank.errors import BadDocumentsError, InputError, warn
from sentrank.io.arrow_types import batch_bytes
from sentrank.io.corpus import Corpus
from sentrank.io.reader import CHUNK_BYTES, Chunk
from sentrank.io.validation.documents import Documents
from sentrank.io.validation.from_arrow import load
from sentrank.run.counts import COUNTS, Census, counting_work, missing_counts
from sentrank.run.lanes import map_lanes
from sentrank.run.shares import shares_of
from sentrank.run.tally import Tally, reported
from sentrank.settings import Settings
from sentrank.threads import available_cores, drain, lazy, ordered_map, pooled_map

if TYPE_CHECKING:
    from sentrank.io.groups.gathering import Gathering

Result = TypeVar("Result")
Tallied = Iterator[tuple[Result, Tally]]
Store = Callable[[Tallied[Any]], Tallied[Any]]

STRUCTURE_COLUMNS = ("units", "tree", "edges")
_MEMORY_FOR_SECOND_PASS = 384 << 20
_LANE_BYTES = 8 << 20  # Of file. Each lane opens its file anew.
_JOBS_AHEAD = 16  # Their results are small, and their sizes differ.
QUICK_BYTES = 64 << 10  # So little is done before a thread has started, or Ctrl-C is missed.
_TALLIED = itemgetter(0, 1)  # Of an `Outcome`.


class Progress(Protocol):
    """Follows the passes of a run."""

    def start(self, activity: str, size: int | None) -> None: ...

    def advance(self, documents: int, size: int) -> None: ...


class Job(NamedTuple):
    """Work on one input file, given a context and a number of threads."""

    size: int
    do: Callable[[Context, int], Tally]


def _do(context: Context, threads: int, job: Job) -> Tally:
    return job.do(context, threads)


class Outcome(NamedTuple, Generic[Result]):
    """The work on one chunk."""

    result: Result
    tally: Tally
    documents: Any = None  # The `Documents` and the `Batch`, if another pass will use them.
    batch: Any = None


def process(
    documents: Documents,
    context: Context,
    work: Callable[[Batch], Result],
    batch: Batch | None = None,
) -> Outcome[Result]:
    """Work on documents, or on their `batch` of an earlier pass, until no bad one is left."""
    make_batch: Callable[[Any, Context], Batch] = _batch_of
    without_bad: Callable[[Any, BadDocumentsError], Documents] = _without_bad
    if context.settings.group_by is not None:
        from sentrank.run import grouping

        make_batch, without_bad = grouping.batch_of, grouping.without_bad
    if context.recurring is not None:  # What an earlier pass worked out knows of no boilerplate.
        batch = None
    while True:
        _stop_at_rejected(documents, context.settings)
        batch = batch or make_batch(documents, context)
        if context.recurring is not None:
            from sentrank.engine.annotate.boilerplate import set_boilerplate_aside

            set_boilerplate_aside(batch)
        try:
            return Outcome(work(batch), Tally.of(documents, batch), documents, batch)
        except BadDocumentsError as error:
            documents, batch = without_bad(documents, error), None


def _batch_of(documents: Documents, context: Context) -> Batch:
    return Batch(documents.table, context, documents.kept)


def _without_bad(documents: Documents, error: BadDocumentsError) -> Documents:
    return documents.reject(error.reasons)


def _stop_at_rejected(documents: Documents, settings: Settings) -> None:
    if documents.rejected and settings.on_error == "stop":
        raise InputError(documents.rejected[0])


class Run:
    """One call on one corpus. `job.open_run` makes one, to be used in a `with` block."""

    reads_once = True  # Whether a pass goes through a file without an index just once.

    def __init__(
        self,
        corpus: Corpus,
        context: Context,
        calls: Sequence[Call],
        progress: Progress | None,
        threads: int | None = None,
    ) -> None:
        self.corpus, self.context, self.calls, self.progress = corpus, context, calls, progress
        self.settings, self._threads = context.settings, threads
        self._held: deque[Outcome[Any]] | None = None  # The batches of the last pass.

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *error: Any) -> None:
        vars(self).get("resources", self.corpus).__exit__(*error)

    @lazy
    def resources(self) -> ExitStack:
        """All that is closed with the run. Most runs have only their corpus."""
        resources = ExitStack()
        resources.push(self.corpus)
        return resources

    @lazy
    def threads(self) -> int:
        """Those of one task."""
        return self._threads or self.settings.threads or available_cores()

    @property
    def must_count(self) -> list[str]:
        """The counts that need a pass of their own."""
        return missing_counts(self.context, self.calls)

    @lazy
    def gathering(self) -> "Gathering":
        """The documents of a run on groups. Getting them is a pass over the input."""
        from sentrank.run.grouping import gathering_of

        loaded = map(_TALLIED, self._read("finding groups", self._loaded))
        gathering = gathering_of(self.corpus, reported(loaded), self.resources)
        self.corpus.check_unchanged(is_read_once=True)
        return gathering

    def map(self, work: Callable[[Batch], Result]) -> Iterator[Result]:
        """The result of `work` for each batch, in input order, with the run's warnings."""
        self.prepare()
        yield from reported(self.score(work))
        self.corpus.check_unchanged(self.reads_once)

    def prepare(self, remembered: Callable[[Callable[[], Census]], Census] = call) -> None:
        """Make the counts that are needed. `remembered` may know them already."""
        if not (names := self.must_count):
            return
        if self.settings.group_by is None:
            self.corpus.make_replayable()
        census = remembered(partial(self.count, names))
        self.corpus.check_unchanged()
        if "frequencies" in names and census["frequencies"].documents == 1:  # Every idf would be 0.
            del census["frequencies"]
            warn(
                "tfidf has one document and no reference corpus, so its sentences stand in for "
                "documents; `sentrank idf` makes a reference for --idf"
            )
        vars(self.context).update(census)

    def refuse_counting(self) -> None:
        """For a run that sees only a part of the corpus."""
        for name in self.must_count:
            raise InputError(
                f"{COUNTS[name].user} needs counts of the whole corpus, which one shard cannot "
                "make; make them with `sentrank idf` first, and give its file as --idf"
            )

    def survey(self, work: Callable[[Batch], Result], activity: str) -> Tallied[Result]:
        """A pass that another will follow.

        Its batches stay for that one if the caller holds the input in memory anyway, or if it is
        small, so they are not validated and split again.
        """
        held: deque[Outcome[Any]] | None = None
        most_held = _MEMORY_FOR_SECOND_PASS if self.corpus.is_in_memory else CHUNK_BYTES
        if self.corpus.size is not None and self.corpus.size <= most_held:
            held = deque()
        size = 0
        for outcome in self._pass(activity, work, keeps_batches=held is not None):
            if held is not None:
                size += batch_bytes(outcome.documents.table)  # Once unpacked.
                held.append(Outcome(None, *outcome[1:]))
                held = held if size <= 2 * most_held else None
            yield outcome[:2]
        self._held = held

    def count(self, names: Sequence[str], *, report: bool = False) -> Census:
        """One pass that makes these counts. Without `report`, warnings are left to the next."""
        results = self.survey(partial(counting_work, names, self.calls), "counting")
        return Census.of(reported(results) if report else (parts for parts, _ in results), names)

    def each(self, jobs: Sequence[Job]) -> Iterator[Tally]:
        """Do jobs that read for themselves: small ones side by side, a large one on all threads."""
        self._start("scoring", sum(job.size for job in jobs))
        for is_large, some in groupby(jobs, lambda job: job.size > self.threads * CHUNK_BYTES):
            inner, outer = (self.threads, 1) if is_large else (1, self.threads)
            for tally in ordered_map(partial(_do, self.context, inner), some, outer, _JOBS_AHEAD):
                self._advance(tally)
                yield tally

    def score(
        self, work: Callable[[Batch], Any], store: Store = iter, done: Sequence[range] = ()
    ) -> Tallied[Any]:
        """One pass over all rows but those `done`, once the run is prepared.

        `store` takes the results in the process that made them, and gives what is left to report.
        """
        return store(map(_TALLIED, self._pass("scoring", work, done)))

    def _pass(
        self,
        activity: str,
        work: Callable[[Batch], Result],
        done: Sequence[range] = (),
        keeps_batches: bool = False,
    ) -> Iterator[Outcome[Result]]:
        task = partial(self._processed, work, keeps_batches)
        held, self._held = self._held, None
        if held is not None and not done:
            return self._work(activity, self.corpus.size, task, [drain(held)])
        if self.settings.group_by is not None:
            size, groups = self.gathering.size_without(done), self.gathering.groups(done)
            return self._work(activity, size, task, [groups], any_thread=False)
        return self._read(activity, task, done)

    def _loaded(self, chunk: Chunk) -> Outcome[Documents]:
        documents = load(chunk, self.corpus.request)
        _stop_at_rejected(documents, self.settings)
        return Outcome(documents, Tally.of(documents))

    def _processed(
        self,
        work: Callable[[Batch], Result],
        keeps_batches: bool,
        item: Chunk | Documents | Outcome[Any],
    ) -> Outcome[Result]:
        if isinstance(item, Outcome):
            outcome = process(item.documents, self.context, work, item.batch)
        else:
            documents = load(item, self.corpus.request) if isinstance(item, Chunk) else item
            outcome = process(documents, self.context, work)
        return outcome if keeps_batches else Outcome(outcome.result, outcome.tally)

    def _read(
        self, activity: str, task: Callable[[Chunk], Outcome[Result]], done: Sequence[range] = ()
    ) -> Iterator[Outcome[Result]]:
        corpus = self.corpus
        if not (done or corpus.is_indexed):
            return self._work(activity, corpus.size, task, [corpus.chunks()])
        shares = shares_of(corpus.spans(_LANE_BYTES), _LANE_BYTES, done)
        size = sum(share.size for share in shares)
        return self._work(activity, size, task, [share.chunks() for share in shares])

    def _work(
        self,
        activity: str,
        size: int | None,
        task: Callable[[Any], Outcome[Result]],
        lanes: Iterable[Iterator[Any]],
        any_thread: bool = True,
    ) -> Iterator[Outcome[Result]]:
        self._start(activity, size)
        items = chain.from_iterable(lanes)
        outcomes: Iterator[Outcome[Result]]
        if self.corpus.is_in_memory and (size or 0) < QUICK_BYTES:
            is_cut = self.settings.batch_size is not None
            outcomes = ordered_map(task, items, self.threads) if is_cut else map(task, items)
        elif any_thread and self.corpus.divisible and self.threads > 1:
            outcomes = map_lanes(task, lanes, self.threads, _weight)
        else:  # A pipe could block a worker for good, and a stream may be tied to its thread.
            outcomes = pooled_map(task, items, self.threads)
        for outcome in outcomes:
            self._advance(outcome.tally)
            yield outcome

    def _start(self, activity: str, size: int | None) -> None:
        if self.progress:
            self.progress.start(activity, size)

    def _advance(self, tally: Tally) -> None:
        if self.progress:
            self.progress.advance(tally.rows, tally.size)


def _weight(outcome: Outcome[Any]) -> float:
    """The memory of a result that waits for its turn, in usual chunks: at most its input's."""
    most = max(outcome.tally.size / CHUNK_BYTES, 1.0)
    if not isinstance(outcome.result, pa.RecordBatch) or outcome.batch is not None:
        return most
    return min(max(outcome.result.get_total_buffer_size() / CHUNK_BYTES, 0.02), most)
