"""`sentrank rank`."""

from functools import partial
from typing import Any

from sentrank.cli import options
from sentrank.run.options import RankFolderOptions


@options.command()
@options.inputs
@options.methods
@options.table_output
@options.declared(RankFolderOptions)
@options.cluster
def rank(**flags: Any) -> None:
    """Score and rank every sentence.

    INPUT is a file, folder, glob or URL, or - for standard input.
    """
    from sentrank.cli.delivery import deliver
    from sentrank.cli.show_rows import show_sentences
    from sentrank.engine.outputs.sentences import SentenceTable

    table = SentenceTable.of(flags["methods"], flags)
    deliver(
        table,
        options.settings_of(flags),
        partial(show_sentences, [call.label for call in table.calls]),
        flags,
    )
