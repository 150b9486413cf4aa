"""The rules by which `blend` makes a summary that reads well, and the words that they go by."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np

from sentrank.buffers import encode
from sentrank.engine.batch import Batch
from sentrank.engine.select.preference import Preference
from sentrank.engine.text.languages import joined_cues, word_lists
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.arrays import ITEM, PARAGRAPH, TURN, Sentences, Words
from sentrank.kernels.selection import flaws
from sentrank.kernels.selection.admission import Rules
from sentrank.kernels.text.cues import Cues, cue_table

_NONE, _INTS, _IDS = np.empty(0, np.bool_), np.empty(0, np.int64), np.empty(0, np.uint32)
_NO_CUES = Cues(np.empty(0, np.uint64), _IDS)
_NO_PROSE = flaws.Prose(Sentences(*[_INTS] * 4), _INTS, _NONE, _NO_CUES, _INTS)
_NO_RULES = Rules(False, _NO_PROSE, Words(_INTS, _IDS, 0), _NONE)
_ROLES = {
    "leaning": flaws.LEANING,
    "free": flaws.FREE,
    "greeting": flaws.GREETING,
    "credit": flaws.CREDIT,
    "credit_label": flaws.CREDIT | flaws.LABEL,
    "notice": flaws.NOTICE,
    "notice_label": flaws.NOTICE | flaws.LABEL,
}
# The steps in which the kernel reads an opening: a word of a script with spaces, or a character.
_STEP = re.compile(r"[^\W\u3040-\u9fff](?:[^\W\u3040-\u9fff]|[\u0300-\u036f])*|\S")


def rules_of(batch: Batch, preference: Preference, offsets: Ints) -> Rules:
    """The rules for summaries of the sentences that `offsets` group."""
    if not preference.is_strict:
        return _NO_RULES
    texts, (codes, languages) = batch.members.sentences, batch.members.languages
    if len(offsets) > len(texts.offsets):  # The summaries are of parts of documents.
        documents = texts.offsets.searchsorted(offsets[:-1], "right") - 1
        texts, languages = texts._replace(offsets=offsets), languages.take(documents, mode="clip")
    openings = joined_cues(list(map(_openings, codes)))
    prose = flaws.Prose(texts, batch.words.offsets, _unfit(batch), openings, languages)
    return Rules(True, prose, batch.terms, preference.wanted)


def _unfit(batch: Batch) -> Bools:
    """Rows, code and small talk fill only the room that prose leaves."""
    if not len(kinds := batch.sentence_kinds):
        return _NONE
    from sentrank.engine.select.fillers import small_talk

    unfit: Bools = (kinds != PARAGRAPH) & (kinds != ITEM) & (kinds != TURN)
    unfit[batch.shared(small_talk)] = True
    return unfit


@cache
def _openings(code: str) -> Cues:
    lists = word_lists("openings")
    entries = {
        entry
        for table in (lists["all"], lists.get(code, {}))
        for role, phrases in table.items()
        for phrase in phrases.split(",")
        for entry in _entries(" ".join(phrase.split()), _ROLES[role])
    }
    forms, flags = zip(*entries, strict=True)
    return cue_table(encode(forms), np.array(flags, np.uint32))


def _entries(phrase: str, flags: int) -> Iterator[tuple[str, int]]:
    """A phrase as people spell it, with the starts that lead up to it."""
    cases = {phrase, phrase[0].upper() + phrase[1:]}
    if flags & (flaws.GREETING | flaws.CREDIT | flaws.NOTICE):
        cases |= {phrase.title(), phrase.upper()}
    cases |= {each.replace("'", "’") for each in cases}
    for form in cases | {unicodedata.normalize("NFD", each) for each in cases}:
        for step in _STEP.finditer(form):
            yield form[: step.end()], flags if step.end() == len(form) else flaws.UNFINISHED
