"""The kind of answer that a query asks for, and what each sentence has of each kind."""

import re
from functools import cache

import numpy as np

from sentrank.buffers import decoded, encode
from sentrank.engine.batch import Batch
from sentrank.engine.interests import queries
from sentrank.engine.text.languages import joined_cues, word_lists
from sentrank.engine.text.unicode import character_kinds
from sentrank.jit.compiler import Ints
from sentrank.kernels.scoring import answers
from sentrank.kernels.scoring.question import KINDS
from sentrank.kernels.text.cues import Cues, cue_table

_FLAGS = {
    "months": answers.DATE,
    "numbers": answers.NUMBER,
    "places": answers.PLACE,
    "hours": answers.HOUR,
}
_LONGEST_QUERY = 400  # Characters that are searched for a question word.


def asked_kinds(batch: Batch) -> Ints:
    """For each row, its place in `KINDS`."""
    (codes, languages), asked = batch.languages, batch.shared(queries.wording).queries.asked
    each = [*languages.tolist(), *range(len(codes))]
    pairs = zip(decoded(batch.shared(queries.query_texts)), each, strict=True)
    return np.array([_kind_of(text, codes[language]) for text, language in pairs])[asked]


def sentence_offers(batch: Batch) -> answers.Offers:
    (codes, languages), asked = batch.languages, batch.shared(queries.wording).queries.asked
    texts, cues = batch.shared(queries.query_texts), joined_cues(list(map(_cues, codes)))
    spans = batch.text.data, character_kinds(), batch.sentences
    return answers.offers_of(*spans, texts, asked, cues, languages)


def _kind_of(query: str, code: str) -> int:
    found = _asking(code).search(query[:_LONGEST_QUERY].lower())
    return KINDS.index(found.lastgroup if found and found.lastgroup else "other")


@cache
def _asking(code: str) -> re.Pattern[str]:
    """A language without lists gets the English ones."""
    lists = word_lists("questions")
    kinds = lists.get(code, lists["en"])["asks"]
    edge = "" if code == "zh" else r"\b"
    groups = "|".join(f"(?P<{kind}>{words})" for kind, words in kinds.items())
    return re.compile(f"{edge}(?:{groups}){edge}")


@cache
def _cues(code: str) -> Cues:
    lists = word_lists("questions")
    entries = [
        (form, flag)
        for name, flag in _FLAGS.items()
        for word in lists.get(code, lists["en"]).get(name, "").split()
        for form in (word, word[0].upper() + word[1:])
    ]
    forms, flags = zip(*entries, strict=True)
    return cue_table(encode(forms), np.array(flags, np.uint32))
