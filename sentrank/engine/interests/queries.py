"""A batch's queries and titles as terms, and how well its text matches them."""

from typing import NamedTuple

import numpy as np

from sentrank.buffers import encode, joined, lengths_of
from sentrank.engine.batch import Batch, without_stop_words
from sentrank.engine.text.languages import Languages
from sentrank.engine.text.string_table import StringTable
from sentrank.jit.compiler import Bools, Floats
from sentrank.kernels.arrays import Strings, Words
from sentrank.kernels.scoring.queries import Matches, Queries, match_queries, narrowed, pieces_of

K1, B = 1.2, 0.75
UNMATCHED = "had no term of the query"


class Wording(NamedTuple):
    """Terms that the text lacks have numbers too, after its own."""

    queries: Queries
    has_query: Bools  # For each row.
    titles: Words  # For each of the `members`.
    vocabulary: Strings


def has_queries(batch: Batch) -> bool:
    return bool(batch.settings.query) or batch.has("query")


def query_texts(batch: Batch) -> Strings:
    """Each row's own, and then the common one for each language. `Queries.asked` indexes them."""
    common = encode([batch.settings.query or ""] * len(batch.languages.codes))
    return joined(batch.strings("query"), common)


def row_queries(batch: Batch) -> list[str | None]:
    return [own or batch.settings.query or None for own in batch.column("query").to_pylist()]


def wording(batch: Batch) -> Wording:
    """A query that all rows share is read once for each language."""
    table = StringTable(batch.words.vocabulary_size)
    table.add(batch.vocabulary)
    members, (codes, languages), texts = batch.members, batch.languages, batch.shared(query_texts)
    (own_codes, own_languages), count = members.languages, members.size
    # One scan reads the titles and then the queries.
    each = np.concatenate([own_languages + len(codes), languages, np.arange(len(codes))])
    data, bounds = joined(members.strings("title"), texts)
    spans = data, bounds[:-1], bounds[1:], Languages(codes + own_codes, each)
    offsets, terms, size = without_stop_words(batch.context.lexicon.words(*spans, table))
    has_own = lengths_of(texts.offsets[: batch.size + 1]) > 0
    asked = np.where(has_own, np.arange(batch.size), batch.size + languages)
    words = Words(offsets[count:] - offsets[count], terms[offsets[count] :], size)
    queries = Queries(words, asked, asked.argsort(kind="stable"))
    titles = Words(offsets[: count + 1], terms[: offsets[count]], size)
    return Wording(queries, has_own | bool(batch.settings.query), titles, table.strings)


def sentence_matches(batch: Batch, k1: float = K1, b: float = B) -> Matches:
    """The sentences of each document or group are the collection."""
    return match_queries(batch.sentences.offsets, batch.terms, batch.shared(wording).queries, k1, b)


def piece_matches(batch: Batch, terms: Words) -> Matches:
    """Like `sentence_matches`, for the pieces of some terms of each sentence."""
    queries, _, _, vocabulary = batch.shared(wording)
    own, asked = narrowed(pieces_of(terms, vocabulary), pieces_of(queries.words, vocabulary))
    return match_queries(batch.sentences.offsets, own, queries._replace(words=asked), K1, 0.0)


def title_matches(batch: Batch) -> Matches:
    """For each of the `members`."""
    queries, _, titles, _ = batch.shared(wording)
    return match_queries(batch.member_offsets, titles, queries, K1, B)


def title_shares(batch: Batch) -> Floats:
    """For each sentence, how well it matches the title of its document, from 0 to 1."""
    members = np.arange(batch.members.size)
    titles = Queries(batch.shared(wording).titles, members, members)
    return match_queries(batch.members.sentences.offsets, batch.terms, titles, 0.0, 0.0).shares
