"""What each part of a page is: a heading, an item, a caption, a note, or no prose at all."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

from sentrank.io.documents.pdf import wording
from sentrank.io.documents.pdf.parts import Part, Type

_OPERATOR = re.compile("[=<>≤≥≈∈∑∫→⇒⇔]")
_RUNNING_WORD = re.compile(r"[^\W\d_]{3,}")
_RUN_IN = re.compile(r"(.{3,80}?[^\W\d]\)?) ?(?:[.:] |[.:]? ?[—–] ?)")
_DEEPEST = 6
_ORDINAL = re.compile(r"(\d{1,3})\. ")
_LETTERED_BULLET = re.compile("o (?=[A-Z])")  # Word's bullet of the second level.


def name_kinds(parts: list[Part], body: Type, height: float) -> None:
    """Those of one page."""
    for part, following in pairwise([*parts, None]):
        if part is None or part.kind != "paragraph":
            continue
        if wording.LEADER.search(part.string[-30:]):
            part.kind = "aside"
        elif _is_caption(part, body):
            part.kind = "caption"
        elif _is_formula(part):
            part.kind, part.is_formula = "aside", True
        elif _is_heading(part, following, body):
            part.kind = "heading"
    _name_notes(parts, body, height)


def _is_caption(part: Part, body: Type) -> bool:
    found = wording.CAPTION.match(part.string)
    if not found or found["next"].islower() or found["next"] in (",", ")"):
        return False
    is_set_off = part.type != body or part.lines[0].bold > 0
    return is_set_off or found["next"] in ".:：—–-|" or found["next"].isupper()


def _is_formula(part: Part) -> bool:
    symbols = sum(line.math * len(line.string) for line in part.lines)
    if symbols > 0.4 * len(part.string) or len(part.string) > 400:
        return symbols > 0.4 * len(part.string)
    has_math = any(line.math > 0.15 for line in part.lines) or _OPERATOR.search(part.string)
    words = _RUNNING_WORD.findall(part.string)
    return bool(has_math) and (
        len(words) < 3 * len(part.lines) and sum(map(len, words)) < 0.45 * len(part.string)
    )


def _is_heading(part: Part, following: Part | None, body: Type) -> bool:
    text, own = part.string, part.type
    if len(part.lines) > 4 or len(text) > 250 or wording.BULLET.match(text):
        return False
    words = wording.count_words(text)
    if not words or (text[0].islower() and own.size < 1.3 * body.size) or text[-1] in ",;":
        return False
    names = (wording.ABSTRACT, wording.REFERENCES, wording.CONTENTS, wording.CREDITS)
    if text[-1] != "." and any(name.fullmatch(text) for name in names):
        return True
    is_sentence = text[-1] in ".。" and words > 4
    if own.size > 1.12 * body.size and (words <= 18 or own.size > 1.3 * body.size or own.bold):
        return not is_sentence or (own.size > 1.5 * body.size and words < 15)
    if is_sentence or words > 18 or len(part.lines) > 3 or own.size < 0.85 * body.size:
        return False
    if all(line.bold > 0.8 for line in part.lines) and not body.bold:
        return True
    # In the type of the body, a heading shows by its number or its capitals, and by what follows.
    number = wording.SECTION_NUMBER.match(text)
    if following is None or wording.is_finished(text) or words > 12:
        return False
    if number and "." in number[1] and not text[number.end()].islower():
        return True
    is_set_off = text.isupper() or (own.italic and not body.italic)
    is_plain_number = number and not wording.NUMBERING.match(following.string)
    opens_prose = wording.reads_as_prose(following.string) and not following.string[0].islower()
    return bool(is_set_off or (is_plain_number and len(part.lines) == 1)) and opens_prose


def _name_notes(parts: list[Part], body: Type, height: float) -> None:
    """Footnotes are in small type, with no text in the body's type under them."""
    small = [p for p in parts if p.kind == "paragraph" and p.type.size < 0.93 * body.size]
    full = [p for p in parts if p.type.size >= 0.93 * body.size and len(p.string) > 40]
    lowest = sorted((p for p in full if p.kind != "aside"), key=lambda part: -part.top)[:50]
    # Small type that is also used for prose high on the page is no sign of a note.
    high = {p.type for p in small if p.top < 0.5 * height and wording.reads_as_prose(p.string)}
    last_note = None
    for part in small:
        if any(other.top > part.bottom and other.overlaps(part) for other in lowest):
            continue
        is_marked = wording.NOTE_MARK.match(part.string) and part.top > 0.3 * height
        is_under_text = any(other.overlaps(part) for other in lowest) and part.top > 0.7 * height
        goes_on = last_note and last_note.overlaps(part) and last_note.top < part.top
        if is_marked or goes_on or (is_under_text and part.type not in high):
            part.kind, last_note = "note", part


def split_run_in_headings(parts: list[Part]) -> Iterator[Part]:
    """Such as "Methods. We measured", where the first words stand out or name a known section."""
    for part in parts:
        first = part.lines[0]
        found = _RUN_IN.match(part.string) if part.kind == "paragraph" else None
        end, rest = (found.end(1), found.end()) if found else (0, 0)
        is_known = wording.ABSTRACT.fullmatch(part.string[:end])
        if not is_known and not end - 1 <= first.emphasis <= rest:
            end = rest = 0
        # Without a stop, the heading is bold, and a wide gap has made it a piece of its own.
        if (
            not end
            and part.kind == "paragraph"
            and first.bold
            and first.string[first.emphasis :][:1] == " "
        ):
            end, rest = first.emphasis, first.emphasis + 1
        if (
            end > 2
            and part.string[rest:][:1].isupper()
            and not _mark(part)
            and wording.reads_as_prose(part.string[rest:])
        ):
            yield replace(
                part, text=part.text[:end], kind="heading", type=part.type._replace(size=0)
            )
            part.text = part.text[rest:]
        yield part


def _mark(part: Part) -> re.Match[str] | None:
    text = part.string
    return (
        wording.BULLET.match(text) or wording.NUMBERING.match(text) or _LETTERED_BULLET.match(text)
    )


def _ordinal(part: Part) -> int | None:
    found = _ORDINAL.match(part.string)
    return int(found[1]) if found else None


def name_items(parts: list[Part]) -> None:
    """Take the marks off the items of lists. An item that stands further in is a level deeper."""
    indents: list[float] = []
    counted = {(part.page, number) for part in parts if (number := _ordinal(part))}
    for part in parts:
        if part.kind not in ("paragraph", "heading"):
            continue
        mark = _mark(part)
        if number := _ordinal(part):  # Without a neighbour, it is a date or the like: "3. Mai".
            near = product(range(part.page - 1, part.page + 2), (number - 1, number + 1))
            mark = None if counted.isdisjoint(near) else mark
        if not mark or part.kind == "heading":
            indents = []
            continue
        left, size = part.lines[0].left, part.type.size
        if indents and left - indents[-1] > 8 * size:  # The list goes on in the next column.
            indents = []
        indents = [*indents[: bisect_left(indents, left - 0.8 * size)], left]
        part.kind, part.level, part.text = "item", len(indents), part.text[mark.end() :]


def rank_headings(parts: list[Part], body: Type) -> None:
    """A number such as 2.1 gives the level. Otherwise, larger type ranks higher."""
    looks: dict[tuple[int, bool, bool], list[Part]] = defaultdict(list)
    for part in parts:
        if part.kind == "heading":
            looks[round(part.type.size), part.type.bold, part.string.isupper()].append(part)
            number = wording.SECTION_NUMBER.match(part.string)
            if number and number[1][-1].isdigit() and ("." in number[1] or part.type != body):
                part.level = min(number[1].count(".") + 1, _DEEPEST)
    ranked = [looks[look] for look in sorted(looks, reverse=True)]
    numbered = [min((part.level for part in same if part.level), default=0) for same in ranked]
    level = 1
    for at, same in enumerate(ranked):
        # No heading ranks lower than a numbered one in smaller type.
        level = numbered[at] or min(level, next(filter(None, numbered[at:]), _DEEPEST))
        for part in same:
            part.level = part.level or level
        level += len(same) > 1 or len(looks) < 4
