from sentrank.io.documents.document import Document
from sentrank.io.documents.markup import markdown_prose
from sentrank.io.documents.plain import text_of


def read_markdown(content, place, encoding):
    return Document(markdown_prose(text_of(content, place, encoding)), [])
