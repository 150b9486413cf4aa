"""Running a task over a stream on threads. Each call has its own pool, so forking is safe."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def ordered_map(
    task: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`, on a pool of its own, reading only a few items ahead."""
    items = iter(items)
    first = deque(islice(items, 2 if threads > 1 else 0))
    if len(first) < 2:
        yield from map(task, chain(first, items))
        return
    pool = ThreadPoolExecutor(threads, "sentrank")
    pending: deque[Future[Result]] = deque()
    try:
        for item in chain(drain(first), items):
            pending.append(pool.submit(task, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def drain(queue: deque[Item]) -> Iterator[Item]:
    """Iterate, and let go of each item."""
    while queue:
        yield queue.popleft()


class lazy(Generic[Result]):
    """`functools.cached_property` without its lock, which in Python 3.11 all instances share."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: Any = None) -> Result:
        if instance is None:  # Asked of the class, as by `help`.
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value
