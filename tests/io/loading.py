"""What the tests of input share."""

from sentrank.errors import warn
from sentrank.io.corpus import open_corpus
from sentrank.io.validation import from_arrow
from sentrank.schema import DOCUMENT_TYPES
from sentrank.settings import Settings


def corpus_of(documents, **options):
    return open_corpus(documents, Settings.of(options), DOCUMENT_TYPES)


def rows_of(corpus, chunks=None):
    """The rows without their nulls, and the messages of the rejections."""
    rows, rejected = [], []
    for chunk in chunks or corpus.chunks():
        loaded = from_arrow.load(chunk, corpus.request)
        for notice in loaded.notices:
            warn(notice)
        loaded.table.validate(full=True)
        for field in loaded.table.schema:
            assert field.type == DOCUMENT_TYPES.get(field.name, corpus.id_type)
        kept = {name: column.to_pylist() for name, column in loaded.kept.items()}
        for index, row in enumerate(loaded.table.to_pylist()):
            row |= {name: column[index] for name, column in kept.items()}
            rows.append({name: value for name, value in row.items() if value is not None})
        rejected += map(str, loaded.rejected)
    return rows, rejected


def load(documents, **options):
    with corpus_of(documents, **options) as corpus:
        return rows_of(corpus)


def clean(documents, **options):
    rows, rejected = load(documents, **options)
    assert rejected == []
    return rows


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
