"""Write docs/reference.md from the declared options, the methods and the commands."""

import inspect
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import click

import sentrank
from sentrank.api.signatures import shared_options
from sentrank.cli import sentrank as program
from sentrank.engine.method import Method, find_method, method_names
from sentrank.engine.phrases.methods import METHODS as PHRASE_METHODS
from sentrank.options import Option

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
TOPICS = ("Input", "Language", "Scoring", "Length", "Evaluation", "Output", "Large runs")
FUNCTIONS = {
    name: each for name in sentrank.__all__ if inspect.isfunction(each := getattr(sentrank, name))
}
TEMPLATE = """\
# Reference

`scripts/write_reference.py` writes this page from the code. For more, see `help(sentrank.rank)` or
`sentrank rank --help`. [Columns, results and errors](tables.md) describes the tables.

## Functions

{functions}

## Options

Each option is a keyword, and a flag of the command with the function's name: `min_relevance` is
`--min-relevance`. The command `rank` takes those of `rank_batches`. An option that is on by default
has a flag such as `--no-stem`, and the flags for lists of words take a file or `none`. "All" means
every function that has `**options`.

{options}

## Commands

{commands}

These flags have no keyword among the options above.

{flags}

## Methods

Options follow colons, as in `luhn:gap=4:min_count=3`. [Methods](methods.md) has the formulas.

{methods}

### For key phrases

{phrase_methods}
"""


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(map(escaped, cells))} |" for cells in lines)


def escaped(cell: str) -> str:
    """Outside code, Markdown would take some characters of a help text for markup."""
    parts = re.split(r"(`[^`]*`)", " ".join(cell.split()))
    parts[::2] = [re.sub(r"([<*])", r"\\\1", part) for part in parts[::2]]
    return "".join(parts).replace("|", r"\|")


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def first_paragraph(text: str | None) -> str:
    return inspect.cleandoc(text or "").split("\n\n")[0]


@cache
def options_by_function() -> dict[str, list[Option]]:
    return {
        name: [
            option
            for option in shared_options(function).values()
            if option.name in inspect.signature(function).parameters
        ]
        for name, function in FUNCTIONS.items()
        if "options" in function.__annotations__
    }


def call_of(name: str) -> str:
    shared = {option.name for option in options_by_function().get(name, ())}
    own = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(FUNCTIONS[name]).parameters.values()
        if parameter.name not in shared
    ]
    rest = [inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD)] if shared else []
    return f"`{name}{inspect.Signature(own + rest)}`"


def functions() -> str:
    rows = ([call_of(name), first_paragraph(each.__doc__)] for name, each in FUNCTIONS.items())
    return table(["Function", "Purpose"], rows)


def help_of(option: Option) -> str:
    about = option.about
    is_bounded = about.maximum < math.inf and "0 to 1" not in about.help
    accepts = f" It takes {option.accepts}." if option.choices or is_bounded else ""
    return about.help + accepts + (f" Its flag is `{about.flag}`." if about.flag else "")


def takers(names: Sequence[str]) -> str:
    others = [name for name in options_by_function() if name not in names]
    if len(others) >= len(names):
        return listed(names)
    return f"All but {listed(others)}" if others else "All"


def options() -> str:
    """A name has several rows only where it means different things."""
    users: dict[tuple[str, str], list[str]] = defaultdict(list)
    declared: dict[tuple[str, str], Option] = {}
    for function, own in options_by_function().items():
        for option in own:
            declared[key := (option.name, option.about.help)] = option
            users[key].append(function)
    rows: dict[str, list[list[str]]] = {topic: [] for topic in TOPICS}
    for key, option in sorted(declared.items()):
        default = "" if option.default is None else f"`{option.default!r}`"
        row = [f"`{option.name}`", default, help_of(option), takers(users[key])]
        rows[option.about.topic].append(row)
    heads = ["Option", "Default", "Meaning", "Functions"]
    return "\n\n".join(f"### {topic}\n\n{table(heads, own)}" for topic, own in rows.items())


def all_commands() -> dict[str, Any]:
    context = click.Context(program)
    return {name: program.get_command(context, name) for name in program.list_commands(context)}


def commands() -> str:
    """A command with no function of its name lists the options that it shares with them."""
    rows = []
    for name, command in all_commands().items():
        text = first_paragraph(command.help)
        shared = [each.name for each in command.params if is_declared(each)]
        if name not in FUNCTIONS and shared:
            lacking = [
                each.name for each in options_by_function()["summarize"] if each.name not in shared
            ]
            is_most = len(lacking) < len(shared)
            names = f"those of `summarize` but {listed(lacking)}" if is_most else listed(shared)
            text += f" Of the options above, it takes {names}."
        rows.append([f"`sentrank {name}`", text])
    return table(["Command", "Purpose"], rows)


def is_declared(flag: click.Parameter) -> bool:
    key = flag.name, getattr(flag, "help", None)
    everyone = (each for own in options_by_function().values() for each in own)
    return any((option.name, option.about.help) == key for option in everyone)


def flags() -> str:
    users: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for name, command in all_commands().items():
        for flag in command.params:
            if isinstance(flag, click.Option) and not is_declared(flag):
                names = listed([*flag.opts, *flag.secondary_opts])
                users[names, default_of(flag), flag.help or ""].append(name)
    rows = sorted(([*key, listed(own)] for key, own in users.items()), key=lambda row: row[-1])
    return table(["Flag", "Default", "Meaning", "Commands"], rows)


def default_of(flag: click.Option) -> str:
    """Some versions of click mark a missing default with an object of their own."""
    if flag.is_flag:
        return "on" if flag.default is True else ""
    values = flag.default if isinstance(flag.default, list | tuple) else [flag.default]
    return listed(str(value) for value in values if isinstance(value, str | int))


def methods(found: Mapping[str, Method]) -> str:
    def described(option: Option) -> str:
        accepts = "" if bool in option.types else f" It takes {option.accepts}."
        return f"`{option.name}={str(option.default).lower()}`: {option.about.help}{accepts}"

    rows = (
        [f"`{name}`", method.description, " ".join(map(described, method.options.values()))]
        for name, method in found.items()
    )
    return table(["Method", "Score", "Options, with their defaults"], rows)


def page() -> str:
    return TEMPLATE.format(
        functions=functions(),
        options=options(),
        commands=commands(),
        flags=flags(),
        methods=methods({name: find_method(name) for name in method_names()}),
        phrase_methods=methods(PHRASE_METHODS),
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
