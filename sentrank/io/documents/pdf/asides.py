"""What is printed around the text: the title, front matter, contents, references and labels."""

import math
import re
from collections import Counter
from itertools import groupby, pairwise, takewhile

from sentrank.io.documents.pdf import wording
from sentrank.io.documents.pdf.parts import Part, Type

_ENDS_ON_PAGE = re.compile(r"\S +\d{1,4}$")
_AUTHOR = re.compile(
    r"\b[A-ZÀ-Þ]\.[ ,:-]|\bet al\b|\b[A-Z][a-z]+ [A-Z]{1,3}[,:]|\bpp?\. ?\d|\bIn Proc|\d\(\d+\)"
)
_PROSE = ("paragraph", "item")
_FRONT_PAGES = 3


def name_front_matter(parts: list[Part], body: Type) -> None:
    """The title is the largest text at the start. Authors and addresses stand before the prose."""
    first_page = parts[0].page
    opening = [part for part in parts[:400] if part.page < first_page + _FRONT_PAGES]
    start = next((at for at, part in enumerate(opening) if _opens_text(part)), None)
    title = _title([part for part in opening if part.page == first_page], body)
    front = opening[: start or 0]
    if front and front[-1].kind == "heading" and not _has_names(front[-1]):
        front.pop()
    if title or any(wording.is_address(part.string) for part in front):
        for part in takewhile(lambda part: part is title or not _opens_section(part), front):
            is_data = part.kind == "row" and not wording.ADDRESS.search(part.string)
            if part.page == first_page and not is_data:
                part.kind, part.level = "aside", None
    for part in opening:
        is_short = part.kind == "paragraph" and len(part.string) < 700
        if is_short and (_is_imprint(part) or wording.is_address(part.string)):
            part.kind = "aside"
    _name_copyright_page(opening, parts)
    if title:
        title.kind, title.level = "title", 1


def _name_copyright_page(opening: list[Part], parts: list[Part]) -> None:
    """In a book or a manual, it stands between the title page and the contents."""
    contents = next((p.page for p in parts[:400] if wording.CONTENTS.fullmatch(p.string)), 0)
    for page in range(opening[0].page + 1, contents):
        own = [*takewhile(lambda p: p.kind != "heading", (p for p in opening if p.page == page))]
        if any(wording.IMPRINT.search(part.string) or "@" in part.string for part in own):
            _set_aside(own)


def _title(parts: list[Part], body: Type) -> Part | None:
    """Little text stands above it."""
    prose = [part for part in parts if _opens_text(part) and len(part.string) > 300]
    limit = min((p.top for p in prose if p.type.size > 0.85 * body.size), default=math.inf)
    early = [p for p in parts if p.kind in ("heading", "paragraph") and p.top < limit]
    early = [*takewhile(lambda part: not wording.ABSTRACT.fullmatch(part.string), early)]
    short = [part for part in early if len(part.string) < 300]
    worded = [
        part
        for part in short
        if wording.count_words(part.string) > 1 and part.type.size > body.size
    ] or short
    title = max(worded, key=lambda part: (round(part.type.size), part.type.bold), default=None)
    names = (wording.CONTENTS, wording.REFERENCES)
    if title is None or _opens_section(title) or any(n.fullmatch(title.string) for n in names):
        return None
    if title.type.size > 1.25 * body.size:
        return title
    is_first = not any(part.bottom < title.top and _opens_text(part) for part in parts)
    return title if title.kind == "heading" and is_first else None


def _opens_text(part: Part) -> bool:
    if part.kind != "paragraph" or not wording.reads_as_prose(part.string):
        return False
    return not (wording.is_address(part.string) or _is_imprint(part))


def _opens_section(part: Part) -> bool:
    text = part.string
    is_numbered = part.kind == "heading" and wording.SECTION_NUMBER.match(text)
    return bool(is_numbered or wording.ABSTRACT.fullmatch(text) or wording.BULLET.match(text))


def _is_imprint(part: Part) -> bool:
    """An abstract may end on a notice of copyright."""
    return bool(wording.IMPRINT.search(part.string, 0, 320))


def _has_names(part: Part) -> bool:
    return part.string.count(",") > 1 or bool(wording.ADDRESS.search(part.string))


def name_lists_of_sources(parts: list[Part]) -> None:
    """Contents, references and credits are known by their heading, or by their entries."""
    starts = [at for at, part in enumerate(parts) if part.kind == "heading" or at == 0]
    goes_on = False
    for start, stop in zip(starts, [*starts[1:], len(parts)], strict=True):
        name, section = parts[start].string, parts[start + 1 : stop]
        is_named = wording.REFERENCES.fullmatch(name)
        cited = [*filter(_is_reference, section)] if is_named or goes_on else []
        is_more = len(cited) > 0.7 * len(section) and _AUTHOR.search(cited[0].string)
        # The "Reference" of a manual is no list of sources, although it may name a year somewhere.
        listed = section[: section.index(cited[len(cited) // 2]) + 1] if cited else []
        if cited and (is_more or (is_named and len(listed) <= 3 * len(cited))):
            goes_on = True
            _set_aside([p for p in section if p.kind != "caption" and not _is_table(p)], cited[-1])
        elif wording.CREDITS.fullmatch(name):
            _set_aside([part for part in section[:6] if part.kind in _PROSE])
        elif wording.CONTENTS.fullmatch(name):
            _set_aside([part for part in section if not wording.reads_as_prose(part.string)])
        else:
            goes_on = False
    for is_entry, run in groupby(parts, _is_numbered_reference):
        entries = [*run]
        _set_aside(entries if is_entry and len(entries) > 2 else [])
    for _, page in groupby(parts, lambda part: part.page):
        _name_contents([*page])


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


def _name_contents(page: list[Part]) -> None:
    """On a page of contents, also the entries that have no dots before their page number."""
    endings = [part.string[-40:].replace("|", "").strip() for part in page]
    entries = [at for at, ending in enumerate(endings) if wording.LEADER.search(ending)]
    named = [at for at, part in enumerate(page) if wording.CONTENTS.fullmatch(part.string)]
    if named or len(entries) > 2:
        start = min(named + entries)
        entries += [
            at
            for at in range(start, len(page))
            if len(page[at].string) < 200 and _ENDS_ON_PAGE.search(endings[at])
        ]
    if len(entries) > 2:
        between = page[min(entries) : max(entries) + 1]
        _set_aside(
            [p for p in between if len(p.string) < 200 or not wording.reads_as_prose(p.string)]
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
    # A label in bold or large type is no heading: it stands among other labels.
    # Its type is not that of the headings over prose.
    looks = Counter(
        p.type for p, under in pairwise(parts) if p.kind == "heading" and under.kind in _PROSE
    )
    is_label = False
    for part, following in reversed([*pairwise(parts)]):
        if following.kind != "heading":
            is_label = following.kind in ("caption", "aside") and not following.is_formula
        is_usual = looks[part.type] > 1
        if part.kind == "heading" and is_label and not (is_usual or _is_section_name(part.string)):
            part.kind = "aside"
        elif part.kind == "heading":
            is_label = False


def _is_section_name(text: str) -> bool:
    names = (wording.REFERENCES, wording.CONTENTS, wording.CREDITS, wording.ABSTRACT)
    return bool(wording.SECTION_NUMBER.match(text)) or any(name.fullmatch(text) for name in names)
