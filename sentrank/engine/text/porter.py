"""Porter's stemmer as rouge-score applies it: with NLTK's amendments, to words over 3 letters."""

from functools import lru_cache

from sentrank.engine.text.stemming import LONGEST_WORD


def _table(entries: str) -> dict[str, str]:
    return dict(entry.partition(">")[::2] for entry in entries.split())


_IRREGULAR = _table(
    """skies>sky dying>die lying>lie tying>tie news>news innings>inning inning>inning
    outings>outing outing>outing cannings>canning canning>canning howe>howe proceed>proceed
    exceed>exceed succeed>succeed"""
)
# In each step only the first suffix that fits is tried.
_PLURALS = _table("sses>ss ies>i ss>ss s")
_DOUBLE_SUFFIXES = _table(
    """ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble entli>ent eli>e ousli>ous
    ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al iviti>ive
    biliti>ble fulli>ful"""
)
_DERIVATIONS = _table("icate>ic ative alize>al iciti>ic ical>ic ful ness")
_ENDINGS = _table("al ance ence er ic able ible ant ement ment ent ou ism ate iti ous ive ize")


def porter_stem(word: str) -> str:
    """The stem of a lower-case ASCII word. Any other is left as it is."""
    if len(word) <= 3 or not word.isascii():
        return word
    return _remembered_stem(word) if len(word) <= LONGEST_WORD else _stem(word)


def _stem(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    word = word[:-1] if word[1:] == "ies" else _replaced(word, _PLURALS, 0)
    word = _without_tense(word)
    if len(word) > 2 and word.endswith("y") and _shape(word)[-2] == "c":
        word = word[:-1] + "i"
    word = _replaced(word, {"alli": "al"}, 1)
    if word.endswith("logi"):
        word = _replaced(word, {"ogi": "og"}, 1)
    else:
        word = _replaced(word, _DOUBLE_SUFFIXES, 1)
    word = _replaced(word, _DERIVATIONS, 1)
    word = _replaced(word, {"ion": ""} if word.endswith(("sion", "tion")) else _ENDINGS, 2)
    if word.endswith("e") and _measure(word[:-1]) > _ends_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word


_remembered_stem = lru_cache(1 << 17)(_stem)


def _without_tense(word: str) -> str:
    if word.endswith("ied"):
        return word[: -1 if len(word) == 4 else -2]
    if word.endswith("eed"):
        return _replaced(word, {"eed": "ee"}, 1)
    stem = _replaced(word, {"ed": "", "ing": ""}, 0)
    if stem == word or "v" not in _shape(stem):
        return word
    if stem[-2:] == stem[-1] * 2 and _shape(stem)[-1] == "c":
        return stem if stem[-1] in "lsz" else stem[:-1]
    lost_e = stem.endswith(("at", "bl", "iz")) or (_measure(stem) == 1 and _ends_short(stem))
    return stem + "e" if lost_e else stem


def _replaced(word: str, suffixes: dict[str, str], least_measure: int) -> str:
    for suffix, replacement in suffixes.items():
        if word.endswith(suffix):
            stem = word.removesuffix(suffix)
            return stem + replacement if _measure(stem) >= least_measure else word
    return word


def _shape(word: str) -> str:
    """A "c" for each consonant and a "v" for each vowel, which a y after a consonant is."""
    shape = [""]
    for letter in word:
        shape.append("v" if letter in "aeiou" or (letter == "y" and shape[-1] == "c") else "c")
    return "".join(shape)


def _measure(word: str) -> int:
    return _shape(word).count("vc")


def _ends_short(word: str) -> bool:
    shape = _shape(word)
    return shape == "vc" or (shape.endswith("cvc") and word[-1] not in "wxy")
