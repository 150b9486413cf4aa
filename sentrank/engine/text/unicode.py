"""The kind of every character, and the form in which words are compared."""

import unicodedata
from functools import cache
from pathlib import Path

import numpy as np

from sentrank.jit.compiler import Bytes

DATA = Path(__file__).parents[1] / "data"

_SPELLINGS = {"’": "'", "ʼ": "'", **dict.fromkeys("\xad\u200c\u200d\u2060", "")}


@cache
def character_kinds() -> Bytes:
    """One kind for each code point. The file holds pairs of a kind and the length of its run."""
    runs = np.array(DATA.joinpath("character_kinds.txt").read_text().split(), np.int64)
    return np.repeat(runs[::2].astype(np.uint8), runs[1::2])


def fold(text: str, turkish: bool = False) -> str:
    """Case-fold and normalise (NFKC), with one apostrophe and no invisible joiners."""
    if text.isascii() and not turkish:
        return text.lower()
    for old, new in _SPELLINGS.items():  # Many times faster than `str.translate`.
        text = text.replace(old, new)
    text = unicodedata.normalize("NFKC", text)
    if turkish:
        text = text.replace("İ", "i").replace("I", "ı")
    # Folding "İ" leaves a second dot on the "i", which would make "İzmir" differ from "izmir".
    return unicodedata.normalize("NFKC", text.casefold().replace("i\u0307", "i"))
