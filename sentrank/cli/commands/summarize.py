"""`sentrank summarize`."""

from functools import partial
from typing import Any

from sentrank.cli import options
from sentrank.run.options import SummaryFolderOptions


@options.command()
@options.inputs
@options.methods
@options.table_output
@options.declared(SummaryFolderOptions)
@options.cluster
def summarize(**flags: Any) -> None:
    """Make an extractive summary of each document or group, by one method.

    INPUT is a file, folder, glob or URL, or - for standard input.
    """
    from sentrank.cli.delivery import deliver, is_shown
    from sentrank.cli.show_rows import show_summaries
    from sentrank.io.files.sources import split_ending
    from sentrank.io.formats import LAYOUTS
    from sentrank.run.summaries import summary_table

    is_markdown = LAYOUTS.get(split_ending(flags["output"] or "")[1]) == "markdown"
    flags["tidy"] |= is_markdown or is_shown(flags)
    flags["layout"] |= is_markdown
    table, settings = summary_table(flags["methods"], flags, options.settings_of(flags))
    deliver(table, settings, partial(show_summaries, table.details), flags)
