"""The questions on which the question model is fitted and measured."""

import random
import re
import zlib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from refitting import documents

from sentrank.fitting.corpora import Corpus
from sentrank.fitting.cross_validation import FOLDS

CHARS = 500
NAMES = ("nq_open", "xquad_en", "xquad_de", "xquad_zh", "hotpotqa", "musique", "retrievalqa")
_NAME_OR_NUMBER = re.compile(r"[A-Z][a-z]+(?: [A-Z][a-z]+)+|\d[\d,.]*\d|(?<=\bin )[A-Z]\w+")
_MOST_MENTIONS = 3

Row = dict[str, Any]


def corpora(folder: Path) -> dict[str, Corpus]:
    """Users may have no titles, and may have whole articles in place of passages."""
    tables = {name: documents(folder, name) for name in NAMES}
    found = {name: corpus_of(table).using(title_column="title") for name, table in tables.items()}
    found["nq_open without titles"] = corpus_of(tables["nq_open"])
    whole = whole_articles(tables["xquad_en"].to_pylist())
    found["xquad_en as articles"] = corpus_of(pa.Table.from_pylist(list(whole)))
    news = news_questions(documents(folder, "cnndm").to_pylist())
    found["cnndm highlights"] = corpus_of(pa.Table.from_pylist(list(news)))
    return found


def corpus_of(table: pa.Table) -> Corpus:
    """Questions about one article share a fold, in all languages."""
    groups, articles = table["group"].to_pylist(), {}
    for group, title in zip(groups, table["title"].to_pylist(), strict=True):
        articles.setdefault(group, title or group)
    folds = np.array([zlib.crc32(articles[group].encode()) % FOLDS for group in groups])
    return Corpus.of(table, folds, group_by="group", chars=CHARS, measures="answer_recall")


def by_question(rows: list[Row]) -> list[list[Row]]:
    return [list(own) for _, own in groupby(rows, lambda row: row["group"])]


def whole_articles(rows: list[Row]) -> Iterator[Row]:
    for own in by_question(rows):
        yield own[0] | {"text": "\n\n".join(row["text"] for row in own)}


def news_questions(articles: list[Row]) -> Iterator[Row]:
    """A highlight of a story becomes a question: its name or number is asked for, in a few words.

    The words are an editor's and not the story's, as those of a reader would be.
    """
    chance = random.Random(0)
    for article in articles:
        text, highlights = article["text"], article["references"][0].splitlines()
        for highlight in chance.sample(highlights, len(highlights)):
            found = _NAME_OR_NUMBER.findall(highlight)
            if rare := [each for each in found if 1 <= text.count(each) <= _MOST_MENTIONS]:
                answer = chance.choice(rare)
                words = highlight.replace(answer, "").strip(" .").split()
                start = chance.randrange(max(len(words) - 5, 1))
                query = " ".join([_asking(answer, highlight), *words[start : start + 6]])
                if chance.random() < 0.5:  # As on a news site, a sentence is a paragraph.
                    text = re.sub(r'(?<=[a-z]{3}\.) (?=[A-Z"])', "\n\n", text)
                own = {"group": article["id"], "title": None, "language": "en", "text": text}
                yield own | {"query": query, "answers": [answer]}
                break


def _asking(answer: str, highlight: str) -> str:
    if answer[0].isdigit():
        return "When" if re.fullmatch(r"(19|20)\d\d", answer) else "How many"
    return "Where" if f"in {answer}" in highlight else "Who"


def with_other_queries(corpus: Corpus) -> Corpus:
    """Each question gets the query of another about a different article, in the same fold."""
    questions, rows = by_question(corpus.table.to_pylist()), []
    chance = random.Random(0)
    for own in questions:
        others = [
            other[0]["query"]
            for other in questions
            if other[0]["fold"] == own[0]["fold"] and other[0]["text"] != own[0]["text"]
        ]
        query = chance.choice(others)
        rows += [row | {"query": query, "answers": ["\0"]} for row in own]
    return Corpus(pa.Table.from_pylist(rows, corpus.table.schema), corpus.options)
