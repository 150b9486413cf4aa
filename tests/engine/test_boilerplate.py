import json
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank import InputError
from sentrank.engine.annotate.boilerplate import SentenceCounts, boilerplate
from sentrank.kernels.text.recurring import span_hashes
from sentrank.run.job import open_run
from sentrank.settings import Settings
from tests.support import command, documents, save

BLURB = "Harbour Gazette brings you the Harbour Gazette news of the coast."
ROWS = [row | {"text": f"{BLURB} {row['text']} It was day {row['id']}."} for row in documents(40)]
STORY = " ".join(f"The ferry number {n} sailed out at dawn and came back late." for n in range(8))


def flagged(rows, **options):
    def found(batch):
        spans = np.array(batch.sentences[1:3]).T[boilerplate(batch)]
        return [batch.text.data[start:end].tobytes().decode() for start, end in spans]

    with open_run(rows, Settings(boilerplate=True, **options)) as run:
        return Counter(text for texts in run.map(found) for text in texts)


def test_a_blurb_is_in_no_summary_and_no_key_phrase():
    def mentions(**options):
        rows = sentrank.enrich(ROWS, sentences=9, **options).select(["summary", "keyphrases"])
        return [sum("Gazette" in str(value) for value in column.to_pylist()) for column in rows]

    assert min(mentions()) > 30 and mentions(boilerplate=True) == [0, 0]


@pytest.mark.parametrize("batch_size", [3, None])
def test_it_takes_five_documents_however_the_sentence_is_wrapped(batch_size):
    rows = [ROWS[0] | {"text": ROWS[0]["text"].replace("the coast", "the  coast")}, *ROWS[1:]]
    assert flagged(rows[:5], batch_size=batch_size).total() == 5
    assert not flagged(
        [*rows[:3], {"id": "x", "text": f"{BLURB} " * 9 + STORY}], batch_size=batch_size
    )


def test_a_copied_story_is_no_boilerplate_and_neither_is_a_quotation_of_it():
    exact = [{"text": STORY}] * 30 + [{"text": f"{STORY.split('. ')[0]}. {ROWS[0]['text']}"}]
    reprinted = [{"text": f"From our desk {n}. {STORY} Filed at {n}."} for n in range(30)]
    assert not flagged(exact) and not flagged(reprinted)
    others = [{"text": row["text"]} for row in ROWS]
    assert flagged([*others, *reprinted[:9], *[{"text": f"{BLURB} {STORY}"}] * 9]) == {BLURB: 49}


def test_what_one_group_shares_is_no_boilerplate(tmp_path):
    rows = [row | {"event": n // 20} for n, row in enumerate(ROWS[:21])]
    assert not flagged(rows, group_by="event")
    sentrank.idf(rows[:20], idf := tmp_path / "idf.parquet")
    assert not flagged(rows[:20], group_by="event", idf=idf)
    rows = [row | {"event": n // 2} for n, row in enumerate(ROWS)]
    assert flagged(rows, group_by="event") == {BLURB: 40}


def test_counts_merge_across_shards_and_serve_a_single_document(tmp_path):
    corpus, idf = save(tmp_path / "in.jsonl", ROWS), tmp_path / "idf.parquet"
    with pytest.raises(InputError, match=r"boilerplate needs.*`sentrank idf` first"):
        sentrank.summarize(corpus, boilerplate=True, shard="0/8")
    parts = [tmp_path / f"{n}.parquet" for n in range(16)]
    for number, part in enumerate(parts):
        sentrank.idf(corpus, part, shard=f"{number}/16")
    assert not flagged(ROWS[:1], idf=parts[0])
    command("idf", *parts, "-o", idf)
    assert flagged(ROWS[:1], idf=idf) == {BLURB: 1}
    assert json.loads(pq.read_schema(idf).metadata[b"sentrank"])["schema_version"] == 2


def test_a_file_without_sentences_leaves_them_to_the_run(tmp_path):
    old, new = tmp_path / "old.parquet", tmp_path / "new.parquet"
    sentrank.idf(ROWS, old, boilerplate=False)
    assert flagged(ROWS, idf=old) == {BLURB: 40}
    (warning,) = command("idf", old, save(tmp_path / "in.jsonl", ROWS), "-o", new)
    assert "no counts of sentences" in warning and not flagged(ROWS[:1], idf=new)


def test_damaged_counts_are_refused(tmp_path):
    sentrank.idf(ROWS, idf := tmp_path / "idf.parquet")
    packed = pq.read_metadata(idf).metadata[b"sentrank.sentences"]
    idf.write_bytes(idf.read_bytes().replace(packed[60:90], packed[60:90].swapcase()))
    with pytest.raises(InputError, match="counts of sentences are damaged"):
        flagged(ROWS, idf=idf)


def test_a_full_table_keeps_what_is_common_within_its_bound():
    random, capacity = np.random.default_rng(0), 256
    keys = random.integers(1, 2**63, 50_000, dtype=np.uint64)
    drawn = keys[np.minimum(random.zipf(1.2, 20_000), len(keys)) - 1]
    total = SentenceCounts(capacity)
    for some in np.split(drawn, 4):
        part = SentenceCounts(capacity)
        part.add(1, some, np.ones(len(some), np.int64), some)
        total.add(*next(part.parts()))
    distinct, true = np.unique(drawn, return_counts=True)
    lost = true - total.find(distinct)[0]
    assert len(distinct) > 10 * capacity >= 10 * len(next(total.parts())[1])
    assert lost.min() >= 0 and 0 < lost.max() <= 2 * len(drawn) / capacity < true.max()


def test_the_hashes_that_files_hold_never_change():
    data = np.frombuffer(b"Rain fell.", np.uint8)
    assert span_hashes(data, np.array([0]), np.array([10]), np.ones(2, np.uint64)).tolist() == [
        7386914050511228085
    ]
