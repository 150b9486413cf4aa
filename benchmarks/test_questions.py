"""Cutting passages down for a question, against sentence embeddings. Models are downloaded."""

import time
from functools import partial
from itertools import groupby

import numpy as np
import onnxruntime
import pyarrow.compute as pc
import pytest
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import sentrank

pytestmark = pytest.mark.filterwarnings("ignore")

MODEL, SAMPLE, CHARS = "Xenova/all-MiniLM-L6-v2", 200, 500
GROUPS = {"group_by": "group", "title_column": "title"}


@pytest.fixture(scope="module")
def passages(pytestconfig):
    """Those of the first questions."""
    table = sentrank.read(pytestconfig.getoption("questions") or pytest.skip("needs --questions"))
    return table.filter(pc.is_in(table["group"], table["group"].unique()[:SAMPLE]))


@pytest.fixture(scope="module")
def embed():
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer

    def unit_vectors(texts):
        encoded = [np.trim_zeros(each.ids) for each in tokenizer.encode_batch(texts)]
        ids = np.array(
            [np.pad(each, (0, max(map(len, encoded)) - len(each))) for each in encoded], np.int64
        )
        mask = np.sign(ids)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        sums = (session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    return unit_vectors


def nearest_sentences(embed, sentences, with_titles):
    """A row for `evaluate`, whose summary is the sentences nearest the query."""
    query, answers = (next(s[name] for s in sentences if s[name]) for name in ("query", "answers"))
    texts = [f"{s['title']}: {s['text']}" if with_titles else s["text"] for s in sentences]
    vectors, chosen = embed([query, *texts]), []
    for index in np.argsort(-vectors[1:] @ vectors[0]):
        if len(" ".join([*chosen, sentences[index]["text"]])) <= CHARS:
            chosen.append(sentences[index]["text"])
    return {"text": "", "answers": answers, "theirs": " ".join(chosen)}


@pytest.mark.parametrize("with_titles", [False, True])
def test_against_embeddings(passages, embed, with_titles, seconds_of, report):
    rows = sentrank.rank(passages, "lead", group_by="group", keep="*").to_pylist()
    start = time.perf_counter()
    groups = (list(own) for _, own in groupby(rows, lambda row: row["group"]))
    found = [nearest_sentences(embed, own, with_titles) for own in groups]
    peer = (time.perf_counter() - start) / len(found) * 1e3
    theirs = sentrank.evaluate(found, summaries="theirs")["mean"][0].as_py()

    options = {**GROUPS, "title_column": "title" if with_titles else None, "chars": CHARS}
    ours = sentrank.evaluate(passages, "blend", **options)["mean"][0].as_py()
    own = seconds_of(partial(sentrank.summarize, passages, **options), 7) / len(found) * 1e3
    report(f"recall {ours:.3f} in {own:.2f} ms a question; MiniLM {theirs:.3f} in {peer:.0f} ms")
    assert own < 1


def test_one_question_a_call(passages, seconds_of, report):
    questions = [passages.filter(pc.field("group") == name) for name in passages["group"].unique()]
    gpt2 = Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json"))
    for budget in ({"chars": CHARS}, {"tokens": 120, "tokenizer": gpt2}):
        summarize = partial(sentrank.summarize, **GROUPS, **budget)
        batched = seconds_of(partial(summarize, passages)) / len(questions) * 1e3
        alone = seconds_of(lambda f=summarize: [*map(f, questions)]) / len(questions) * 1e3
        report(f"{next(iter(budget))}: {batched:.2f} ms in a batch, {alone:.1f} ms alone")
        assert batched < alone
