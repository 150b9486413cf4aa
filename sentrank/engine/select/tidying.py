"""Sentences as one would show them."""

import pyarrow as pa
import pyarrow.compute as pc

from sentrank.buffers import string_array, values_of
from sentrank.jit.compiler import Bools
from sentrank.kernels.arrays import Strings

_SPACE = r"[\s\p{Z}\x0b\x85]"
_CLOSERS = r"[\p{Pe}\p{Pf}\"']*"
_STOPS = r".!?…。！？।؟։"
_NOTE = r"\[ ?(?:\d{1,3}(?: ?[,–-] ?\d{1,3})*|(?:note|nb) \d+|[a-z]+ needed|edit) ?\]"
_NO_STOP = rf"[^{_STOPS}\p{{Pe}}\p{{Pf}}\"',;]{_CLOSERS}$"
_CHANGES = {
    r"(\p{Ll})[-\xad]\r?\n[ \t\f]*(\p{Ll})": r"\1\2",
    rf"{_SPACE}+": " ",
    rf"([\p{{P}}])(?: ?{_NOTE})+": r"\1",
    rf"(?: {_NOTE})+([.,;:]|$)|(\p{{L}}{{4}})(?:{_NOTE})+([.,;:]|$)": r"\1\2\3",
    rf"(\p{{Ll}}{{4}}[.!?]{_CLOSERS})[\d⁰¹²³⁴-⁹,–]+$": r"\1",
}


def tidied(sentences: Strings) -> pa.Array:
    """Wraps are undone, and note marks dropped."""
    texts = string_array(sentences)
    for pattern, replacement in _CHANGES.items():
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def lack_stops(sentences: pa.Array) -> Bools:
    """Which tidied sentences end without a stop, as a heading does, and so end a line."""
    return values_of(pc.match_substring_regex(sentences, _NO_STOP))
