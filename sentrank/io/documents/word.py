"""The prose of a Word file."""

import re
from typing import Any

from sentrank.errors import import_extra
from sentrank.io.documents.markup import html_prose
from sentrank.io.files.limits import office_file

_LINK_BACK = re.compile(r'<a href="#(?:foot|end)note-ref-[^"]*">↑</a>')


def library() -> Any:
    return import_extra("mammoth", "documents", "reading DOCX")


def word_text(content: bytes, place: str) -> str:
    mammoth = library()
    with office_file(content, "DOCX") as file:
        html = mammoth.convert_to_html(
            file, convert_image=lambda _: [], include_embedded_style_map=False
        )
    return html_prose(_LINK_BACK.sub("", html.value), place)


from sentrank.io.documents.document import Document


def read_word(content, place):
    return Document(word_text(content, place), [])
