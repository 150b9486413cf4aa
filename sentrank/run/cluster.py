"""The pipeline's passes on a Dask cluster, whose workers read, score and store on their own."""

import logging
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from sentrank import __version__
from sentrank.engine.batch import Batch, Context
from sentrank.engine.method import Call
from sentrank.engine.text.frequencies import Frequencies
from sentrank.errors import InputError, collecting, import_extra
from sentrank.io.corpus import PIECE_BYTES, Piece
from sentrank.io.files.sources import one_line
from sentrank.io.reference_files import slices_of
from sentrank.kernels.arrays import Counts
from sentrank.run.pipeline import Progress, Run, Store, Tallied, added_up, counting_work, process
from sentrank.run.shares import Parcel, Share, shares_of
from sentrank.run.tally import Tally, reported, tallied
from sentrank.settings import Settings
from sentrank.threads import available_cores, drain

Future = Any  # Of Dask, which is an extra.

_ADDRESS = re.compile(r"(?:tcp|tls)://(?:[\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})")
_SMALLEST_SHARE = 256 << 10
_LARGEST_RETURNED = 16 << 20  # Input bytes of a task whose rows wait in memory for their turn.
_MOST_CUTS = 32  # Of a piece that the format cannot divide. Each cut reads it from its start.
_FAN_IN = 8
_CONNECT_SECONDS = 10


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


class ClusterRun(Run):
    """A run whose tasks go to `client`. Dask repeats those of a worker that dies."""

    def __init__(
        self,
        documents: Any,
        settings: Settings,
        calls: Sequence[Call],
        client: Any,
        progress: Progress | None = None,
    ) -> None:
        if not isinstance(client, import_extra("distributed", "dask", "client=").Client):
            raise InputError(f"client must be a distributed.Client, not {type(client).__name__}")
        if settings.structures is not None:  # Workers have working folders of their own.
            folder = Path(settings.structures).expanduser().absolute()
            settings = replace(settings, structures=str(folder))
        super().__init__(documents, settings, calls, progress=progress)
        self._client = client
        self._pieces: list[Piece] | None = None

    def score(
        self, work: Callable[[Batch], Any], store: Store | None = None, done: Sequence[range] = ()
    ) -> Tallied[Any]:
        context = self._shared_context()
        tasks = (
            self._submit(partial(_score_share, share, work, store or iter), context)
            for share in self._shares("scoring", done, returned=store is None)
        )
        for future in self._ahead(tasks):
            for result, tally in _result(future):
                self._advance(tally)
                yield result, tally

    def count(self, *, report: bool = False) -> Frequencies:
        context = self._shared_context()
        tasks = (
            self._submit(partial(_count_share, share, self.calls), context)
            for share in self._shares("counting terms", (), returned=False)
        )

        def counted() -> Tallied[Future]:
            pairs = ((task, self._submit(itemgetter(1), task)) for task in tasks)
            for task, future_tally in self._ahead(pairs):
                self._advance(tally := _result(future_tally))
                yield self._submit(itemgetter(0), task), tally

        leaves = reported(counted()) if report else (future for future, _ in counted())
        # The tree's root is here, so that a dead worker costs no more than one branch.
        return added_up(_result(branch).counts for branch in self._merged(self._merged(leaves)))

    def _count_first(self) -> None:
        self.corpus.make_replayable()
        self.use_frequencies(self.count())

    def _shared_context(self) -> Future:
        """A task's result, which can be made again; scattered data would die with its worker."""
        frequencies = self.context.frequencies
        slices = slices_of(frequencies.counts) if frequencies else ()
        parts = [self._submit(partial(Frequencies.of, *counts)) for counts in slices]
        bare = replace(self.context, frequencies=None)
        return self._submit(partial(_context, __version__, bare), *parts)

    def _shares(
        self, activity: str, done: Sequence[range], returned: bool
    ) -> Iterable[Share | Parcel]:
        if not self.corpus.divisible:
            self._start(activity, self.corpus.size)
            return map(Parcel.of, self.corpus.chunks())
        slots = self._slots()
        even = max((self.corpus.size or 0) // (4 * slots), _SMALLEST_SHARE)
        size = min(even, _LARGEST_RETURNED if returned or self.must_count else PIECE_BYTES)
        if self._pieces is None:
            self._pieces = self.corpus.pieces(size)
        shares = shares_of(self._pieces, done)
        self._start(activity, sum(share.size for share in shares))
        cuts = _MOST_CUTS if returned else min(slots // max(len(shares), 1), _MOST_CUTS)
        return (cut for s in shares for cut in s.split(max(min(s.size // size, cuts), 1)))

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
        """Workers come and go."""
        return max(sum(self._client.nthreads().values()), 1)

    def _submit(self, function: Callable[..., Any], *futures: Future) -> Future:
        # Other arguments are bound beforehand, as Dask searches arguments for tasks.
        return self._client.submit(function, *futures, pure=False)


def _result(future: Future) -> Any:
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        raise OSError("every worker that took one task died; they may lack memory") from None
    except CancelledError:
        raise OSError("the cluster cancelled a task, or its scheduler is gone") from None


def _context(version: str, context: Context, *parts: Frequencies) -> Context:
    if version != __version__:
        raise InputError(f"a worker has sentrank {__version__}, and this is {version}")
    return replace(context, frequencies=_merge(*parts) if parts else None)


def _merge(*parts: Frequencies) -> Frequencies:
    return added_up(part.counts for part in parts)


def _score_share(
    share: Share | Parcel, work: Callable[[Batch], Any], store: Store, context: Context
) -> list[tuple[Any, Tally]]:
    def results(warnings: list[str]) -> Tallied[Any]:
        for chunk in share.chunks():
            result, tally, _, _ = process(chunk, context, work)
            tally.messages[:0] = warnings  # The readers' own, which would stay in a worker's log.
            warnings.clear()
            yield result, tally

    with collecting() as warnings:
        return list(store(results(warnings)))


def _count_share(
    share: Share | Parcel, calls: Sequence[Call], context: Context
) -> tuple[Frequencies, Tally]:
    def added(results: Tallied[Counts]) -> Tallied[Frequencies]:
        total = Tally()
        yield added_up(tallied(results, total)), total

    return _score_share(share, partial(counting_work, calls), added, context)[0]
