"""Reading several parts of an input at once, on the threads that then work on them."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from sentrank.threads import Item, Result, thread_pool


def map_lanes(
    task: Callable[[Item], Result],
    lanes: Iterable[Iterator[Item]],
    threads: int,
    weigh: Callable[[Result], float],
) -> Iterator[Result]:
    """Map a task over the items of one lane after another, where the pool also reads the items.

    One thread at a time reads from a lane. A later lane is begun while the earlier ones are being
    read, unless the results that wait for their turn already `weigh` as much as two tasks a thread.
    """
    schedule = _Schedule(task, iter(lanes), threads, weigh)
    with thread_pool(threads) as pool:
        try:
            for _ in range(threads):
                pool.submit(schedule.work)
            while (result := schedule.next_result()) is not None:
                yield result.result()
        finally:
            schedule.stop()


@dataclass
class _Lane:
    items: Iterator[Any]
    results: deque[Future[Any]] = field(default_factory=deque)
    is_being_read: bool = False
    has_ended: bool = False


class _Schedule:
    """Which lane each thread of `map_lanes` reads next, and which result is due."""

    def __init__(
        self,
        task: Callable[[Any], Any],
        lanes: Iterator[Iterator[Any]],
        threads: int,
        weigh: Callable[[Any], float],
    ) -> None:
        self._task, self._threads, self._weigh = task, threads, weigh
        self._unopened = deque(map(_Lane, lanes))
        self._open: deque[_Lane] = deque()
        self._weights: dict[Future[Any], float] = {}  # Of the results that are not yet taken.
        self._changed = threading.Condition()
        self._is_stopped = False

    def work(self) -> None:
        while (lane := self._claim()) is not None:
            result: Future[Any] = Future()
            try:
                if items := self._read(lane, result):
                    value = self._task(items.pop())
                    with self._changed:
                        self._weights[result] = min(self._weigh(value), 1.0)
                        self._changed.notify_all()
                    result.set_result(value)
                    del value
            except BaseException as error:
                result.set_exception(error)

    def next_result(self) -> Future[Any] | None:
        """Wait for the result that is due, or for the end."""
        with self._changed:
            while not (self._open and self._open[0].results):
                if self._open and self._open[0].has_ended:
                    self._open.popleft()
                    self._changed.notify_all()
                elif self._open or self._unopened:
                    self._changed.wait()
                else:
                    return None
            result = self._open[0].results[0]
        result.exception()
        with self._changed:
            del self._weights[self._open[0].results.popleft()]
            self._changed.notify_all()
        return result

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify_all()

    def _claim(self) -> _Lane | None:
        with self._changed:
            while not self._is_stopped:
                has_room = sum(self._weights.values()) < 2 * self._threads
                free = [lane for lane in self._open if not (lane.is_being_read or lane.has_ended)]
                if self._unopened and not free and (has_room or not self._open):
                    self._open.append(self._unopened.popleft())
                    continue
                # The lane that is due never waits for room that later ones have taken.
                is_due = free and free[0] is self._open[0] and len(free[0].results) < self._threads
                if free and (has_room or is_due):
                    free[0].is_being_read = True
                    return free[0]
                self._changed.wait()
        return None

    def _read(self, lane: _Lane, result: Future[Any]) -> list[Any]:
        """The lane's next item, if any. With one, or if reading fails, `result` gets a turn."""
        items = None
        try:
            items = list(islice(lane.items, 1))
            return items
        finally:
            with self._changed:
                lane.is_being_read, lane.has_ended = False, not items
                if items is None or items:
                    lane.results.append(result)
                    self._weights[result] = 1.0
                self._changed.notify_all()
