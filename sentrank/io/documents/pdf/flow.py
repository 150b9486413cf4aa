"""Sentences that go on in the next column or on the next page, past whatever stands between."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from sentrank.io.documents.pdf import wording
from sentrank.io.documents.pdf.parts import Part
from sentrank.io.documents.pdf.wrapping import Vocabulary
from sentrank.schema import BlockKind

_LONGEST_JOINED = (
    20_000  # Characters. Text without stops is not gathered from page to page for ever.
)
_MOST_WAITING = 30  # A figure with many labels may stand between.


class _Unfinished(NamedTuple):
    whole: Part  # It takes the rest of the sentence.
    last: Part  # Where it broke off.
    is_prose: bool


def join_sentences(parts: list[Part], vocabulary: Vocabulary) -> list[Part]:
    """On a new page, what follows such a sentence is a part of its own, with that page's number."""
    joined: list[Part] = []
    waiting: list[_Unfinished] = []
    for part in parts:
        if part.is_formula or part.kind in ("code", "heading"):  # It ends what stands above it.
            waiting = [each for each in waiting if not _is_under(part, each.last)]
        if part.kind not in ("paragraph", "item"):
            joined.append(part)
            continue
        fitting = (each for each in waiting[::-1] if _goes_on(each.last, part, joined[-1]))
        found = max(fitting, key=lambda each: each.is_prose, default=None)
        own = _continue(found.whole, part, vocabulary) if found else part
        joined += [own] if own else []
        whole = found.whole if found and not own else joined[-1]
        is_open = whole.string[-1] == ":" or not wording.is_finished(whole.string)
        is_open &= len(whole.string) < _LONGEST_JOINED
        is_prose = (is_open or bool(waiting)) and wording.reads_as_prose(whole.string)
        # Labels, or text in another type such as a box, may interrupt a sentence.
        waiting = [
            each
            for each in waiting[-_MOST_WAITING:]
            if each is not found and not (is_prose and each.last.type.has_size(part.type.size))
        ]
        if is_open and wording.count_words(whole.string[-200:]) > 3:
            waiting.append(_Unfinished(whole, part, is_prose))
    return joined


def _continue(whole: Part, part: Part, vocabulary: Vocabulary) -> Part | None:
    """Returns what is left of `part`."""
    end = len(part.string) if whole.page == part.page else wording.first_sentence_end(part.string)
    whole.text = vocabulary.unwrap([whole.text, part.text[:end]])
    if rest := part.string[end:].lstrip():
        return replace(part, text=part.text[-len(rest) :])
    return None


def _is_under(part: Part, above: Part) -> bool:
    return part.page == above.page and part.top > above.top and part.overlaps(above)


def _goes_on(before: Part, part: Part, between: Part) -> bool:
    if part.kind == "item" or part.page - before.page > 3:
        return False
    if not before.type.has_size(part.type.size):
        return False
    last, first = before.lines[-1], part.lines[0]
    is_full = last.right - before.left > 0.8 * max(
        before.right - before.left, part.right - part.left
    )
    ending = before.string[-40:].rpartition(" ")[2]
    is_cut = (is_full and len(last.string) > 15) or ending.islower() or ending[-1] in ",-"
    is_elsewhere = not _is_under(part, before) or between.kind in ("caption", "row")
    is_text = wording.is_finished(part.string) or wording.count_words(part.string[:200]) > 4
    if ending[-1] == ":":
        return is_full and is_elsewhere and is_text and part.string[0].islower()
    if part.string[0].islower() or (part.string[0] == "(" and is_cut and is_elsewhere):
        return (is_cut or is_elsewhere) and (is_text or between is before)
    if between.kind in ("heading", "title") or before.type.bold != part.type.bold:
        return False
    is_indented = first.left - part.left > 0.6 * first.size
    is_wrapped = len(before.lines) + len(part.lines) > 2 or (
        before.kind == "paragraph" and wording.is_finished(part.string)
    )
    return is_cut and is_elsewhere and is_text and is_wrapped and not is_indented


def split_off_fragments(parts: list[Part]) -> Iterator[Part]:
    """The halves of a sentence that a formula parts, or that began before the file, are asides."""
    for at, part in enumerate(parts):
        if part.kind != "paragraph":
            yield part
            continue
        text, start, end = part.string, 0, len(part.string)
        follows_formula = at > 0 and parts[at - 1].is_formula
        if text[0].islower() and (follows_formula or (at == 0 and len(parts) > 2)):
            start = wording.first_sentence_end(text)
        if at + 1 < len(parts) and parts[at + 1].is_formula and not wording.is_finished(text):
            end = max(start, wording.last_sentence_end(text))
        pieces: list[tuple[int, int, BlockKind]]
        pieces = [(0, start, "aside"), (start, end, "paragraph"), (end, len(text), "aside")]
        for low, high, kind in pieces:
            if piece := text[low:high].lstrip():
                yield replace(part, text=part.text[high - len(piece) : high], kind=kind)
