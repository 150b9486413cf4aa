"""The rules by which `blend` makes a summary that reads well, and the words that they go by."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np

from sentrank.buffers import encode
from sentrank.engine.batch import Batch
from sentrank.engine.models.document_features import interest_sums
from sentrank.engine.reductions import share_of_best
from sentrank.engine.text.languages import joined_cues, word_lists
from sentrank.jit.compiler import Bools, Ints
from sentrank.kernels.scoring import standing
from sentrank.kernels.scoring.readable import choose_readable
from sentrank.kernels.scoring.selection import Candidates
from sentrank.kernels.text.cues import Cues, cue_table

WANTED = 0.75  # With this share of the best match to a reader's highlights, any sentence will do.

_NONE = np.empty(0, np.bool_)
_ROLES = {
    "leaning": standing.LEANING,
    "free": standing.FREE,
    "greeting": standing.GREETING,
    "credit": standing.CREDIT,
    "credit_label": standing.CREDIT | standing.LABEL,
    "notice": standing.NOTICE,
    "notice_label": standing.NOTICE | standing.LABEL,
}
# The steps in which the kernel reads an opening: a word of a script with spaces, or a character.
_STEP = re.compile(r"[^\W\u3040-\u9fff](?:[^\W\u3040-\u9fff]|[\u0300-\u036f])*|\S")


def readable_choice(batch: Batch, candidates: Candidates, ranks: Ints) -> Bools:
    interest = interest_sums(batch, with_query=False)
    codes, indices = batch.members.languages
    if batch.members is not batch:
        indices = indices[batch.member_offsets[:-1]]
    prose = standing.Prose(batch.words.offsets, joined_cues(list(map(_openings, codes))), indices)
    wanted = share_of_best(batch.sentences.offsets, interest) >= WANTED if len(interest) else _NONE
    return choose_readable(candidates, ranks, prose, batch.terms, wanted)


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
    if flags & (standing.GREETING | standing.CREDIT | standing.NOTICE):
        cases |= {phrase.title(), phrase.upper()}
    cases |= {each.replace("'", "’") for each in cases}
    for form in cases | {unicodedata.normalize("NFD", each) for each in cases}:
        for step in _STEP.finditer(form):
            yield form[: step.end()], flags if step.end() == len(form) else standing.UNFINISHED
