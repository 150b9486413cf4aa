"""Flags that several commands share. They mirror the keyword arguments of the functions."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import partial, reduce
from typing import Any

import click

from sentrank.settings import DEFAULT_METHOD, Settings

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    """Apply flags so that help lists them in this order."""
    return lambda command: reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


def _choice(flag: str, *values: str, help: str) -> Decorator:
    return click.option(flag, type=click.Choice(values), help=f"{help}  [default: {values[0]}]")


inputs = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")

methods_flag = partial(
    click.option, "-m", "--methods", "--method", multiple=True, metavar="METHODS"
)

methods = methods_flag(
    default=[DEFAULT_METHOD],
    help="Between commas, with options after colons: luhn,lexrank:threshold=0.2. "
    f"See `sentrank methods`.  [default: {DEFAULT_METHOD}]",
)

output = together(
    click.option(
        "-o",
        "--output",
        metavar="OUT",
        help="A .parquet, .arrow, .jsonl or .csv file, or - for JSON Lines on standard output.",
    ),
    click.option(
        "--escape-formulas/--no-escape-formulas",
        default=True,
        help="In CSV, keep text that starts with =, +, - or @ from running in a spreadsheet.",
    ),
)

budget = together(
    click.option("--sentences", type=int, help="Sentences in a summary.  [default: 3]"),
    click.option("--words", type=int, help="The most words in a summary."),
    click.option("--chars", type=int, help="The most characters in a summary."),
    click.option("--ratio", type=float, help="The share of a document's sentences, such as 0.2."),
    click.option(
        "--diversity", default=0.0, help="From 0 to 1: avoid sentences like those already chosen."
    ),
)

reading = together(
    click.option("--text-column", metavar="NAME", help="The column with the text."),
    click.option("--id-column", metavar="NAME", help="The column with the id."),
    click.option("--encoding", metavar="NAME", help="Of text files.  [default: detected]"),
    _choice("--on-error", "stop", "skip", help="What to do about a bad document."),
    click.option("--threads", type=int, help="Batches at once.  [default: all cores]"),
    click.option("--batch-size", type=int, help="The most documents in a batch."),
)

keeping = click.option(
    "--keep", multiple=True, metavar="NAMES", help="Columns to carry through, between commas."
)

cluster = click.option(
    "--cluster",
    metavar="local|ADDRESS",
    help="Work on Dask: start workers on this machine, or join tcp://HOST:PORT.",
)

delivery = together(
    output,
    click.option("--pretty", is_flag=True, help="Print for reading, also into a pipe."),
    keeping,
)

scaling = together(
    click.option("--resume", is_flag=True, help="With -o DIR/: write only the missing parts."),
    cluster,
)

analysis = together(
    click.option(
        "--language", metavar="NAME", help="A code or English name, or none.  [default: en]"
    ),
    click.option("--stopwords", metavar="FILE|none", help="In place of the language's own list."),
    click.option("--stem/--no-stem", default=True, help="Reduce words to their stems."),
    _choice("--paragraphs", "auto", "line", "blank", help="What ends a paragraph."),
)

structure = together(
    click.option("--structures", metavar="DIR", help="Discourse files, named <id>.<ending>."),
    click.option("--induce", is_flag=True, help="Build a structure for documents that have none."),
)

reference = together(
    click.option("--idf", metavar="FILE", help="From `sentrank idf`: the reference of tfidf."),
    click.option("--weights", metavar="FILE", help="From `sentrank fit`: the weights of blend."),
)

scoring = together(
    analysis,
    structure,
    _choice("--level", "sentence", "unit", help="Score sentences, or discourse units."),
    reference,
    click.option(
        "--highlight", "highlights", multiple=True, metavar="TEXT", help="A marked passage."
    ),
    click.option("--query", metavar="WORDS", help="Words of interest."),
    click.option("--reader", metavar="NAME", help="Whose summary to make from pooled highlights."),
    reading,
)


def settings_of(flags: Mapping[str, Any]) -> Settings:
    """The settings among a command's flags."""
    names = {field.name for field in fields(Settings)}
    options = {name: value for name, value in flags.items() if name in names}
    options = {name: value for name, value in options.items() if value not in (None, ())}
    if "keep" in options:
        options["keep"] = [name.strip() for text in options["keep"] for name in text.split(",")]
    if "stopwords" in options:
        from sentrank.io.reference_files import read_word_list

        location = options["stopwords"]
        options["stopwords"] = [] if location.lower() == "none" else read_word_list(location)
    return Settings.of(options)
