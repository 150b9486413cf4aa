"""ROUGE on pairs of texts, against rouge-score and rouge-rust."""

import fast_rouge
import numpy as np
import pyarrow as pa
import pytest
from rouge_score.rouge_scorer import RougeScorer

import sentrank
from benchmarks.peers import SENTENCE_END

PAIRS = 30_000
SLOW_PAIRS = 300  # What rouge-score is timed on.
THREADS = 2
COMMON = ["rouge1", "rouge2", "rougeL"]  # rouge-rust has no rougeLsum, and does not stem.


@pytest.fixture(scope="module")
def pairs(corpus_once):
    """Three sentences against the next three, in ASCII, where all three programs agree."""
    found = []
    for text in corpus_once["text"].to_pylist():
        lines = [" ".join(line.split()) for line in SENTENCE_END.split(text) if line.isascii()]
        for at in range(0, len(lines) - 5, 6):
            found.append(("\n".join(lines[at : at + 3]), "\n".join(lines[at + 3 : at + 6])))
    drawn = [found[at % len(found)] for at in np.random.default_rng(0).permutation(PAIRS)]
    return [summary for summary, _ in drawn], [reference for _, reference in drawn]


def a_sentence_a_line(text):
    return "\n".join(sentrank.rank(text, "lead")["text"].to_pylist())


def own_rouge(pairs, variants, **options):
    """From two lists of strings, as the peers take them, to F1, precision and recall a pair."""
    measures = [variant + part for variant in variants for part in ("", "_precision", "_recall")]
    table = pa.table(dict(zip(["output", "references"], pairs, strict=True)))
    options = {"summaries": "output", "measures": measures, "per_document": True, **options}
    return sentrank.evaluate(table, **options)["value"]


@pytest.mark.filterwarnings("ignore:.*reference with no words")
@pytest.mark.parametrize("stem", [False, True])
def test_against_rouge_score(pairs, stem, timed, seconds_of, figure):
    variants = [*COMMON, "rougeLsum"]
    scorer, few = RougeScorer(variants, use_stemmer=stem), [side[:SLOW_PAIRS] for side in pairs]
    split = [[*map(a_sentence_a_line, side)] for side in few]  # The peer splits only at lines.

    def peer_rouge():
        return [scorer.score(reference, summary) for summary, reference in zip(*split, strict=True)]

    wanted = [scores[variant].fmeasure for scores in peer_rouge() for variant in variants]
    assert own_rouge(few, variants, rouge_stem=stem).to_pylist()[::3] == wanted
    peer = seconds_of(peer_rouge) * PAIRS / SLOW_PAIRS
    own = timed(lambda: own_rouge(pairs, variants, rouge_stem=stem, threads=THREADS))
    figure("others", "ROUGE with stems" if stem else "ROUGE", peer="rouge-score", ratio=peer / own)
    assert peer / own >= 100


@pytest.mark.filterwarnings("ignore:.*reference with no words")
def test_against_rouge_rust(pairs, timed, seconds_of, figure):
    summaries, references = pairs
    wanted = fast_rouge.score_batch_flat(references, summaries).rougeL_fmeasure
    np.testing.assert_allclose(own_rouge(pairs, ["rougeL"]).to_numpy()[::3], wanted)
    peer = seconds_of(lambda: fast_rouge.score_batch_flat(references, summaries), rounds=7)
    own = timed(lambda: own_rouge(pairs, COMMON))
    figure("others", "ROUGE-1, -2 and -L", peer="rouge-rust", ratio=peer / own)
