"""The one declaration of each option that functions, commands and the server take."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Literal, TypedDict

from sentrank.errors import InputError
from sentrank.options import About, Values, options_of

DEFAULT_METHOD = "blend"
DEFAULT_SENTENCES = 3
ALL_COLUMNS = "*"
AUTO = "auto"

AnyPath = str | os.PathLike[str]
Names = str | Sequence[str] | None
Methods = str | Callable[..., Any] | Sequence[str | Callable[..., Any]]

_input, _language, _scoring, _length, _evaluation, _output, _scale = [
    partial(About, topic=topic)
    for topic in ("Input", "Language", "Scoring", "Length", "Evaluation", "Output", "Large runs")
]


class TextOptions(TypedDict, total=False):
    language: Annotated[
        str | None,
        _language("An ISO 639 code, an English name, auto or none.", default=AUTO, metavar="NAME"),
    ]
    stopwords: Annotated[
        Sequence[str] | None,
        _language("Words to use in place of the language's own list.", metavar="FILE|none"),
    ]
    abbreviations: Annotated[
        Sequence[str] | None,
        _language("Further words after which a full stop ends no sentence.", metavar="FILE|none"),
    ]
    stem: Annotated[bool, _language("Reduce words to their Snowball stems.", default=True)]
    paragraphs: Annotated[
        Literal["auto", "line", "blank"],
        _language("What ends a paragraph: each line, or a blank one.", default="auto"),
    ]


class InputOptions(TextOptions, total=False):
    text_column: Annotated[str | None, _input("The column with the text.", metavar="NAME")]
    id_column: Annotated[str | None, _input("The column with the id.", metavar="NAME")]
    language_column: Annotated[str | None, _input("The column with the language.", metavar="NAME")]
    ignore: Annotated[
        Names,
        _input("Optional columns to treat as absent, such as highlights or id.", metavar="NAMES"),
    ]
    encoding: Annotated[
        str | None,
        _input("The encoding of text files, if it is not to be detected.", metavar="NAME"),
    ]
    markup: Annotated[
        Literal["auto", "html", "html-all", "markdown"],
        _input("What the text is; auto goes by a file's ending.", default="auto"),
    ]
    on_error: Annotated[
        Literal["stop", "skip"],
        _input("Stop at a bad document, or skip it with a warning.", default="stop"),
    ]
    threads: Annotated[
        int | None, _scale("How many cores to use; all by default.", 1, recorded=False)
    ]
    batch_size: Annotated[int | None, _scale("The most documents in a batch.", 1, recorded=False)]


Structures = Annotated[
    AnyPath | None, _input("A folder of discourse files, named <id>.<ending>.", metavar="DIR")
]


class StructureOptions(InputOptions, total=False):
    structures: Structures
    induce: Annotated[
        bool, _scoring("Build a discourse structure where there is none.", default=False)
    ]


class MatrixOptions(StructureOptions, total=False):
    level: Annotated[
        Literal["sentence", "unit"],
        _scoring("Score sentences, or discourse units.", default="sentence"),
    ]


class KeepOptions(TypedDict, total=False):
    keep: Annotated[Names, _output("Other columns to carry through; * is all.", metavar="NAMES")]
    source_column: Annotated[
        str | None, _output("Add a column of this name with the row's file.", metavar="NAME")
    ]


class ReadOptions(KeepOptions, StructureOptions):
    pass


class IdfOptions(TypedDict, total=False):
    idf: Annotated[
        AnyPath | None, _scoring("From `sentrank idf`: the reference of tfidf.", metavar="FILE")
    ]


class ReferenceOptions(IdfOptions, total=False):
    weights: Annotated[
        AnyPath | None, _scoring("From `sentrank fit`: the weights of blend.", metavar="FILE")
    ]


class GroupOptions(TypedDict, total=False):
    group_by: Annotated[
        str | None,
        _input("Score the documents that share a value in this column together.", metavar="NAME"),
    ]
    title_column: Annotated[
        str | None, _input("The column with the title, whose words count.", metavar="NAME")
    ]


class BoilerplateOptions(TypedDict, total=False):
    boilerplate: Annotated[
        bool, _scoring("Treat sentences that recur in many documents as asides.", default=False)
    ]


class RerankerOptions(TypedDict, total=False):
    reranker: Annotated[
        AnyPath | object | None,
        _scoring("A cross-encoder's name or folder, to answer queries.", metavar="MODEL"),
    ]


class RankOptions(
    BoilerplateOptions,
    ReferenceOptions,
    RerankerOptions,
    ReadOptions,
    MatrixOptions,
    GroupOptions,
    total=False,
):
    shortlist: Annotated[
        int | None, _scoring("Sentences that the reranker scores; 10 or twice the budget.", 1)
    ]
    highlights: Annotated[
        Names, _scoring("Passages that a reader marked.", metavar="TEXT", flag="--highlight")
    ]
    query: Annotated[
        str | None, _scoring("Words of interest, for documents with no query.", metavar="WORDS")
    ]
    reader: Annotated[
        str | int | None, _scoring("Whose summary to make from pooled highlights.", metavar="NAME")
    ]
    bonus_words: Annotated[
        Sequence[str] | None,
        _scoring("For edmundson: words that raise a sentence.", metavar="FILE|none"),
    ]
    stigma_words: Annotated[
        Sequence[str] | None,
        _scoring("For edmundson: words that lower a sentence.", metavar="FILE|none"),
    ]


class TopOptions(TypedDict, total=False):
    top: Annotated[int, _length("The most key phrases of a document.", 1, 1000, default=10)]


class PhraseOptions(
    BoilerplateOptions, TopOptions, IdfOptions, KeepOptions, InputOptions, GroupOptions
):
    pass


class BudgetOptions(TypedDict, total=False):
    sentences: Annotated[
        int | None,
        _length(f"Sentences in a summary; {DEFAULT_SENTENCES} if no length is given.", 1),
    ]
    words: Annotated[int | None, _length("The most words in a summary.", 1)]
    chars: Annotated[int | None, _length("The most characters in a summary.", 1)]
    ratio: Annotated[float | None, _length("The share of a document.", 0, 1, above_minimum=True)]
    ratio_of: Annotated[
        Literal["sentences", "chars"], _length("What ratio is a share of.", default="sentences")
    ]
    tokens: Annotated[int | None, _length("The most tokens in a summary, by the tokenizer.", 1)]
    tokenizer: Annotated[
        AnyPath | object | None,
        _length("A tokenizer.json; in Python also a tokenizer, or a function.", metavar="FILE"),
    ]
    truncate: Annotated[
        bool, _length("Where no sentence fits, cut the best one at a word.", default=True)
    ]
    min_relevance: Annotated[
        float | None, _length("Leave out sentences less likely to answer the query.", 0, 1)
    ]
    diversity: Annotated[
        float, _length("From 0 to 1: avoid sentences like the chosen ones.", 0, 1, default=0.0)
    ]


class MeasureOptions(TopOptions, total=False):
    per_document: Annotated[
        bool, _output("Give each document's values, not the means.", default=False)
    ]
    measures: Annotated[
        Names, _evaluation("Such as spearman,rouge2; by default, all that apply.", metavar="NAMES")
    ]
    scores: Annotated[
        Names, _evaluation("Columns of another system's sentence scores.", metavar="NAMES")
    ]
    summaries: Annotated[
        Names, _evaluation("Columns of another system's summaries.", metavar="NAMES")
    ]
    ratings: Annotated[
        Names,
        _evaluation(
            "The column of ratings, or one for each condition.", default="ratings", metavar="NAMES"
        ),
    ]
    references: Annotated[
        str | None, _evaluation("The column of references.", default="references", metavar="NAME")
    ]
    match: Annotated[
        float, _evaluation("The cosine from which sentences match.", 0, 1, True, default=1.0)
    ]
    rouge_stem: Annotated[bool, _evaluation("Compare Porter stems in ROUGE.", default=False)]
    combine: Annotated[
        Literal["mean", "best"],
        _evaluation("How the values for several references combine.", default="mean"),
    ]
    seed: Annotated[int, _evaluation("The seed of the bootstrap and the tests.", 0, default=0)]


class DetailOptions(TypedDict, total=False):
    details: Annotated[
        bool, _output("Add each sentence's kind, section, page and speaker.", default=False)
    ]


class SummaryOptions(BudgetOptions, RankOptions, total=False):
    details: Annotated[
        bool, _output("List each chosen sentence with its source and score.", default=False)
    ]
    tidy: Annotated[
        bool, _output("Undo wraps, drop note marks, and break after headings.", default=False)
    ]
    layout: Annotated[
        bool, _output("Keep the text's paragraphs, lists and headings, as Markdown.", default=False)
    ]
    per: Annotated[
        Literal["document", "section"],
        _length("What gets a summary and a budget.", default="document"),
    ]
    scores: Annotated[
        str | None, _scoring("Select by this column of scores, and by no method.", metavar="NAME")
    ]


class FitOptions(BudgetOptions, InputOptions, total=False):
    structures: Structures
    target: Annotated[
        Literal["auto", "ratings", "references"],
        _evaluation(
            "What to fit to; auto takes a document's ratings, or else its references.",
            default="auto",
        ),
    ]


class EvaluationOptions(MeasureOptions, BudgetOptions, RankOptions):
    pass


class Settings(Values, declared=RankOptions):
    """How a run reads its documents and scores their sentences."""


PATH_OPTIONS = {name: option for name, option in Settings.options.items() if option.names_path}


_LENGTHS = ("sentences", "words", "chars", "ratio", "tokens")
_COUNTED = tuple(name for name in _LENGTHS if name != "ratio")


class Budget(Values, declared=BudgetOptions):
    """How long a summary may be, by one measure, and how varied."""

    def __init__(self, **given: Any) -> None:
        lengths = [name for name in _LENGTHS if given.get(name) is not None]
        if len(lengths) > 1:
            raise InputError(f"give one budget, not {' and '.join(lengths)}")
        if not lengths:
            by_relevance = given.get("min_relevance") is not None
            given |= {"ratio": 1} if by_relevance else {"sentences": DEFAULT_SENTENCES}
        super().__init__(**given)
        if self.tokens is not None and self.tokenizer is None:
            raise InputError("tokens needs the tokenizer that counts them: give --tokenizer FILE")
        if self.tokenizer is not None:
            if self.tokens is None:
                raise InputError("a tokenizer serves only a budget of tokens: give --tokens N")
            from sentrank.token_counts import counter_for

            vars(self)["tokenizer"] = counter_for(self.tokenizer)
        if self.ratio_of != "sentences" and lengths != ["ratio"]:
            raise InputError("ratio_of says what ratio is a share of: give --ratio SHARE")

    @property
    def unit(self) -> str:
        """What a summary's length is counted in: sentences, words, chars or tokens."""
        for name in _COUNTED:
            if self.__dict__[name] is not None:
                return name
        return str(self.ratio_of)

    @property
    def record(self) -> dict[str, Any]:
        """What an output records of it, as JSON."""
        return vars(self) | {"tokenizer": self.tokenizer and self.tokenizer.name}


def value_of(declared: Any, name: str, values: Mapping[str, Any]) -> Any:
    """One option among some keywords or flags, checked."""
    option = options_of(declared)[name]
    return option.checked(values.get(name, option.default))
