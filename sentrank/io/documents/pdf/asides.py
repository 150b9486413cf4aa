"""What is printed around the text: the title, front matter, contents, references and labels."""

import re
from itertools import groupby

from sentrank.io.documents.pdf import wording
from sentrank.io.documents.pdf.parts import Part, Type

_ENDS_ON_PAGE = re.compile(r"[^\W\d].* (\d{1,4})(?: \|)?$")
_AUTHOR = re.compile(
    r"\b[A-ZÀ-Þ]\.[ ,:-]|\bet al\b|\b[A-Z][a-z]+ [A-Z]{1,3}[,:]|\bpp?\. ?\d|\bIn Proc|\d\(\d+\)"
)
_PROSE = ("paragraph", "item")
_FRONT_PAGES = 3


def name_front_matter(parts: list[Part], body: Type) -> None:
    """The title is the largest text at the start. Authors and addresses stand before the prose."""
    first_page = parts[0].page
    opening = [part for part in parts[:400] if part.page < first_page + _FRONT_PAGES]
    title = _title([part for part in opening if part.page == first_page], body)
    start = next((at for at, part in enumerate(opening) if _opens_text(part)), 0)
    front = opening[:start]
    if (
        front
        and front[-1].kind == "heading"
        and front[-1] is not title
        and not _has_names(front[-1])
    ):
        front.pop()
    if title or any(wording.ADDRESS.search(part.string) for part in front):
        for part in front:
            is_section = part.kind == "heading" and wording.SECTION_NUMBER.match(part.string)
            if (
                is_section
                or wording.ABSTRACT.fullmatch(part.string)
                or wording.BULLET.match(part.string)
            ):
                break
            is_data = part.kind == "row" and not wording.ADDRESS.search(part.string)
            if not is_data and (part.page == first_page or part.kind != "heading"):
                part.kind, part.level = "aside", None
    for part in opening:
        is_notice = wording.IMPRINT.search(part.string) and len(part.string) < 700
        if part.kind in _PROSE and (is_notice or (part.page == first_page and _is_address(part))):
            part.kind = "aside"
    if title:
        title.kind, title.level = "title", 1


def _title(parts: list[Part], body: Type) -> Part | None:
    upright = [p for p in parts if p.kind in ("heading", "paragraph") and len(p.string) < 300]
    worded = [p for p in upright if wording.count_words(p.string) > 1] or upright
    title = max(
        worded, key=lambda part: (round(part.type.size), part.kind == "heading"), default=None
    )
    if title is None or wording.SECTION_NUMBER.match(title.string):
        return None
    if wording.CONTENTS.fullmatch(title.string) or wording.REFERENCES.fullmatch(title.string):
        return None
    earlier = sum(len(p.string) for p in parts if p.bottom < title.top and p.kind == "paragraph")
    is_large = title.type.size > 1.25 * body.size
    if title.kind != "heading" and not is_large:
        return None
    return title if earlier < (400 if is_large else 1) else None


def _opens_text(part: Part) -> bool:
    if part.kind != "paragraph" or not wording.reads_as_prose(part.string):
        return False
    return not (_is_address(part) or wording.IMPRINT.search(part.string))


def _has_names(part: Part) -> bool:
    return part.string.count(",") > 1 or bool(wording.ADDRESS.search(part.string))


def _is_address(part: Part) -> bool:
    words = part.string.split()
    is_named = sum(not word[0].islower() or "@" in word for word in words) > 0.6 * len(words)
    return is_named and bool(wording.ADDRESS.search(part.string))


def name_lists_of_sources(parts: list[Part]) -> None:
    """Contents, references and credits are known by their heading, or by their entries."""
    starts = [at for at, part in enumerate(parts) if part.kind == "heading" or at == 0]
    goes_on = False
    for start, stop in zip(starts, [*starts[1:], len(parts)], strict=True):
        name, section = parts[start].string, parts[start + 1 : stop]
        cited = [at for at, part in enumerate(section) if _is_reference(part)]
        if wording.REFERENCES.fullmatch(name) or (goes_on and len(cited) > 0.5 * len(section)):
            goes_on = bool(cited)
            _set_aside(
                [
                    part
                    for part in section
                    if cited and part.kind != "caption" and not _is_table(part)
                ],
                cited and section[cited[-1]],
            )
        elif wording.CREDITS.fullmatch(name):
            _set_aside([part for part in section[:6] if part.kind in _PROSE])
        elif wording.CONTENTS.fullmatch(name):
            _set_aside([part for part in section if not wording.reads_as_prose(part.string)])
        else:
            goes_on = False
    for is_entry, run in groupby(parts, _is_numbered_reference):
        entries = [*run]
        _set_aside(entries if is_entry and len(entries) > 2 else [])
    _name_contents(parts)


def _is_table(part: Part) -> bool:
    return part.kind == "row" and not wording.YEAR.search(part.string)


def _is_reference(part: Part) -> bool:
    return bool(
        wording.YEAR.search(part.string)
        or wording.CITATION_KEY.match(part.string)
        or "://" in part.string
    )


def _is_numbered_reference(part: Part) -> bool:
    is_numbered = wording.CITATION_KEY.match(part.string) or wording.NUMBERING.match(part.string)
    return bool(is_numbered and wording.YEAR.search(part.string) and _AUTHOR.search(part.string))


def _set_aside(parts: list[Part], last_entry: Part | None = None) -> None:
    """After the last entry of a list, prose is prose again."""
    is_past = False
    for part in parts:
        if not (is_past and wording.count_words(part.string) > 30):
            part.kind, part.level = "aside", None
        is_past |= part is last_entry


def _name_contents(parts: list[Part]) -> None:
    """On a page of contents, also the entries that have no dots before their page number."""
    for _, run in groupby(parts, lambda part: part.page):
        page = [*run]
        dotted = [
            at
            for at, part in enumerate(page)
            if wording.LEADER.search(part.string[-30:].replace("|", "").strip())
        ]
        numbers = [
            (at, int(found[1]))
            for at, part in enumerate(page)
            if len(part.string) < 200 and (found := _ENDS_ON_PAGE.search(part.string))
        ]
        is_named = any(wording.CONTENTS.fullmatch(part.string) for part in page)
        if len(dotted) > 2 or (is_named and len(numbers) > 2):
            places = dotted + [at for at, _ in numbers]
            entries = page[min(places) : max(places) + 1]
            _set_aside(
                [
                    part
                    for part in entries
                    if len(part.string) < 200 or not wording.reads_as_prose(part.string)
                ]
            )


def name_labels(parts: list[Part], body: Type) -> None:
    """In a document of sentences, stray words are the labels of figures, forms and the like."""
    paragraphs = [part for part in parts if part.kind == "paragraph"]
    stray = [part for part in paragraphs if not wording.reads_as_prose(part.string)]
    if 2 * sum(len(p.string) for p in stray) > sum(len(p.string) for p in paragraphs):
        return
    for part in stray:
        is_body = part.type.has_size(body.size)
        words = wording.count_words(part.string)
        is_sentence = words and wording.is_finished(part.string)
        if not (is_sentence and is_body) and (words < 6 or not is_body):
            part.kind = "aside"
    # A label in bold or large type is no heading: nothing stands under it but other labels.
    has_text = False
    for part in reversed(parts):
        if part.kind == "heading":
            names = (wording.REFERENCES, wording.CONTENTS, wording.CREDITS)
            is_known = any(name.fullmatch(part.string) for name in names)
            if has_text or is_known or wording.SECTION_NUMBER.match(part.string):
                has_text = True
            else:
                part.kind = "aside"
        elif part.kind in ("caption", "aside") and not part.is_formula:
            has_text = has_text and part.kind == "caption" and False
        else:
            has_text = True
