"""Everything that spells an option follows from its one declaration."""

import inspect
import json
import os
from typing import Annotated, Unpack

import click
import pytest

import sentrank
from sentrank.api.signatures import takes_options
from sentrank.cli import options as flags
from sentrank.options import About
from sentrank.settings import RankOptions, Settings


class Extended(RankOptions, total=False):
    glossary: Annotated[str | os.PathLike[str] | None, About("A file.", topic="New")]
    depth: Annotated[int, About("How deep.", 1, 9, default=2, topic="New")]


@takes_options
def extended(documents, methods: str = "lead", **options: Unpack[Extended]):
    """Do nothing."""


def test_a_new_option_is_a_keyword_and_a_flag_under_its_topic():
    assert inspect.signature(extended).parameters["depth"].default == 2
    assert "depth: How deep." in extended.__doc__
    command = flags.command()(flags.declared(Extended)(lambda **given: given))
    assert command.main(["--depth", "5"], standalone_mode=False)["depth"] == 5
    assert "--depth INTEGER" in command.get_help(click.Context(command)).partition("\nNew:\n")[2]


def test_a_new_option_is_served_unless_it_names_a_path():
    keywords = pytest.importorskip("sentrank.server.keywords").Keywords(extended)
    assert keywords.checked({"depth": 3}) == {"methods": "lead", "depth": 3}
    with pytest.raises(sentrank.InputError, match="cannot give glossary"):
        keywords.checked({"glossary": "words.txt"})


def test_an_output_records_every_setting_that_can_change_it():
    record = json.loads(sentrank.rank("Go.").schema.metadata[b"sentrank"])["settings"]
    assert Settings.options.keys() - record.keys() == {"threads", "batch_size"}


def test_an_output_does_not_show_a_caller_s_words():
    secret = {"query": "swim swordfish", "stopwords": ["swordfish"], "highlights": ["Swordfish"]}
    assert (
        b"wordfish" not in sentrank.rank("Swordfish swim.", **secret).schema.metadata[b"sentrank"]
    )
