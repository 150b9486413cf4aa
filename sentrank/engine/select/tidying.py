"""Sentences as one would show them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentrank.buffers import replaced, string_array, strings_of, taken, values_of
from sentrank.jit.compiler import Bools, Bytes, Ints
from sentrank.kernels.arrays import Strings
from sentrank.kernels.selection.spacing import single_spaced

_SPACE = r"[\s\p{Z}\x0b\x85]"
_CLOSERS = r"[\p{Pe}\p{Pf}\"']*"
_STOPS = r".!?…。！？।؟։"
_NOTE = r"\[ ?(?:\d{1,3}(?: ?[,–-] ?\d{1,3})*|(?:note|nb) \d+|[a-z]+ needed|edit) ?\]"
_NO_STOP = rf"[^{_STOPS}\p{{Pe}}\p{{Pf}}\"',;]{_CLOSERS}$"
_HYPHEN, _MARKS = r"[-\xad]\r?\n[ \t\f]*", r"[\d⁰¹²³⁴-⁹,–]+$"
# A class such as \p{L} takes milliseconds to compile, so a plainer pattern is looked for first.
_CHANGES = [
    (rf"{_HYPHEN}[^\x00-`]", rf"(\p{{Ll}}){_HYPHEN}(\p{{Ll}})", r"\1\2"),
    ("", rf"{_SPACE}+", " "),
    (_NOTE, rf"([\p{{P}}])(?: ?{_NOTE})+", r"\1"),
    (_NOTE, rf"(?: {_NOTE})+([.,;:]|$)|(\p{{L}}{{4}})(?:{_NOTE})+([.,;:]|$)", r"\1\2\3"),
    (rf"[^\x00-`][.!?][^ ]*{_MARKS}", rf"(\p{{Ll}}{{4}}[.!?]{_CLOSERS}){_MARKS}", r"\1"),
]


def tidied(data: Bytes, starts: Ints, ends: Ints) -> tuple[Strings, Bools]:
    """The spans with wraps undone and note marks dropped, and which of them end without a stop.

    Those end a line, as a heading does. The patterns are slow, and see only what may need them.
    """
    texts, is_done, has_stop = single_spaced(data, starts, ends)
    if len(rows := np.flatnonzero(~is_done)):
        texts = replaced(texts, rows, strings_of(by_patterns(string_array(taken(texts, rows)))))
    ends_line = ~has_stop
    ends_line[ends_line] = lack_stops(string_array(taken(texts, ends_line.nonzero()[0])))
    return texts, ends_line


def by_patterns(sentences: pa.Array) -> pa.Array:
    for sign, pattern, replacement in _CHANGES:
        if pc.match_substring_regex(sentences, sign).true_count:
            sentences = pc.replace_substring_regex(sentences, pattern, replacement)
    return sentences


def lack_stops(sentences: pa.Array) -> Bools:
    return values_of(pc.match_substring_regex(sentences, _NO_STOP))
