import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import zscore

import sentrank
from sentrank.engine.models.document import DOCUMENT
from sentrank.errors import InputWarning
from sentrank.fitting import examples
from sentrank.fitting.cross_validation import FOLDS, NO_FOLD, cross_validate
from sentrank.fitting.outcome import fit_weights
from sentrank.fitting.ridge import Observed, Penalties, Regression
from sentrank.fitting.targets import FIRST_GUESS, SUMMARY_WEIGHTS
from sentrank.kernels.scoring.features import INTEREST, LEAD, TREE, WIDTH
from sentrank.settings import Budget, Settings


def ending_well(count, label, seed=0):
    """Documents in which the later sentences matter more, against the built-in weights."""
    draw, rows = random.Random(seed), []
    for _ in range(count):
        words = (
            draw.choices(range(400), k=draw.randint(9, 14)) for _ in range(draw.randint(6, 24))
        )
        sentences = [" ".join(f"w{word}" for word in each) + "." for each in words]
        labels = {"ratings": list(range(len(sentences))), "references": " ".join(sentences[-2:])}
        rows.append({"sentences": sentences, label: labels[label]})
    return rows


def read(rows, **options):
    return examples.read_examples(rows, Settings.of(options), Budget(sentences=2))


@pytest.mark.parametrize(("label", "measure"), [("ratings", "spearman"), ("references", "rouge1")])
def test_fitted_weights_do_better_on_new_documents(command, label, measure):
    result = command("fit", ending_well(60, label), "-o", "w.json", "--sentences", "2")
    assert result.stdout.startswith(f"{measure} on 60 documents, cross-validated: built-in ")
    assert "warning" not in result.stderr
    options = {"measures": measure, "sentences": 2}
    before, after = (
        sentrank.evaluate(ending_well(40, label, 1), "blend", weights=path, **options)["mean"][0]
        for path in (None, "w.json")
    )
    assert after.as_py() > before.as_py() + 0.3
    claimed = json.loads(Path("w.json").read_text())["fit"]["cross_validation"][measure]
    assert claimed["fitted"] == pytest.approx(after.as_py(), abs=0.1)
    assert 0 < claimed["low"] < claimed["gain"] < claimed["high"]


def test_a_cue_word_is_learnt_in_its_language(tmp_path):
    rows, draw = ending_well(40, "ratings"), random.Random(0)
    for row in rows:
        marked = draw.randrange(len(row["sentences"]))
        row["sentences"][marked] = f"Fazit {row['sentences'][marked]}"
        row["ratings"] = [int(place == marked) for place in range(len(row["sentences"]))]
    path = tmp_path / "w.json"
    assert sentrank.fit(rows[:30], path, language="de")["improved"]
    assert [*json.loads(path.read_bytes())["buckets"]] == ["de"]
    table = sentrank.summarize(rows[30:], weights=path, language="de", sentences=1)
    assert all(summary.startswith("Fazit") for summary in table["summary"].to_pylist())


def test_no_word_of_the_documents_can_be_read_from_the_file(tmp_path):
    rows, path = ending_well(40, "ratings"), tmp_path / "w.json"
    for row in rows[:10]:
        row["sentences"][-1] = f"Zorblatt has a patient {row['sentences'][-1]}"
    assert sentrank.fit(rows, path, language="en")["improved"]
    assert "zorblat" not in path.read_text().lower()
    fitted, built_in = (json.loads(each.read_bytes()) for each in (path, DOCUMENT.path))
    assert (fitted["words"], fitted["genres"]) == (built_in["words"], built_in["genres"])


def test_each_fold_is_measured_by_the_model_that_left_it_out():
    model, values = cross_validate(lambda fold: fold, lambda model, fold: {"pair": [model, fold]})
    assert (model, values["pair"].tolist()) == (NO_FOLD, np.arange(FOLDS).repeat(2).tolist())


def test_the_regression_never_sees_the_fold_that_is_held_out():
    def solutions(rows):
        (batch,) = read(rows)
        regression = Regression([Observed(batch, batch.targets, batch.word_shares, 1)])
        return [regression.solve(Penalties(1, 1), fold)[0] for fold in range(FOLDS + 1)]

    before = solutions(rows := ending_well(10, "ratings"))
    rows[6]["ratings"].reverse()
    same = [np.allclose(*pair) for pair in zip(before, solutions(rows), strict=True)]
    assert same == [False, True, False, False, False, False]


def test_ridge_recovers_the_weights_that_made_the_targets():
    (batch,), words = read(ending_well(20, "ratings")), np.array([0.7, -0.4])
    features = np.random.default_rng(0).normal(size=WIDTH)
    cues = examples.in_columns(batch.word_shares, np.arange(len(batch.words)) % 7 - 5, 2)
    regression = Regression(
        [Observed(batch, batch.features.table @ features + cues @ words, cues, 1)]
    )
    of_features, of_cues = regression.solve(Penalties(1e-9, 1e-9), NO_FOLD)
    assert of_cues == pytest.approx(words, abs=1e-4)
    assert of_features[:LEAD] == pytest.approx(np.c_[features, features][:LEAD], abs=1e-4)


def test_with_a_budget_of_words_a_target_is_what_a_sentence_brings_for_its_length():
    sentences = [
        f"{words} went on in the usual way there today." for words in ("w1 w2", "w1 w8", "w8 w9")
    ]
    rows = [{"sentences": sentences, "references": "w1 w2 w3"}] * 2
    (batch,) = examples.read_examples(rows, Settings(language="en"), Budget(words=20))
    assert batch.targets[:3] == pytest.approx(zscore([2**2, 1, 0]))


def test_targets_from_references_are_the_rouge_of_short_summaries():
    draw = random.Random(3)
    texts = [
        " ".join(f"w{n}" for n in draw.choices(range(12), k=size)) + "." for size in range(10, 17)
    ]
    references = ["w1 w2 w2 w3 w4 w4 w4 w4 w4 w5 w11", "w7 w7 w7 w8"]
    row = {"sentences": texts, "references": references}
    (batch,) = read([row, row])
    order = np.argsort(-batch.features.table[: len(texts)] @ FIRST_GUESS, kind="stable").tolist()

    def f1(chosen, reference):
        own = Counter(" ".join(texts[each] for each in chosen).replace(".", "").split())
        theirs = Counter(reference.split())
        return 2 * (own & theirs).total() / (own.total() + theirs.total())

    expected = [
        sum(
            weight * f1([each, *(other for other in order if other != each)][:size], reference)
            for size, weight in enumerate(SUMMARY_WEIGHTS, start=1)
            for reference in references
        )
        for each in range(len(texts))
    ]
    assert batch.targets[: len(texts)] == pytest.approx(zscore(expected))


def test_batches_do_not_show_and_absent_features_keep_their_weights():
    rows = ending_well(20, "ratings") + ending_well(20, "references", 1)
    rows[0]["ratings"] = [rows[0]["ratings"], [None, *rows[0]["ratings"][1:]]]
    whole, parts = fit_weights(read(rows)), fit_weights(read(rows, batch_size=3))
    assert [each[2:] for each in whole.comparisons] == [
        pytest.approx(each[2:]) for each in parts.comparisons
    ]
    assert [each[:2] for each in whole.comparisons] == [("spearman", 20), ("rouge1", 20)]
    assert whole.weights.features == pytest.approx(parts.weights.features, abs=1e-6)
    assert (whole.weights.features == DOCUMENT.built_in.features)[[TREE, INTEREST]].all()


def test_no_gain_keeps_the_built_in_weights_and_few_documents_warn():
    rows = ending_well(6, "ratings")
    with pytest.warns(InputWarning, match="with 6 documents the gain may be chance"):
        assert fit_weights(read(rows)).improved
    for row in rows:
        row["ratings"] = sentrank.rank([row])["blend"].to_pylist()
    with pytest.warns(InputWarning, match="built-in weights are kept"):
        assert fit_weights(read(rows)).weights is DOCUMENT.built_in


def test_unlabelled_documents_and_those_past_the_limit_are_left_out_aloud(monkeypatch):
    rows = [
        {"text": ""},
        {"sentences": ["A.", "B."], "ratings": [1, 1]},
        *ending_well(9, "ratings"),
    ]
    with pytest.warns(InputWarning, match="2 documents had no ratings or references"):
        assert sum(each.labelled.sum() for each in read(rows)) == 9
    monkeypatch.setattr(examples, "MOST_DOCUMENTS", 5)
    with pytest.warns(InputWarning, match="only the first 5"):
        assert sum(each.labelled.sum() for each in read(rows[2:], batch_size=2)) == 5


@pytest.mark.parametrize(
    ("rows", "flags", "cause"),
    [
        (ending_well(1, "ratings"), [], "at least 2 documents"),
        (ending_well(3, "ratings"), ["--target", "references"], "with references that"),
        ([{"text": "One. Two.", "ratings": [1, 2, 3]}], [], "3 values for 2 sentences"),
        (ending_well(3, "ratings"), ["-o", "in.jsonl"], "writes JSON"),
    ],
)
def test_a_failed_fit_leaves_the_old_file(command, rows, flags, cause):
    Path("w.json").write_text("old")
    result = command("fit", rows, "-o", "w.json", *flags)
    assert (result.returncode, Path("w.json").read_text()) == (2, "old")
    assert cause in result.stderr


def test_fitted_to_aclsum_alone(corpora):
    (comparison,) = fit_weights(read(corpora / "aclsum/documents.jsonl")).comparisons
    assert comparison.fitted >= 0.48
    assert comparison.low > 0
