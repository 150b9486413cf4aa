import json
import math
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank import InputError
from sentrank.engine.text import frequencies
from sentrank.io import reference_files
from tests.support import command, documents, save

ROWS = documents(60)
PLAIN = ("--no-stem", "--stopwords", "none")


def content(path):
    table = pq.read_table(path)
    record = json.loads(table.schema.metadata[b"sentrank"])
    return record["documents"], dict(zip(*table.to_pydict().values(), strict=True))


@pytest.fixture
def corpus(tmp_path):
    return save(tmp_path / "corpus.jsonl", ROWS)


@pytest.fixture
def reference(corpus, tmp_path):
    command("idf", corpus, "-o", tmp_path / "idf.parquet")
    return tmp_path / "idf.parquet"


def test_counts_the_documents_that_hold_each_term(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(frequencies, "_TERMS_AT_ONCE", 7)
    command("idf", corpus, "-o", tmp_path / "f.parquet", "--batch-size", 9, *PLAIN)
    words = [set(row["text"].lower().replace(".", "").split()) for row in ROWS]
    assert content(tmp_path / "f.parquet") == (60, Counter(w for each in words for w in each))


def test_a_reference_scores_a_few_documents_as_the_whole_corpus_does(reference):
    few = sentrank.rank(ROWS[:1], "tfidf", idf=reference)
    assert few.equals(sentrank.rank(ROWS, "tfidf")[: len(few)])
    assert sentrank.rank("Zebra.", "tfidf", idf=reference)["tfidf"][0].as_py() == math.log(60)


def test_merging_equals_counting_at_once_and_takes_over_the_settings(corpus, tmp_path):
    thirds = [save(tmp_path / f"{n}.jsonl", ROWS[20 * n : 20 * n + 20]) for n in range(3)]
    (tmp_path / "counts").mkdir()
    for n in range(2):
        command("idf", thirds[n], "-o", tmp_path / f"counts/{n}.parquet", *PLAIN)
    command("idf", tmp_path / "counts", thirds[2], "-o", tmp_path / "merged.parquet")
    command("idf", corpus, "-o", tmp_path / "whole.parquet", *PLAIN)
    assert content(tmp_path / "merged.parquet") == content(tmp_path / "whole.parquet")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--no-stem"], "stem"), (["--language", "de"], "language"), (PLAIN[1:], "stopwords")],
)
def test_other_settings_are_refused(corpus, reference, tmp_path, flags, cause):
    other, merged = tmp_path / "other.parquet", tmp_path / "merged.parquet"
    command("idf", corpus, "-o", other, *flags)
    for arguments in (
        ["rank", corpus, "-m", "tfidf", "--idf", other],
        ["idf", reference, other, "-o", merged],
        ["idf", reference, *flags, "-o", merged],
    ):
        with pytest.raises(InputError, match=f"counted with.*{cause}"):
            command(*arguments)
    assert not merged.exists()


def test_english_counts_fit_a_run_that_detects_languages(corpus, tmp_path):
    for made, used in (("en", "auto"), ("auto", "en")):
        sentrank.idf(corpus, path := tmp_path / f"{made}.parquet", language=made)
        found = sentrank.rank(ROWS, "tfidf", idf=path, language=used)
        assert found.equals(sentrank.rank(ROWS, "tfidf", language=used))


def test_skipped_documents_are_named_and_not_counted(tmp_path):
    corpus = save(tmp_path / "corpus.jsonl", [*ROWS[:3], {"id": "bad", "text": [1]}])
    warnings = command("idf", corpus, "-o", tmp_path / "f.parquet", "--on-error", "skip")
    assert "'bad'" in warnings[0] and warnings[1:] == ["1 document skipped"]
    assert content(tmp_path / "f.parquet")[0] == 3


def test_a_corpus_of_stop_words_makes_an_empty_reference(tmp_path):
    command("idf", save(tmp_path / "c.jsonl", [{"text": "The."}] * 2), "-o", tmp_path / "f.parquet")
    assert content(tmp_path / "f.parquet") == (2, {})
    assert sentrank.rank("Rain.", "tfidf", idf=tmp_path / "f.parquet")["tfidf"][0].as_py() > 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"schema_version": 3}, "a newer sentrank"),
        ({"documents": 1}, "not from 1 to the number"),
        ({"documents": 60.5}, "no frequency file"),
        ({"table": "sentences"}, "no frequency file"),
    ],
)
def test_a_faulty_file_is_refused(reference, change, cause):
    table = pq.read_table(reference)
    record = json.loads(table.schema.metadata[b"sentrank"]) | change
    pq.write_table(table.replace_schema_metadata({"sentrank": json.dumps(record)}), reference)
    with pytest.raises(InputError, match=cause):
        sentrank.rank(ROWS, "tfidf", idf=reference)


def test_other_files_and_endings_are_refused(corpus, tmp_path):
    pq.write_table(pa.table({"text": ["a"]}), tmp_path / "table.parquet")
    for path in (corpus, tmp_path / "table.parquet", tmp_path / "absent.parquet"):
        with pytest.raises(InputError, match=path.name):
            sentrank.rank(ROWS, "tfidf", idf=path)
    with pytest.raises(InputError, match=r"one \.parquet file"):
        command("idf", corpus, "-o", tmp_path / "f.csv")


def test_another_release_of_the_stemmer_is_reported(corpus, reference, tmp_path, monkeypatch):
    assert command("rank", corpus, "-m", "tfidf", "--idf", reference) == []
    command("idf", corpus, "-o", tmp_path / "plain.parquet", *PLAIN)
    monkeypatch.setattr(reference_files, "stemmer_version", lambda: "99.0")
    with pytest.warns(UserWarning, match=r"counted with PyStemmer \d.*this is 99\.0"):
        sentrank.rank(ROWS, "tfidf", idf=reference)
    assert command("rank", corpus, "-m", "tfidf", "--idf", tmp_path / "plain.parquet", *PLAIN) == []


def test_a_folder_with_documents_and_their_frequencies_is_counted_again(tmp_path):
    save(tmp_path / "a.jsonl", ROWS[:20])
    command("idf", tmp_path, "-o", tmp_path / "idf.parquet")
    save(tmp_path / "b.jsonl", ROWS[20:])
    command("idf", tmp_path, "-o", tmp_path / "idf.parquet")
    assert content(tmp_path / "idf.parquet")[0] == 60
