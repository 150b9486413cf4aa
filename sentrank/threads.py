"""Running a task over a stream on threads. Each call has its own pool, so forking is safe."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def ordered_map(
    task: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int = 2
) -> Iterator[Result]:
    """Like `map`, on a pool of its own, reading only `ahead` items early for each thread."""
    items = iter(items)
    first = deque(islice(items, 2 if threads > 1 else 0))
    if len(first) < 2:
        return map(task, chain(first, items))
    return pooled_map(task, chain(drain(first), items), threads, ahead)


def pooled_map(
    task: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int = 2
) -> Iterator[Result]:
    """Leave even a single task to the pool, so that the calling thread can be interrupted."""
    pending: deque[Future[Result]] = deque()
    with thread_pool(threads) as pool:
        for item in items:
            pending.append(pool.submit(task, item))
            while len(pending) > ahead * threads * (threads > 1) or (pending and pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """After Ctrl-C, nothing waits for the kernels that are still running."""
    pool, is_interrupted = ThreadPoolExecutor(threads, "sentrank"), False
    try:
        yield pool
    except BaseException as error:  # A generator is closed, when its consumer is interrupted.
        is_interrupted = KeyboardInterrupt in (type(error), type(error.__context__))
        raise
    finally:
        pool.shutdown(wait=not is_interrupted, cancel_futures=True)


def drain(queue: deque[Item]) -> Iterator[Item]:
    """Iterate, and let go of each item."""
    while queue:
        yield queue.popleft()


class CallerLock:
    """Lets one thread at a time into a caller's function, which need not be safe on several."""

    def __init__(self) -> None:
        self._renew()
        if hasattr(os, "register_at_fork"):  # The thread that holds it is not there in the child.
            os.register_at_fork(after_in_child=self._renew)

    def _renew(self) -> None:
        self.lock = threading.RLock()


class lazy(Generic[Result]):
    """`functools.cached_property` without its lock, which in Python 3.11 all instances share."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: Any = None) -> Result:
        if instance is None:  # Asked of the class, as by `help`.
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value
