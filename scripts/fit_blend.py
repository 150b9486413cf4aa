"""Fit the model by which `blend` scores a document: a ridge regression within documents."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from refitting import Task, documents, refit
from scipy import sparse

from sentrank.buffers import decoded, lengths_of
from sentrank.engine.models.document import DOCUMENT, content_of
from sentrank.engine.models.envelope import Content
from sentrank.engine.models.genres import sentences_in, shapes_of, texts_by_genre
from sentrank.engine.models.weights import Genre, TermWeights, Weights
from sentrank.fitting.corpora import Corpus
from sentrank.fitting.examples import (
    Examples,
    Word,
    in_columns,
    read_examples,
    scaled,
    sums_by_group,
)
from sentrank.fitting.ridge import Observed, Penalties, Regression
from sentrank.fitting.targets import term_counts
from sentrank.kernels.arrays import Strings
from sentrank.kernels.scoring.features import ADDED_WORDS, APART, DATA, INTEREST, LEAD, WIDTH
from sentrank.kernels.scoring.genres import SHAPES
from sentrank.settings import Budget, Settings

# What each corpus counts in the fit. Abstracts and dialogues are the least like other text.
SHARES = {"gum": 1, "cnndm": 2, "scitldr": 0.7, "orangesum": 2, "dialogsum": 0.3, "aclsum": 1}
SHARES |= {"pcc": 2.5}  # Each of these is measured by summaries of two sentences.
WORDS = {"long": {"scisummnet": 120, "squality": 400}, "meeting": {"qmsum": 100}}  # By genre.
RATED = ("aclsum", "pcc")
TREES = {"pcc": "rs3", "gum": "rs4"}
PENALTIES = Penalties(features=0.07, cues=2.5e-4)
GENRE_PENALTIES = {"long": Penalties(0.01, 4e-4), "meeting": Penalties(0.01, 1e-4)}
SHAPE_SCALE = 10  # Shapes stand among the cues, and are hardly penalised at this size.
LEAD_STEPS = np.linspace(0, 0.5, 11)
# No corpus has these. What a reader asks for outweighs everything else.
FIXED = {INTEREST: 4.0, DATA: -1.0, APART: -2.0}
# ROUGE rewards a speaker who says "the the the", and does not mind half a sentence. Readers do.
FLAWS = {("meeting", "stumbles"): -12.0, ("meeting", "unfinished"): -1.0}
# The papers lack their abstracts, so these headings count as a conclusion does.
LIKE_A_CONCLUSION = ("abstract", "summari")
# A word needs so many documents. In English, it needs a few in each of two corpora too, or it
# would stand for a topic. The German corpus is too small for any.
FEWEST_HOLDERS = {"en": 10, "fr": 30}
FEWEST_IN_A_CORPUS = 3
FEWEST_IN_A_GENRE = 10
LEAST_WEIGHT = 0.02  # A smaller one is left out of the model.
LONGEST_WORD = 30  # Letters.

Batches = dict[str, list[Examples]]


class Cues(NamedTuple):
    offsets: np.ndarray  # Groups sentences by document.
    words: list[Word]
    shares: sparse.csr_array  # For each sentence, what the words' weights are multiplied by.


def read_corpora(folder: Path) -> dict[str, Corpus]:
    """A corpus with trees is there twice, so that the model is good with and without them."""
    corpora = {}
    for name in SHARES:
        options = {"measures": "spearman" if name in RATED else "rouge1", "rouge_stem": True}
        corpora[name] = Corpus.of(documents(folder, name), sentences=2, **options)
        if name in TREES:
            table = documents(folder, name, structures=folder / name / TREES[name])
            corpora[f"{name} with trees"] = Corpus.of(table, sentences=2, **options)
    for name, words in (WORDS["long"] | WORDS["meeting"]).items():
        table = documents(folder, name)
        corpora[name] = Corpus.of(table, words=words, measures="rouge1", rouge_stem=True)
    return corpora


def examples_of(corpus: Corpus) -> list[Examples]:
    batches = read_examples(corpus.table, Settings(), Budget.of(corpus.options))
    folds = np.split(corpus.table["fold"].to_numpy(), np.cumsum([len(b.folds) for b in batches]))
    for examples, own in zip(batches, folds, strict=False):
        examples.folds = own
    return batches


def holders(batches: Sequence[Cues]) -> Counter[Word]:
    """How many documents have each word. Numbers and codes are no words."""
    counts: Counter[Word] = Counter()
    for offsets, words, shares in batches:
        held = sums_by_group(offsets) @ shares
        numbers = np.bincount(held.indices, held.data > 0, len(words)).tolist()
        counts.update({word: n for word, n in zip(words, numbers, strict=True) if is_word(word[1])})
    return counts


def is_word(term: str) -> bool:
    is_plain = term.isprintable() and not any(map(str.isdigit, term))
    return is_plain and 0 < len(term) <= LONGEST_WORD


def columns_of(cues: Cues, wanted: list[Word]) -> sparse.csr_array:
    columns = {word: column for column, word in enumerate(wanted)}
    return in_columns(cues.shares, np.array([columns.get(w, -1) for w in cues.words]), len(wanted))


def by_language(words: list[Word], values: np.ndarray) -> dict[str, TermWeights]:
    found: dict[str, TermWeights] = defaultdict(TermWeights)
    for (language, term), value in zip(words, values.tolist(), strict=True):
        if abs(value) >= LEAST_WEIGHT:
            found[language][term] = value
    return found


def portion_of(batches: list[Examples]) -> float:
    return 1 / sum(each.labelled.sum() for each in batches)


def general_fitter(batches: Batches) -> Callable[[int], Weights]:
    def cues(each: Examples) -> Cues:
        return Cues(each.features.offsets, each.words, each.word_shares)

    counts = [holders([*map(cues, batches[name])]) for name in SHARES]
    words = sorted(
        word
        for word, count in sum(counts, Counter[Word]()).items()
        if count >= FEWEST_HOLDERS.get(word[0], np.inf)
        and (word[0] != "en" or sum(own[word] >= FEWEST_IN_A_CORPUS for own in counts) >= 2)
    )
    regression = Regression(
        [
            Observed(each, each.targets, columns_of(cues(each), words), share * portion_of(own))
            for label, own in batches.items()
            if (name := label.removesuffix(" with trees")) in SHARES
            for share in [SHARES[name] / (1 + (name in TREES))]
            for each in own
        ]
    )

    def fit(held_out: int) -> Weights:
        features, values = regression.solve(PENALTIES, held_out)
        features[list(FIXED)] = np.c_[list(FIXED.values())]
        return with_best_lead(batches, Weights(features, by_language(words, values)), held_out)

    return fit


def genre_cues(examples: Examples, genre: str) -> tuple[sparse.csr_array, Cues, Cues]:
    """The shapes, words and headings of all sentences. They are 0 in documents of other genres."""
    batch, offsets = examples.batch, examples.features.offsets
    texts, scan = dict(texts_by_genre(batch))[genre]
    sentences = sentences_in(batch, texts.documents)
    rows, shares = (
        np.arange(len(sentences)),
        texts.shares.repeat(lengths_of(offsets)[texts.documents]),
    )
    placed = sparse.csr_array((shares, (sentences, rows)), (offsets[-1], len(rows)))

    def cues(shares: sparse.csr_array, vocabulary: Strings) -> Cues:
        return Cues(offsets, [("en", term) for term in decoded(vocabulary)], placed @ shares)

    terms = batch.terms
    means = scaled(term_counts(*terms), 1 / lengths_of(terms.offsets).clip(1))[texts.headings]
    headings = sparse.vstack([means, sparse.csr_array((1, means.shape[1]))], "csr")
    words = term_counts(*texts.words)[rows if texts.is_packed else sentences]
    scales = 1 / np.sqrt(lengths_of(batch.words.offsets)[sentences] + ADDED_WORDS)
    return (
        placed @ sparse.csr_array(SHAPE_SCALE * shapes_of(batch, texts)),
        cues(scaled(words, scales), scan.vocabulary),
        cues(headings[texts.above[sentences]], batch.vocabulary),
    )


def genre_fitter(batches: Batches, genre: str) -> Callable[[Weights, int], Genre]:
    """A genre's weights explain what the general ones leave of the targets."""
    parts = [(each, portion_of(batches[name])) for name in WORDS[genre] for each in batches[name]]
    shapes, *both = zip(*(genre_cues(each, genre) for each, _ in parts), strict=True)
    kept = [sorted(w for w, n in holders(own).items() if n >= FEWEST_IN_A_GENRE) for own in both]
    tables = [
        sparse.hstack([own, *map(columns_of, cues, kept)], "csr")
        for own, *cues in zip(shapes, *both, strict=True)
    ]

    def fit(general: Weights, held_out: int) -> Genre:
        observed = [
            Observed(each, each.targets - each.scores(general), table, portion)
            for (each, portion), table in zip(parts, tables, strict=True)
        ]
        features, values = Regression(observed).solve(GENRE_PENALTIES[genre], held_out)
        features[list(FIXED)] = 0
        of_shapes, *of_terms = np.split(values, np.cumsum([len(SHAPES), len(kept[0])]))
        words, headings = (by_language(*pair)["en"] for pair in zip(kept, of_terms, strict=True))
        if "conclus" in headings:
            headings.update(dict.fromkeys(LIKE_A_CONCLUSION, headings["conclus"]))
        of_shapes = SHAPE_SCALE * of_shapes + [FLAWS.get((genre, name), 0) for name in SHAPES]
        return Genre(np.append(features[:, 1], of_shapes), words, headings)

    return fit


def with_best_lead(batches: Batches, weights: Weights, held_out: int) -> Weights:
    """The regression fits whole rankings, but a summary takes only the top, where the lead counts
    for more. So its weight in long documents is the one that gives the best default summaries.
    """

    for name in SHARES:
        for each in batches[name]:
            each.budget = Budget()

    def merit(tried: Weights) -> float:
        return sum(
            np.concatenate(
                [
                    each.measure(tried)[each.labelled & (each.folds != held_out)]
                    for each in batches[name]
                ]
            ).mean()
            for name in SHARES
            if name not in (*RATED, "dialogsum")
        )

    more = np.zeros((WIDTH, 2))
    more[LEAD, 1] = 1
    tries = [replace(weights, features=weights.features + step * more) for step in LEAD_STEPS]
    # A parabola through the merits evens out their noise.
    curve = np.polynomial.Polynomial.fit(LEAD_STEPS, list(map(merit, tries)), 2)
    return tries[np.argmax(curve(LEAD_STEPS))]


def task(folder: Path) -> Task:
    corpora = read_corpora(folder)
    batches = {name: examples_of(corpus) for name, corpus in corpora.items()}
    general, genres = general_fitter(batches), {name: genre_fitter(batches, name) for name in WORDS}

    def fit(held_out: int) -> Content:
        weights = general(held_out)
        added = {name: fit_genre(weights, held_out) for name, fit_genre in genres.items()}
        return content_of(replace(weights, genres=added))

    return fit, corpora


if __name__ == "__main__":
    refit(DOCUMENT, task)
