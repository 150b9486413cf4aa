from sentrank.io.documents.document import Document
from sentrank.io.documents.markup import html_prose
from sentrank.io.files.encodings import decode_page


def page_text(content, place, encoding):
    return content if isinstance(content, str) else decode_page(content, place, encoding)


def read_html(content, place, encoding):
    return Document(html_prose(page_text(content, place, encoding), place), [])
