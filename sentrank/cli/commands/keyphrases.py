"""`sentrank keyphrases`."""

from functools import partial
from typing import Any

from sentrank.cli import options
from sentrank.run.options import PhraseFolderOptions
from sentrank.settings import DEFAULT_METHOD


@options.command()
@options.inputs
@options.methods_flag(default=[DEFAULT_METHOD], help="One of blend, textrank and tfidf.")
@options.table_output
@options.declared(PhraseFolderOptions)
@options.cluster
def keyphrases(**flags: Any) -> None:
    """Find the key phrases of each document or group.

    INPUT is a file, folder, glob or URL, or - for standard input.
    """
    from sentrank.cli.delivery import deliver
    from sentrank.cli.show_rows import show_phrases
    from sentrank.engine.outputs.phrases import PhraseTable

    table, show = PhraseTable.of(flags["methods"], flags), partial(show_phrases, flags["group_by"])
    deliver(table, options.settings_of(flags), show, flags)
