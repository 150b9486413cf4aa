"""A binary heap whose top is the item of the highest value. The lower item wins a tie."""

from typing import NamedTuple

from sentrank.jit.compiler import Floats, Ints, inline, step


class Heap(NamedTuple):
    values: Floats
    items: Ints


@inline
def make_heap(heap: Heap, size: int) -> None:
    for place in range(size // 2 - 1, -1, -1):
        sink(heap, size, place)


@inline
def drop_top(heap: Heap, size: int) -> int:
    """Returns the new size."""
    heap.values[0], heap.items[0] = heap.values[size - 1], heap.items[size - 1]
    sink(heap, size - 1, 0)
    return size - 1


@step
def sink(heap: Heap, size: int, place: int) -> None:
    values, items = heap
    while 2 * place + 2 <= size:
        child = 2 * place + 1
        if child + 1 < size and is_above(heap, child + 1, child):
            child += 1
        if not is_above(heap, child, place):
            return
        values[place], values[child] = values[child], values[place]
        items[place], items[child] = items[child], items[place]
        place = child


@inline
def is_above(heap: Heap, one: int, other: int) -> bool:
    if heap.values[one] == heap.values[other]:
        return heap.items[one] < heap.items[other]
    return heap.values[one] > heap.values[other]
