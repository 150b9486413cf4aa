"""The options that say which part of an input a run takes, and how it treats a folder."""

import re
from typing import Annotated, NamedTuple, TypedDict

from sentrank.errors import InputError, excerpt
from sentrank.options import About, Values
from sentrank.settings import (
    DEFAULT_METHOD,
    DetailOptions,
    InputOptions,
    PhraseOptions,
    RankOptions,
    SummaryOptions,
    TopOptions,
)

ADDITIONS = ("summary", "keyphrases", "sentence_scores", "language")
USUAL_ADDITIONS = ADDITIONS[:2]
MOST_SHARDS = 100_000
_LARGE_RUNS = "Large runs"


class ShardOptions(TypedDict, total=False):
    shard: Annotated[
        str | None,
        About("Do one part of the input: 0/16 to 15/16.", topic=_LARGE_RUNS, metavar="I/N"),
    ]


class FolderOptions(ShardOptions, total=False):
    resume: Annotated[
        bool, About("Write only what the output folder lacks.", default=False, topic=_LARGE_RUNS)
    ]
    overwrite: Annotated[
        bool,
        About(
            "Replace another run in the output folder, once this one is whole.",
            default=False,
            topic=_LARGE_RUNS,
        ),
    ]
    per_file: Annotated[
        bool,
        About(
            "Give the output folder a file for each input file, under its name.",
            default=False,
            topic=_LARGE_RUNS,
        ),
    ]


class RankShardOptions(DetailOptions, RankOptions, ShardOptions):
    pass


class RankFolderOptions(DetailOptions, RankOptions, FolderOptions):
    pass


class SummaryFolderOptions(SummaryOptions, FolderOptions):
    pass


class PhraseFolderOptions(PhraseOptions, FolderOptions):
    pass


class CountOptions(InputOptions, ShardOptions, total=False):
    boilerplate: Annotated[
        bool, About("Count sentences too, for --boilerplate.", default=True, topic="Output")
    ]


class AdditionOptions(TopOptions, total=False):
    prefix: Annotated[
        str,
        About(
            "Put this before each new column's name.", default="", topic="Output", metavar="TEXT"
        ),
    ]
    phrase_method: Annotated[
        str,
        About(
            "The method for key phrases: blend, textrank or tfidf.",
            default=DEFAULT_METHOD,
            topic="Scoring",
            metavar="METHOD",
        ),
    ]


class EnrichOptions(AdditionOptions, SummaryFolderOptions):
    pass


# `enrich` keeps every row and column as it is, so these options of summaries have no place in it.
NOT_FOR_ENRICH = ("keep", "group_by", "details", "scores", "per")


class Shard(NamedTuple):
    """One of the tasks among which an input is divided."""

    number: int  # From 0.
    total: int

    @classmethod
    def parse(cls, text: str | None) -> "Shard | None":
        if text is None:
            return None
        found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
        if not found:
            raise InputError(f"shard must be two numbers such as 3/16, not {excerpt(text)}")
        number, total = map(int, found.groups())
        if not 1 <= total <= MOST_SHARDS:
            raise InputError(f"shard {text}: there may be from 1 to {MOST_SHARDS:,} shards")
        if number >= total:
            raise InputError(f"shard {text}: shards count from 0/{total} to {total - 1}/{total}")
        return cls(number, total)


class Placing(Values, declared=FolderOptions):
    """The checked values of `FolderOptions`."""

    @property
    def task(self) -> Shard | None:
        return Shard.parse(self.shard)

    def refuse_without_folder(self, advice: str) -> None:
        for name in ("resume", "per_file"):
            if vars(self)[name]:
                raise InputError(f"{name} needs an output folder: give {advice}")
