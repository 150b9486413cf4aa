"""Noticing that text which is taken for English is not."""

import re

import numpy as np

from sentrank.engine.batch import Batch
from sentrank.engine.text.languages import stop_words
from sentrank.options import Assumed

_USUAL_SHARE = 0.15  # Of stop words. English prose has about half, and headlines a fifth.
_LEAST_WORDS, _SAMPLED_BYTES = 12, 4000
_OTHERS = ("de", "es", "fr", "it", "pt", "nl", "id", "pl", "tr", "sv")


def note_foreign_text(batch: Batch) -> None:
    """Only the counts of words that a method has made anyway are looked at, as a rule."""
    if type(batch.settings.language) is not Assumed or "terms" not in vars(batch):
        return
    words = len(batch.words.terms)
    if words < _LEAST_WORDS or len(batch.terms.terms) < (1 - _USUAL_SHARE) * words:
        return
    if batch.settings.stopwords is None and not batch.has("language") and _is_foreign(batch):
        advice = "give --language, or --language auto"
        batch.note(f"did not look like English, which was assumed\n{advice}", np.arange(batch.size))


def _is_foreign(batch: Batch) -> bool:
    parts = np.array_split(batch.text.data, 4)
    sample = b" ".join(part[: _SAMPLED_BYTES // 4].tobytes() for part in parts).decode(
        errors="ignore"
    )
    words = re.findall(r"[^\W\d_]+", sample.lower())
    if sum(word[0] > "\u024f" for word in words) > len(words) / 2:  # No Latin letters.
        return True
    lists = (frozenset(stop_words(code)) for code in _OTHERS)
    return any(sum(word in own for word in words) > len(words) / 5 for own in lists)
