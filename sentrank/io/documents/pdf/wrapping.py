"""Joining what the end of a line has parted."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from sentrank.io.documents.pdf.lines import SPACE, Line, Text
from sentrank.io.documents.pdf.wording import UNSPACED

_WORD = re.compile(r"[^\W\d_]+")
_COMPOUND = re.compile(r"(?<![^\W\d_])(?=([^\W\d_]+-[^\W\d_]+))")
_BREAK = re.compile("[-‐]\n")
_HANGUL_PAIR = re.compile("([가-힣])(?=( ?)([가-힣]))")
_HEAD = re.compile(r"(-?)([^\W\d_]+)[-‐]$")
_TAIL = re.compile(r"([^\W\d_]+)(-?)")
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.)\S*[/_=-]$")
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "och", "og"}  # As in "pre- and post-war".
_LEADING = {"self", "well", "non", "cross", "half", "high", "low", "long", "short", "ill"}


class Vocabulary:
    """A document's own words tell whether a hyphen at the end of a line belongs to its word."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._text = "\n".join(line.string for line in lines).lower()
        pieces = _BREAK.sub("\0", self._text).split()
        tokens = " ".join(piece for piece in set(pieces) if "\0" not in piece)
        self._words, self._compounds = set(_WORD.findall(tokens)), set(_COMPOUND.findall(tokens))

    @cached_property
    def _korean(self) -> Counter[str]:
        """How often two syllables meet, and one has a space or a syllable (~) beside it."""
        counts: Counter[str] = Counter()
        for last, space, first in _HANGUL_PAIR.findall(self._text):
            counts.update([last + space + first, last + (space or "~"), (space or "~") + first])
        return counts

    def _is_unspaced(self, last: str, first: str) -> bool:
        """Korean has spaces, but its lines may end inside a word."""
        if _HANGUL_PAIR.match(last + first):
            seen = self._korean
            joined = seen[last + first], (seen[f"{last}~"] + 1) * (seen[f"~{first}"] + 1)
            apart = seen[f"{last} {first}"], 3 * (seen[f"{last} "] + 1) * (seen[f" {first}"] + 1)
            return joined > apart
        return bool(UNSPACED.match(last) and UNSPACED.match(first))

    def unwrap(self, lines: Sequence[Text]) -> Text:
        parts = [lines[0]]
        for line in lines[1:]:
            ending, opening = parts[-1].string[-80:], line.string[:80]
            last = ending[-1]
            if last.isalpha() and last.isascii():
                parts.append(SPACE)
            elif last in "-‐" and self._is_one_word(ending, opening):
                parts[-1] = parts[-1][:-1]
            elif last in "-‐–—" and ending[-2:-1].strip():
                parts += [SPACE] * (last == "-" and opening.partition(" ")[0] in _CONJUNCTIONS)
            elif not self._is_unspaced(last, opening[:1]) and not (
                last in "/_=" and _OPEN_ADDRESS.search(ending)
            ):
                parts.append(SPACE)
            parts.append(line)
        return Text.of(parts)

    def _is_one_word(self, ending: str, opening: str) -> bool:
        before, after = _HEAD.search(ending.rpartition(" ")[2]), _TAIL.match(opening)
        if not before or not after:
            return False
        head, tail = before[2].lower(), after[1].lower()
        if f"{head}-{tail}" in self._compounds:
            return False
        if head + tail in self._words:
            return True
        if after[1][0].isupper() != before[2].isupper() or len(head) == 1:
            return False
        are_words = head in self._words and tail in self._words and min(len(head), len(tail)) > 3
        is_chain = bool(before[1] and (after[2] or tail in self._words))
        is_chain |= bool(after[2]) and head in self._words
        is_known = head in _LEADING and len(tail) > 4
        return not (
            are_words or is_chain or is_known or tail in _CONJUNCTIONS or "://" in ending[-40:]
        )
