"""Reading several parts of an input at once, on the threads that then work on them."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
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
    with thread_pool(threads) as pool:
        schedule = _Schedule(task, iter(lanes), pool, threads, weigh)
        try:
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
    """Which lane each thread of `map_lanes` reads next, and which result is due.

    A thread with nothing to do goes back to the pool. If it waited here, a program that leaves the
    results unread could never exit.
    """

    def __init__(
        self,
        task: Callable[[Any], Any],
        lanes: Iterator[Iterator[Any]],
        pool: Executor,
        threads: int,
        weigh: Callable[[Any], float],
    ) -> None:
        self._task, self._threads, self._weigh = task, threads, weigh
        self._unopened = deque(map(_Lane, lanes))
        self._open: deque[_Lane] = deque()
        self._weights: dict[Future[Any], float] = {}  # Of the results that are not yet taken.
        self._changed = threading.Condition()
        self._is_stopped = False
        self._pool, self._idle = pool, threads

    def _work(self, lane: _Lane | None) -> None:
        while lane is not None:
            result: Future[Any] = Future()
            try:
                if items := self._read(lane, result):
                    value = self._task(items.pop())
                    with self._changed:
                        self._weights[result] = self._weigh(value)
                        self._hand_out()
                    result.set_result(value)
                    del value
            except BaseException as error:
                result.set_exception(error)
            with self._changed:
                lane = self._claim()
                self._idle += lane is None

    def next_result(self) -> Future[Any] | None:
        """Wait for the result that is due, or for the end."""
        with self._changed:
            while not (self._open and self._open[0].results):
                self._hand_out()
                if self._open and self._open[0].has_ended:
                    self._open.popleft()
                elif self._open or self._unopened:
                    self._changed.wait()
                else:
                    return None
            result = self._open[0].results[0]
        result.exception()
        with self._changed:
            del self._weights[self._open[0].results.popleft()]
            self._hand_out()
        return result

    def stop(self) -> None:
        with self._changed:
            self._is_stopped = True

    def _hand_out(self) -> None:
        """Give idle threads the lanes that may be read now. The caller holds the lock."""
        while self._idle and (lane := self._claim()) is not None:
            self._idle -= 1
            self._pool.submit(self._work, lane)

    def _claim(self) -> _Lane | None:
        if self._is_stopped:
            return None
        has_room = sum(self._weights.values()) < 2 * self._threads
        free = [lane for lane in self._open if not (lane.is_being_read or lane.has_ended)]
        if self._unopened and not free and (has_room or not self._open):
            free = [self._unopened.popleft()]
            self._open += free
        # The lane that is due never waits for room that later ones have taken.
        is_due = free and free[0] is self._open[0] and len(free[0].results) < self._threads
        if not (free and (has_room or is_due)):
            return None
        free[0].is_being_read = True
        return free[0]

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
                if items:
                    self._hand_out()
