"""Gathering what happens in the batches of a run into a few warnings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Any, TypeVar

from sentrank.engine.batch import Batch
from sentrank.errors import counted, warn
from sentrank.io.validation.documents import Documents

Result = TypeVar("Result")

_EXAMPLES = 3  # Ids shown in a warning about many documents.
_SKIPPED_IN_GROUPS = "group or grouped document\tskipped"


@dataclass
class Tally:
    """What some rows of the input held, and what the user must be told of it. All of it is JSON.

    What is said of anything but documents starts with its noun and a tab.
    """

    first_row: int = 0
    rows: int = 0  # Skipped ones included.
    size: int = 0  # Input bytes.
    messages: list[str] = field(default_factory=list)  # Each is shown as it is.
    notices: list[str] = field(default_factory=list)  # Each is shown once in a run.
    counts: dict[str, int] = field(default_factory=dict)  # By what is said of them.
    examples: dict[str, list[Any]] = field(default_factory=dict)
    written: int = 0  # The output rows, in the receipt of a part.

    @property
    def input_rows(self) -> range:
        return range(self.first_row, self.first_row + self.rows)

    @classmethod
    def of(cls, documents: Documents, batch: Batch | None = None) -> "Tally":
        """The tally of some documents, with the notes of the `batch` that was made of them."""
        tally, rejected = (
            cls(documents.first_row, documents.rows, documents.size),
            documents.rejected,
        )
        is_grouped = batch is not None and batch.members is not batch
        if documents.notices:
            tally.notices = list(dict.fromkeys(documents.notices))
        if rejected:
            tally.messages = [f"skipped {rejection}" for rejection in rejected]
            tally.counts[_SKIPPED_IN_GROUPS if is_grouped else "skipped"] = len(rejected)
        if batch is None:
            return tally
        for note, rows in batch.notes.items():
            message, ids = f"group\t{note}" if is_grouped else note, batch.documents["id"]
            tally.counts[message] = len(rows)
            tally.examples[message] = [_for_json(ids[row].as_py()) for row in rows[:_EXAMPLES]]
        return tally

    def add(self, other: "Tally") -> None:
        """Count in the rows that follow."""
        self.rows += other.rows
        self.size += other.size
        self.messages += other.messages
        self.notices = list(dict.fromkeys(self.notices + other.notices))
        for message, count in other.counts.items():
            self.counts[message] = self.counts.get(message, 0) + count
        for message, ids in other.examples.items():
            self.examples[message] = (self.examples.get(message, []) + ids)[:_EXAMPLES]


def _for_json(name: Any) -> Any:
    """A group's value may be a date, for one."""
    return name if isinstance(name, str | int) else str(name)


def tallied(results: Iterable[tuple[Result, Tally]], total: Tally) -> Iterator[Result]:
    """Pass results on, and add their tallies to `total`."""
    for result, tally in results:
        total.add(tally)
        yield result


def reported(results: Iterable[tuple[Result, Tally]]) -> Iterator[Result]:
    """Pass results on. Messages are shown as they come, and the rest is summed up at the end."""
    total = Tally()
    shown: set[str] = set()
    for result, tally in results:
        if tally.notices or tally.messages or tally.counts:
            for message in (*filterfalse(shown.__contains__, tally.notices), *tally.messages):
                warn(message)
            shown.update(tally.notices)
            total.add(Tally(counts=tally.counts, examples=tally.examples))
        yield result
    for message, count in total.counts.items():
        ids = total.examples.get(message, [])
        named = ", ".join([*map(repr, ids), *["…"] * (0 < len(ids) < count)])
        noun, _, said = message.rpartition("\t")
        said, *advice = said.split("\n")
        finding = f"{counted(count, noun or 'document')} {said}{f' ({named})' if ids else ''}"
        warn("; ".join([finding, *advice]))
