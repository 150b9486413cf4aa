"""Flags, made from the declared options, and help that lists them by topic."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import click

from sentrank.options import Option, options_of
from sentrank.settings import DEFAULT_METHOD, Settings, SummaryOptions

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class _Flag(click.Option):
    def __init__(self, *arguments: Any, topic: str = "Options", **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.topic, self.show_default = topic, not self.is_flag


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        topics: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                topics.setdefault(getattr(parameter, "topic", "Options"), []).append(record)
        for topic, records in topics.items():
            with formatter.section(topic):
                formatter.write_dl(records)


command = partial(click.command, cls=_Command)
flag = partial(click.option, cls=_Flag)
inputs = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
methods_flag = partial(flag, "-m", "--methods", "--method", multiple=True, metavar="METHODS")
output_flag = partial(flag, "-o", "--output", topic="Output")


def together(*decorators: Decorator) -> Decorator:
    """Apply flags so that help lists them in this order."""
    return lambda command: reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


def declared(*groups: Any, but: Sequence[str] = ()) -> Decorator:
    """A flag for each option of these TypedDicts."""
    options = (option for group in groups for option in options_of(group).values())
    return together(*(_flag_of(option) for option in options if option.name not in but))


def _flag_of(option: Option) -> Decorator:
    about, types, default = option.about, option.types, option.default
    name = about.flag or "--" + option.name.replace("_", "-")
    traits: dict[str, Any] = {}
    if bool in types:
        name, traits["is_flag"] = name + f"/--no-{name[2:]}" * default, True
    elif option.choices:
        traits["type"] = click.Choice(option.choices)
    elif types >= {str, Sequence}:
        default, traits["multiple"] = [default] if default else None, True
    elif not types & {str, object} and Sequence not in types:
        traits["type"] = int if int in types else float
    traits |= {"help": about.help, "metavar": about.metavar, "topic": about.topic}
    return flag(name, option.name, default=default, **traits)


methods = methods_flag(
    default=[DEFAULT_METHOD],
    help="Between commas, with options after colons: luhn,lexrank:threshold=0.2. "
    "See `sentrank methods`.",
)

file_output = together(
    output_flag(
        metavar="OUT",
        help="A .parquet, .arrow, .jsonl, .csv or .md file, a folder/, or - for standard output.",
    ),
    flag(
        "--escape-formulas/--no-escape-formulas",
        default=True,
        topic="Output",
        help="In CSV, keep text that starts with =, +, - or @ from running in a spreadsheet.",
    ),
)

table_output = together(
    file_output,
    flag("--pretty", is_flag=True, topic="Output", help="Print for reading, also into a pipe."),
)

cluster = flag(
    "--cluster",
    metavar="local|ADDRESS",
    topic="Large runs",
    help="Work on Dask: start workers on this machine, or join tcp://HOST:PORT.",
)


def settings_of(flags: Mapping[str, Any]) -> Settings:
    """The settings among a command's flags."""
    given = {}
    for name, option in Settings.options.items():
        if (value := flags.get(name)) is None or value == ():
            continue
        if option.about.metavar == "NAMES":
            value = [each.strip() for text in value for each in text.split(",")]
        elif option.about.metavar == "FILE|none":
            from sentrank.io.reference_files import read_word_list

            value = [] if value.lower() == "none" else read_word_list(value)
        given[name] = value
    return Settings(**given)


def documents_of(flags: Mapping[str, Any]) -> Any:
    """The `Locations` of a command's input. No file that it reads may be one that it writes."""
    from sentrank.io.corpus import Locations
    from sentrank.io.files.identity import refuse_overwriting
    from sentrank.io.reference_files import source_at

    documents = Locations(flags["inputs"])
    others = filter(None, map(flags.get, ("statistics", "plot")))
    documents.outputs = [flags["output"] or "-", *others]
    declared = options_of(SummaryOptions).items()
    files = (name for name, option in declared if "FILE" in str(option.about.metavar))
    named = filter(None, map(flags.get, files))
    refuse_overwriting(documents.outputs, [source_at(location) for location in named])
    return documents
