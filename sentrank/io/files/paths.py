"""The spelling of paths and patterns. `rules` is `os.path` here, and `posixpath` in a store."""

import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from types import ModuleType
from typing import Any, NamedTuple, Self

from sentrank.io.files.bookkeeping import is_hidden

WILDCARD = re.compile(r"[*?\[]")
_DIGITS = re.compile(r"([0-9]+)")


def below(path: str, folder: str, rules: ModuleType) -> str:
    """What a path adds to the folder that it starts with."""
    return path[len(folder) :].replace(rules.sep, "/").lstrip("/")


def split_pattern(
    path: str, is_folder: Callable[[str], bool], rules: ModuleType
) -> tuple[str, list[str]]:
    """The folder in which a pattern starts, and its steps from there; none if it is no pattern.

    A folder that exists is taken by its name, brackets and all.
    """
    slashed, start = path.replace(rules.sep, "/"), len(rules.splitdrive(path)[0])
    while wildcard := WILDCARD.search(slashed, start):
        end = slashed.find("/", wildcard.start())
        if end < 0 or "*" in slashed[start:end] or not is_folder(path[:end]):
            start = max(start, slashed.rfind("/", 0, wildcard.start()) + 1)
            return path[:start], [step for step in slashed[start:].split("/") if step]
        start = end
    return path, []


class Pattern(NamedTuple):
    """How far a path has come in the steps of a pattern. `**` stands for any number of folders."""

    steps: tuple[str, ...]
    reached: frozenset[int]
    rules: ModuleType

    @classmethod
    def of(cls, steps: Sequence[str], rules: ModuleType, reached: Iterable[int] = (0,)) -> Self:
        steps, reached = tuple(steps), set(reached)
        for at, step in enumerate(steps):
            reached |= {at + 1} if step == "**" and at in reached else set()
        return cls(steps, frozenset(reached), rules)

    @property
    def is_matched(self) -> bool:
        """Whether the path matches, or a folder above it does."""
        return len(self.steps) in self.reached

    def after(self, name: str) -> Self:
        """Only a step that starts with a dot takes a hidden name."""
        reached, fold = set(), self.rules.normcase
        for at in self.reached:
            step = self.steps[at] if at < len(self.steps) else "**"
            if (step[0] == "." or not is_hidden(name)) and fnmatchcase(fold(name), fold(step)):
                reached.add(at + (step != "**"))
        return self.of(self.steps, self.rules, reached)


def natural_order(path: str) -> tuple[list[Any], str]:
    """A sort key that puts part-2 before part-10."""
    parts = _DIGITS.split(path)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path
