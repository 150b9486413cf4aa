"""What an evaluation compares, against what, and by which measures."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sentrank.engine.method import parse_call
from sentrank.errors import InputError, excerpt, unknown
from sentrank.evaluation.rouge import VARIANTS
from sentrank.evaluation.sweep import parse_sweeps
from sentrank.options import Values
from sentrank.settings import Budget, MeasureOptions, Methods

ROUGE_MEASURES = {name: (name, f"{name}_precision", f"{name}_recall") for name in VARIANTS}
TERM_MEASURES = ("cosine", "keyword_precision", "keyword_recall")
SENTENCE_MEASURES = ("sentence_precision", "sentence_recall")
RATING_MEASURES = ("spearman", "kendall", "point_biserial")
REFERENCE_MEASURES = (*sum(ROUGE_MEASURES.values(), ()), *TERM_MEASURES, *SENTENCE_MEASURES)
ANSWER_RECALL = "answer_recall"
PHRASE_MEASURES = ("keyphrase_f1", "keyphrase_precision", "keyphrase_recall")
WORDS = "words"
MEASURES = (*RATING_MEASURES, *REFERENCE_MEASURES, ANSWER_RECALL, *PHRASE_MEASURES, WORDS)
MAIN_MEASURES = ("spearman", *VARIANTS, "cosine", ANSWER_RECALL, PHRASE_MEASURES[0])

BASELINES = ("lead", "length")


class Series(NamedTuple):
    """Names a quantity that has a value for each document."""

    method: str | None  # None for the raters themselves.
    measure: str
    ratings: str | None = None  # One of several rating columns; None for all together.
    other: str | None = None  # The method whose value is subtracted.


class Plan(Values, declared=MeasureOptions):
    """The checked arguments of `sentrank.evaluate`."""

    def __init__(self, methods: Methods | None, budget: Budget, **given: Any) -> None:
        super().__init__(**{name: given[name] for name in given if name in self.options})
        self.budget = budget
        self.scores: tuple[str, ...] = _names(self.scores)
        self.summaries: tuple[str, ...] = _names(self.summaries)
        self.ratings: tuple[str, ...] = _names(self.ratings) or self._defaults["ratings"]
        self.references: str = self.references or self._defaults["references"]
        self.measures: tuple[str, ...] = _measures(self.measures)
        has_others = self.scores or self.summaries
        self.calls = parse_sweeps(methods or []) if methods or not has_others else []
        for label in {label for label in self.methods if self.methods.count(label) > 1}:
            raise InputError(f"{excerpt(label)} names two of the methods and columns to evaluate")

    @property
    def methods(self) -> list[str]:
        """All that is evaluated, as the `method` column names it."""
        return [*(call.label for call in self.calls), *self.scores, *self.summaries]

    @property
    def main_measures(self) -> tuple[str, ...]:
        """The measures on which methods are tested against each other."""
        return MAIN_MEASURES if self.measures == MEASURES else self.measures

    @property
    def scores_sentences(self) -> bool:
        """Whether anything needs the documents' own text."""
        return bool(self.calls or self.scores)

    @property
    def labels(self) -> list[tuple[str, str]]:
        """The usual and the actual name of each column of people's judgements that is needed."""
        rated = self.scores_sentences and self.wants(RATING_MEASURES)
        labels = [("ratings", name) for name in self.ratings if rated]
        labels += [("references", self.references)] * self.wants(REFERENCE_MEASURES)
        labels += [("answers", "answers")] * self.wants([ANSWER_RECALL])
        return labels + [("keyphrases", "keyphrases")] * (
            bool(self.calls) and self.wants(PHRASE_MEASURES)
        )

    def add_baselines(self) -> None:
        taken = {label.lower() for label in self.methods}
        self.calls += (parse_call(name) for name in BASELINES if name not in taken)

    def wants(self, measures: Sequence[str]) -> bool:
        """Whether any of these is to be computed."""
        return any(measure in self.measures for measure in measures)


def _names(texts: Sequence[str] | None) -> tuple[str, ...]:
    """Each text has one or more names between commas."""
    names = (name.strip() for text in texts or () for name in text.split(","))
    return tuple(dict.fromkeys(filter(None, names)))


def _measures(value: Any) -> tuple[str, ...]:
    spellings = {measure.lower(): measure for measure in MEASURES}
    names = _names(value)
    for name in names:
        if name.lower() not in spellings:
            raise InputError(unknown("measure", name, MEASURES))
    return tuple(dict.fromkeys(spellings[name.lower()] for name in names)) or MEASURES
