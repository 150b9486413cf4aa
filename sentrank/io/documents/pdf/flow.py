"""Sentences that go on in the next column or on the next page, past whatever stands between."""

from dataclasses import replace

from sentrank.io.documents.pdf import wording
from sentrank.io.documents.pdf.parts import Part
from sentrank.io.documents.pdf.wrapping import Vocabulary

_LONGEST_SENTENCE = 2000  # Characters. Text without stops is not moved from page to page for ever.


def join_sentences(parts: list[Part], vocabulary: Vocabulary) -> list[Part]:
    """On a new page, what follows such a sentence is a part of its own, with that page's number."""
    joined: list[Part] = []
    unfinished: list[tuple[Part, Part]] = []  # What may go on, and the part that it ended with.
    for part in parts:
        if part.is_formula or part.kind == "code":
            unfinished = [
                each for each in unfinished if each[1].page != part.page or each[1].top > part.top
            ]
        if part.kind not in ("paragraph", "item"):
            joined.append(part)
            continue
        pair = next(
            (each for each in reversed(unfinished) if _goes_on(each[1], part, joined[-1])), None
        )
        whole = part
        if pair is None:
            joined.append(part)
        else:
            whole = pair[0]
            is_next = whole.page == part.page and len(whole.string) < 20 * _LONGEST_SENTENCE
            end = len(part.string) if is_next else wording.first_sentence_end(part.string)
            whole.text = vocabulary.unwrap([whole.text, part.text[:end]])
            if rest := part.string[end:].lstrip():
                whole = replace(
                    part, text=part.text[-len(rest) :], kind=whole.kind, level=whole.level
                )
                joined.append(whole)
        if pair or wording.count_words(part.string[:200]) > 3:
            # Text in another type, such as a box or a quotation, may interrupt a sentence.
            unfinished = [
                e
                for e in unfinished[-3:]
                if e is not pair and not e[1].type.has_size(part.type.size)
            ]
            since_stop = whole.string[-_LONGEST_SENTENCE:]
            is_endless = (
                len(since_stop) == _LONGEST_SENTENCE == wording.first_sentence_end(since_stop)
            )
            if not wording.is_finished(whole.string) and not is_endless:
                unfinished.append((whole, part))
    return joined


def _goes_on(before: Part, part: Part, between: Part) -> bool:
    if part.kind == "item" or part.page - before.page > 2:
        return False
    if not before.type.has_size(part.type.size):
        return False
    if part.string[0].islower():
        return True
    last, first = before.lines[-1], part.lines[0]
    if between.kind in ("heading", "title") or before.type.bold != part.type.bold:
        return False
    is_elsewhere = part.page != last.page or first.base < last.base or between.kind == "caption"
    width = max(before.right - before.left, part.right - part.left)
    is_full = last.right - before.left > 0.8 * width and len(last.string) > 15
    is_indented = first.left - part.left > 0.6 * first.size
    ends_on_word = before.string.rpartition(" ")[2].islower() and len(before.string) > 25
    is_text = wording.is_finished(part.string) or wording.count_words(part.string[:200]) > 5
    return is_elsewhere and (is_full or ends_on_word) and is_text and not is_indented
