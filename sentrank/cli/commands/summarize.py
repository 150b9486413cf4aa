"""`sentrank summarize`."""

from typing import Any

import click

from sentrank.cli import options


@click.command()
@options.inputs
@options.methods
@options.budget
@options.delivery
@options.scaling
@options.scoring
def summarize(**flags: Any) -> None:
    """Make an extractive summary of each document, by one method.

    INPUT is a file, folder, glob or URL, or - for standard input.
    """
    from sentrank.cli.delivery import deliver
    from sentrank.engine.method import parse_one_call
    from sentrank.engine.outputs import SummaryTable
    from sentrank.engine.selection import Budget

    deliver(SummaryTable([parse_one_call(flags["methods"])], Budget.of(flags)), flags)
