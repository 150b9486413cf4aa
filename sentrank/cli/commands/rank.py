"""`sentrank rank`."""

from typing import Any

import click

from sentrank.cli import options


@click.command()
@options.inputs
@options.methods
@options.delivery
@options.scaling
@options.scoring
def rank(**flags: Any) -> None:
    """Score and rank every sentence.

    INPUT is a file, folder, glob or URL, or - for standard input.
    """
    from sentrank.cli.delivery import deliver
    from sentrank.engine.method import parse_calls
    from sentrank.engine.outputs import SentenceTable

    deliver(SentenceTable(parse_calls(flags["methods"])), flags)
