"""The spelling of paths and patterns. `rules` is `os.path` here, and `posixpath` in a store."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from types import ModuleType
from typing import Any

WILDCARD = re.compile(r"[*?\[]")
_DIGITS = re.compile(r"([0-9]+)")


def with_slashes(path: str, rules: ModuleType) -> str:
    return path.replace(rules.sep, "/")


def below(path: str, folder: str, rules: ModuleType) -> str:
    """What a path adds to the folder that it starts with."""
    return with_slashes(path[len(folder) :], rules).lstrip("/")


def split_pattern(
    path: str, is_folder: Callable[[str], bool], rules: ModuleType
) -> tuple[str, list[str]]:
    """The folder in which a pattern starts, and its steps from there; none if it is no pattern.

    A folder that exists is taken by its name, brackets and all.
    """
    slashed, start = with_slashes(path, rules), len(rules.splitdrive(path)[0])
    while wildcard := WILDCARD.search(slashed, start):
        end = slashed.find("/", wildcard.start())
        if end < 0 or "*" in slashed[start:end] or not is_folder(path[:end]):
            start = max(start, slashed.rfind("/", 0, wildcard.start()) + 1)
            return path[:start], [step for step in slashed[start:].split("/") if step]
        start = end
    return path, []


def matches(parts: list[str], steps: list[str]) -> bool:
    """Whether a path, or a folder above it, matches. `**` stands for any number of folders."""
    reached = {0}
    for step in steps:
        if step == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], step)}
    return bool(reached)


def natural_order(path: str) -> tuple[list[Any], str]:
    """A sort key that puts part-2 before part-10."""
    parts = _DIGITS.split(path)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path
