"""The pipeline's passes on a Dask cluster, whose workers read, score and store on their own."""

import logging
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from sentrank.engine.batch import Batch
from sentrank.engine.context import Context
from sentrank.engine.method import Call
from sentrank.errors import InputError, import_extra, warn
from sentrank.io.files.sources import one_line
from sentrank.io.reader import Request, Span
from sentrank.io.validation.documents import Documents
from sentrank.io.validation.from_arrow import load
from sentrank.run.cluster_versions import (
    Versions,
    check_cluster,
    check_worker,
    lacking,
    own_versions,
)
from sentrank.run.counts import Census, Parts, counting_work
from sentrank.run.pipeline import Job, Run, Store, Tallied, process
from sentrank.run.shares import SHARE_BYTES, Share, shares_of
from sentrank.run.tally import Tally, reported, tallied
from sentrank.settings import PATH_OPTIONS, Settings
from sentrank.threads import available_cores, drain

Future = Any  # Of Dask, which is an extra.
Loader = Callable[[], Iterator[Documents]]  # Gives a worker its share.

_ADDRESS = re.compile(r"(?:tcp|tls)://(?:[\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})")
_SMALLEST_SHARE = 256 << 10
_LARGEST_RETURNED = 16 << 20  # Input bytes of a task whose rows wait in memory for their turn.
_MOST_CUTS = 32  # Of a span that the format cannot divide. Each cut reads it from its start.
_FAN_IN = 8
_CONNECT_SECONDS, _PATIENT_SECONDS = 10, 2


@contextmanager
def connect(address: str, workers: int | None) -> Iterator[Any]:
    """A command's client of the scheduler at `address`, or of "local" workers on loopback."""
    distributed = import_extra("distributed", "dask", "--cluster")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Failures end in one line of ours.
    if address == "local":
        cluster = distributed.LocalCluster(
            n_workers=workers or available_cores(),
            threads_per_worker=1,
            host="127.0.0.1",
            protocol="tcp://",
            processes=True,
            dashboard_address="127.0.0.1:0",  # None would still open a port, on all interfaces.
            scheduler_kwargs={"dashboard": False},
            memory_limit=None,
            silence_logs=logging.CRITICAL,
        )
        with cluster, distributed.Client(cluster, set_as_default=False) as client:
            yield client
        return
    if not (port := _ADDRESS.fullmatch(address)) or int(port[1]) >= 2**16:
        raise InputError(f"--cluster takes local or tcp://HOST:PORT, not {address!r}")
    try:
        client = distributed.Client(address, set_as_default=False, timeout=_CONNECT_SECONDS)
    except (OSError, TypeError) as error:
        raise InputError(f"{address}: cannot reach a Dask scheduler: {one_line(error)}") from None
    with client:
        yield client


def for_workers(settings: Settings) -> Settings:
    """Workers open the folders that settings name, and have working folders of their own."""
    folders = (name for name, option in PATH_OPTIONS.items() if option.about.metavar == "DIR")
    paths = {name: Path(path) for name in folders if (path := vars(settings)[name]) is not None}
    return settings.replace(**{name: path.expanduser().absolute() for name, path in paths.items()})


class ClusterRun(Run):
    """A run whose tasks go to `client`. Dask repeats those of a worker that dies."""

    reads_once = False  # The rows are counted first.

    def __init__(self, opened: Run, client: Any) -> None:
        """It takes the place of a run that is only `opened`, and closes that."""
        if not isinstance(client, import_extra("distributed", "dask", "client=").Client):
            raise InputError(f"client must be a distributed.Client, not {type(client).__name__}")
        check_cluster(client)
        # One thread for each task, as Dask fills the cores with those.
        super().__init__(opened.corpus, opened.context, opened.calls, opened.progress, 1)
        self.resources = opened.resources
        self._client = client
        self._spans: list[Span] | None = None

    def score(
        self, work: Callable[[Batch], Any], store: Store = iter, done: Sequence[range] = ()
    ) -> Tallied[Any]:
        context = self._shared_context()
        tasks = (
            self._submit(partial(_score_share, own_versions(), share, work, store), context)
            for share in self._shares("scoring", done, returned=store is iter)
        )
        for future in self._ahead(tasks):
            for result, tally in self._result(future):
                self._advance(tally)
                yield result, tally

    def count(self, names: Sequence[str], *, report: bool = False) -> Census:
        context = self._shared_context()
        tasks = (
            self._submit(partial(_count_share, own_versions(), share, names, self.calls), context)
            for share in self._shares("counting", (), returned=False)
        )

        def counted() -> Tallied[Future]:
            pairs = ((task, self._submit(itemgetter(1), task)) for task in tasks)
            for task, future_tally in self._ahead(pairs):
                self._advance(tally := self._result(future_tally))
                yield self._submit(itemgetter(0), task), tally

        leaves = reported(counted()) if report else (future for future, _ in counted())
        # The tree's root is here, so that a dead worker costs no more than one branch.
        branches = self._merged(self._merged(leaves))
        return Census.of(
            (each for branch in branches for each in self._result(branch).parts()), names
        )

    def each(self, jobs: Sequence[Job]) -> Iterator[Tally]:
        context = self._shared_context()
        self._start("scoring", sum(job.size for job in jobs))
        tasks = (self._submit(partial(_do_job, own_versions(), job), context) for job in jobs)
        for future in self._ahead(tasks):
            self._advance(tally := self._result(future))
            yield tally

    def _shared_context(self) -> Future:
        """A task's result, which can be made again; scattered data would die with its worker."""
        census = Census.in_context(self.context)
        parts = [self._submit(partial(Census.of, [part])) for part in census.parts()]
        bare = replace(self.context, **dict.fromkeys(census))  # type: ignore[arg-type]
        return self._submit(partial(_context, own_versions(), bare), *parts)

    def _shares(self, activity: str, done: Sequence[range], returned: bool) -> Iterable[Loader]:
        request = self.corpus.request
        if self.settings.group_by is not None:  # They are gathered here, and travel with the tasks.
            self._start(activity, self.gathering.size_without(done))
            return (partial(iter, [groups.portable()]) for groups in self.gathering.groups(done))
        if not self.corpus.divisible:  # Workers cannot read it, so it travels with the tasks.
            self._start(activity, self.corpus.size)
            loaded = (load(chunk, request).portable() for chunk in self.corpus.chunks())
            return (partial(iter, [documents]) for documents in loaded)
        slots = self._slots()
        even = max((self.corpus.size or 0) // (4 * slots), _SMALLEST_SHARE)
        size = min(even, _LARGEST_RETURNED if returned or self.must_count else SHARE_BYTES)
        self._spans = self._spans or self.corpus.spans(size)
        shares = shares_of(self._spans, size, done)
        self._start(activity, sum(share.size for share in shares))
        cuts = _MOST_CUTS if returned else min(slots // max(len(shares), 1), _MOST_CUTS)
        split = (cut for s in shares for cut in s.split(max(min(s.size // size, cuts), 1)))
        return (partial(_loaded, share, request) for share in split)

    def _merged(self, futures: Iterator[Future]) -> Iterator[Future]:
        while group := list(islice(futures, _FAN_IN)):
            yield self._submit(_merge, *group)

    def _ahead(self, tasks: Iterator[Future]) -> Iterator[Future]:
        """Take tasks early enough to keep the workers busy, and no earlier."""
        pending: deque[Future] = deque()
        limit = 0
        for task in tasks:
            pending.append(task)
            if len(pending) > limit and len(pending) > (limit := 3 * self._slots()):
                yield pending.popleft()
        yield from drain(pending)

    def _slots(self) -> int:
        """How many tasks the cluster can run now; workers come and go."""
        return max(sum(self._client.nthreads().values()), 1)

    def _submit(self, function: Callable[..., Any], *futures: Future) -> Future:
        # Other arguments are bound beforehand, as Dask searches arguments for tasks.
        return self._client.submit(function, *futures, pure=False)

    def _result(self, future: Future) -> Any:
        from distributed import KilledWorker

        try:
            self._wait_for(future)
            return future.result()
        except KilledWorker:
            raise OSError("every worker that took one task died; they may lack memory") from None
        except CancelledError:
            raise OSError("the cluster cancelled a task, or its scheduler is gone") from None
        except ModuleNotFoundError as error:
            raise InputError(lacking("a worker", str(error.name))) from None

    def _wait_for(self, future: Future) -> None:
        """An adaptive cluster may start with no workers, so having none is no error."""
        has_warned = False
        while not future.done():
            with suppress(TimeoutError):
                future.exception(_PATIENT_SECONDS)
            if not (has_warned or future.done() or self._client.nthreads()):
                warn("the cluster has no workers; waiting for one to join")
                has_warned = True


def _context(versions: Versions, context: Context, *censuses: Census) -> Context:
    check_worker(versions)
    return replace(context, **_merge(*censuses))


def _merge(*censuses: Census) -> Census:
    return Census.of(part for census in censuses for part in census.parts())


def _do_job(versions: Versions, job: Job, context: Context) -> Tally:
    check_worker(versions)
    return job.do(context, 1)


def _loaded(share: Share, request: Request) -> Iterator[Documents]:
    return (load(chunk, request) for chunk in share.chunks())


def _score_share(
    versions: Versions, share: Loader, work: Callable[[Batch], Any], store: Store, context: Context
) -> list[tuple[Any, Tally]]:
    check_worker(versions)
    return list(store(process(documents, context, work)[:2] for documents in share()))


def _count_share(
    versions: Versions, share: Loader, names: Sequence[str], calls: Sequence[Call], context: Context
) -> tuple[Census, Tally]:
    def added(results: Tallied[Parts]) -> Tallied[Census]:
        total = Tally()
        yield Census.of(tallied(results, total)), total

    return _score_share(versions, share, partial(counting_work, names, calls), added, context)[0]
