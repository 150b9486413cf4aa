import json
import random
from pathlib import Path

import numpy as np
import pytest

import sentrank
from sentrank.engine.signals.blend_weights import built_in_weights
from sentrank.errors import InputWarning
from sentrank.fitting import examples
from sentrank.fitting.outcome import fit_weights
from sentrank.fitting.ridge import solve, training_moments
from sentrank.kernels.scoring.features import INTEREST, TREE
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


def test_a_fold_is_scored_by_weights_that_never_saw_it():
    rows = ending_well(10, "ratings")
    before = training_moments(read(rows))
    rows[6]["ratings"].reverse()
    after = training_moments(read(rows))
    same = [np.allclose(a.targets, b.targets) for a, b in zip(before, after, strict=True)]
    assert same == [False, True, False, False, False, False]
    (batch,), prior = read(rows), built_in_weights()
    flipped = batch.measure([prior, -prior, prior, prior, prior]) != batch.measure([prior] * 5)
    assert np.flatnonzero(flipped).tolist() == [1, 6]


def test_ridge_recovers_the_weights_that_made_the_targets():
    moments = training_moments(read(ending_well(20, "ratings")))[-1]
    weights = np.random.default_rng(0).normal(size=(len(built_in_weights()), 1)).repeat(2, axis=1)
    made = moments._replace(targets=moments.inputs @ weights.ravel())
    found = solve(made, np.zeros_like(weights), 1e-9)
    assert moments.inputs @ found.ravel() == pytest.approx(made.targets, abs=1e-6)


def test_batches_do_not_show_and_absent_features_keep_their_weights():
    rows = ending_well(20, "ratings") + ending_well(20, "references", 1)
    rows[0]["ratings"] = [rows[0]["ratings"], [None, *rows[0]["ratings"][1:]]]
    whole, parts = fit_weights(read(rows)), fit_weights(read(rows, batch_size=3))
    assert whole.comparisons == parts.comparisons
    assert [each[:2] for each in whole.comparisons] == [("spearman", 20), ("rouge1", 20)]
    assert whole.weights == pytest.approx(parts.weights, abs=1e-12)
    assert (whole.weights == built_in_weights())[[TREE, INTEREST]].all()


def test_no_gain_keeps_the_built_in_weights_and_few_documents_warn():
    rows = ending_well(6, "ratings")
    with pytest.warns(InputWarning, match="with 6 documents the gain may be chance"):
        assert fit_weights(read(rows)).improved
    for row in rows:
        row["ratings"] = sentrank.rank([row])["blend"].to_pylist()
    with pytest.warns(InputWarning, match="built-in weights are kept"):
        assert (fit_weights(read(rows)).weights == built_in_weights()).all()


def test_unlabelled_documents_and_those_past_the_limit_are_left_out_aloud(monkeypatch):
    rows = [
        {"text": ""},
        {"sentences": ["A.", "B."], "ratings": [1, 1]},
        *ending_well(9, "ratings"),
    ]
    with pytest.warns(InputWarning, match="2 documents had no ratings or references"):
        assert training_moments(read(rows))[-1].documents == 9
    monkeypatch.setattr(examples, "MOST_DOCUMENTS", 5)
    with pytest.warns(InputWarning, match="only the first 5"):
        assert training_moments(read(rows[2:], batch_size=2))[-1].documents == 5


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
