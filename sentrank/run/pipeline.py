"""Read, score and hand on batches of documents, in order, on a pool of threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain
from operator import call
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from sentrank.engine.batch import Batch, Context
from sentrank.engine.method import Call
from sentrank.engine.text.frequencies import Frequencies
from sentrank.errors import BadDocumentsError, InputError, warn
from sentrank.io.corpus import Corpus
from sentrank.io.reader import Chunk
from sentrank.io.reference_files import read_frequencies, read_weights, source_at
from sentrank.io.validation.documents import Documents
from sentrank.io.validation.from_arrow import load
from sentrank.kernels.arrays import Counts
from sentrank.kernels.scoring.frequency import document_frequencies
from sentrank.run.shares import SHARE_BYTES, shares_of
from sentrank.run.tally import Tally, reported
from sentrank.settings import Settings
from sentrank.threads import available_cores, drain, ordered_map

Result = TypeVar("Result")
Tallied = Iterator[tuple[Result, Tally]]
Store = Callable[[Tallied[Any]], Tallied[Any]]

STRUCTURE_COLUMNS = ("units", "tree", "edges")
_MEMORY_FOR_SECOND_PASS = 384 << 20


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
    documents: Documents,
    context: Context,
    work: Callable[[Batch], Result],
    batch: Batch | None = None,
) -> Outcome[Result]:
    """Work on documents, or on their `batch` of an earlier pass, until no bad one is left."""
    while True:
        if documents.rejected and context.settings.on_error == "stop":
            raise InputError(documents.rejected[0])
        batch = batch or Batch(documents.table, context, documents.kept)
        try:
            return Outcome(work(batch), Tally.of(documents, batch.notes), documents, batch)
        except BadDocumentsError as error:
            documents, batch = documents.reject(error.reasons), None


def counting_work(calls: Sequence[Call], batch: Batch) -> Counts:
    """The first pass's work on a batch."""
    if batch.settings.on_error == "skip":  # A document that a method will refuse must not count.
        for each in calls:
            if not each.method.needs_frequencies:
                batch.scores(each)
    counts = document_frequencies(batch.sentences.offsets, batch.terms)
    return batch.size, batch.vocabulary, counts


def frequencies_in(location: str, context: Context) -> Frequencies:
    """The content of a frequency file, which must suit the context."""
    return Frequencies(read_frequencies(source_at(location), context.term_settings))


def context_for(settings: Settings) -> Context:
    """The context of a run, with the files that its settings name."""
    context = Context.of(settings)
    if settings.idf is not None:
        context.frequencies = frequencies_in(settings.idf, context)
    if settings.weights is not None:
        context.weights = read_weights(settings.weights)
    return context


class Run:
    """One call on one corpus. `job.open_run` makes one, to be used in a `with` block."""

    def __init__(
        self, corpus: Corpus, context: Context, calls: Sequence[Call], progress: Progress | None
    ) -> None:
        self.corpus, self.context, self.calls, self.progress = corpus, context, calls, progress
        self.settings = corpus.request.settings
        self.resources = ExitStack()
        self.resources.push(corpus.__exit__)
        self._held: deque[Outcome[Any]] | None = None  # The batches of the last pass.

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *error: Any) -> None:
        self.resources.__exit__(*error)

    @property
    def must_count(self) -> bool:
        """Whether document frequencies have to be counted in a pass of their own."""
        needed = any(each.method.needs_frequencies for each in self.calls)
        return needed and self.context.frequencies is None

    def map(self, work: Callable[[Batch], Result]) -> Iterator[Result]:
        """The result of `work` for each batch, in input order, with the run's warnings."""
        self.prepare()
        yield from reported(self.score(work))

    def prepare(
        self, remembered: Callable[[Callable[[], Frequencies]], Frequencies] = call
    ) -> None:
        """Count frequencies, if a method needs them. `remembered` may know the count already."""
        if not self.must_count:
            return
        self.corpus.make_replayable()
        frequencies = remembered(self.count)
        if frequencies.documents != 1:  # That would make every idf 0.
            self.context.frequencies = frequencies
            return
        warn(
            "tfidf has one document and no reference corpus, so its sentences stand in for "
            "documents; `sentrank idf` makes a reference for --idf"
        )

    def survey(self, work: Callable[[Batch], Result], activity: str) -> Tallied[Result]:
        """A pass that another will follow.

        Its batches stay for that one if the caller holds the input in memory anyway, or if there
        is just one, so they are not validated and split again.
        """
        held: deque[Outcome[Any]] | None = deque()
        size = 0
        for outcome in self._pass(activity, work):
            size += len(outcome.batch.text.data)
            if size > _MEMORY_FOR_SECOND_PASS or (held and not self.corpus.is_in_memory):
                held = None
            if held is not None:
                held.append(Outcome(None, *outcome[1:]))
            yield outcome[:2]
        self._held = held

    def count(self, *, report: bool = False) -> Frequencies:
        """One pass that counts frequencies. Without `report`, warnings are left to the next."""
        results = self.survey(partial(counting_work, self.calls), "counting terms")
        return Frequencies(reported(results) if report else (counts for counts, _ in results))

    def score(
        self, work: Callable[[Batch], Any], store: Store = iter, done: Sequence[range] = ()
    ) -> Tallied[Any]:
        """One pass over all rows but those `done`, once the run is prepared.

        `store` takes the results in the process that made them, and gives what is left to report.
        """
        return store(outcome[:2] for outcome in self._pass("scoring", work, done))

    def _pass(
        self, activity: str, work: Callable[[Batch], Result], done: Sequence[range] = ()
    ) -> Iterator[Outcome[Result]]:
        def task(item: Chunk | Outcome[Any]) -> Outcome[Result]:
            if isinstance(item, Outcome):
                return process(item.documents, self.context, work, item.batch)
            return process(load(item, self.corpus.request), self.context, work)

        items: Iterable[Chunk | Outcome[Any]]
        size, held, self._held = self.corpus.size, self._held, None
        if done:
            shares = shares_of(self.corpus.spans(SHARE_BYTES), SHARE_BYTES, done)
            items = chain.from_iterable(share.chunks() for share in shares)
            size = sum(share.size for share in shares)
        else:
            items = self.corpus.chunks() if held is None else drain(held)
        self._start(activity, size)
        for outcome in ordered_map(task, items, self.settings.threads or available_cores()):
            self._advance(outcome.tally)
            yield outcome

    def _start(self, activity: str, size: int | None) -> None:
        if self.progress:
            self.progress.start(activity, size)

    def _advance(self, tally: Tally) -> None:
        if self.progress:
            self.progress.advance(tally.rows, tally.size)
