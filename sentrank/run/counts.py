"""What a first pass counts. Any count will do whose parts add up, in any process."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

from sentrank.engine.batch import Batch
from sentrank.engine.context import Context
from sentrank.engine.method import Call
from sentrank.engine.text.frequencies import Frequencies
from sentrank.kernels.arrays import Counts
from sentrank.kernels.scoring.frequency import document_frequencies

Parts = Mapping[str, tuple[Any, ...]]  # By the field of `Context` that will hold their total.
_NEEDS_FREQUENCIES = attrgetter("method.needs_frequencies")


class Total(Protocol):
    documents: int

    @property
    def add(self) -> Callable[..., None]:
        """Counts in the members of a part."""

    def parts(self) -> Iterator[tuple[Any, ...]]:
        """At least one part, each of a few MB, that add up to it."""


class Count(NamedTuple):
    user: str  # What needs it, for messages.
    is_needed: Callable[[Context, Sequence[Call]], bool]
    part_of: Callable[[Batch], tuple[Any, ...]]
    new_total: Callable[[], Total]


def _term_counts(batch: Batch) -> Counts:
    return batch.size, batch.vocabulary, document_frequencies(batch.sentences.offsets, batch.terms)


def _boilerplate() -> Any:
    return import_module("sentrank.engine.annotate.boilerplate")  # Few runs need it.


COUNTS = {
    "frequencies": Count(
        "tfidf",
        lambda _, calls: any(map(_NEEDS_FREQUENCIES, calls)),
        _term_counts,
        Frequencies,
    ),
    "recurring": Count(
        "boilerplate",
        lambda context, _: context.settings.boilerplate,
        lambda batch: _boilerplate().sentence_counts(batch),
        lambda: _boilerplate().SentenceCounts(),
    ),
}


class Census(dict[str, Any]):
    """The total of each count, by the field of `Context` that will hold it."""

    @classmethod
    def of(cls, parts: Iterable[Parts], names: Iterable[str] = ()) -> "Census":
        """It has a total for each of `names`, even if there are no parts."""
        census = cls((name, COUNTS[name].new_total()) for name in names)
        census.add(parts)
        return census

    @classmethod
    def in_context(cls, context: Context) -> "Census":
        return cls((name, total) for name in COUNTS if (total := vars(context)[name]) is not None)

    def add(self, parts: Iterable[Parts]) -> None:
        for each in parts:
            for name, part in each.items():
                if name not in self:
                    self[name] = COUNTS[name].new_total()
                self[name].add(*part)

    def parts(self) -> Iterator[Parts]:
        return ({name: part} for name, total in self.items() for part in total.parts())


def missing_counts(context: Context, calls: Sequence[Call]) -> list[str]:
    """The names of those that these methods need, and that no file has given."""
    known = vars(context)
    return [
        n for n, count in COUNTS.items() if known[n] is None and count.is_needed(context, calls)
    ]


def counting_work(names: Sequence[str], calls: Sequence[Call], batch: Batch) -> Parts:
    """The first pass's work on a batch."""
    if batch.settings.on_error == "skip":  # A document that a method will refuse must not count.
        from sentrank.engine.phrases.methods import METHODS

        for each in calls:
            if not each.method.needs_frequencies and each.method not in METHODS.values():
                each.scores(batch)
    return {name: COUNTS[name].part_of(batch) for name in names}
