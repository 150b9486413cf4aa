"""Turning the masks of vectorised checks into a reason for each bad document."""

from collections.abc import Callable

import numpy as np

from sentrank.errors import BadDocumentsError
from sentrank.jit.compiler import Bools, Ints

MOST_SENTENCES = 50_000  # For work that grows with the number of pairs.


def refuse(bad: Bools, reason: Callable[[int], str]) -> None:
    """Refuse the documents that are bad, if any are."""
    if bad.any():
        raise BadDocumentsError({row: reason(row) for row in np.flatnonzero(bad).tolist()})


def refuse_items(offsets: Ints, bad: Bools, reason: Callable[[int, int], str]) -> None:
    """Refuse each document for the first of its items that is bad."""
    if bad.any():
        items = np.flatnonzero(bad)
        firsts = np.searchsorted(items, offsets)
        refuse(np.diff(firsts) > 0, lambda row: reason(row, int(items[firsts[row]])))


def refuse_long_documents(offsets: Ints, what: str) -> None:
    """Guard work that takes quadratic time."""
    counts = np.diff(offsets)
    refuse(
        counts > MOST_SENTENCES,
        lambda row: (
            f"it has {counts[row]:,} sentences, and {what} compares pairs of at most "
            f"{MOST_SENTENCES:,}; blend, luhn, tfidf, wordfreq, pacsum and annotation have no limit"
        ),
    )
