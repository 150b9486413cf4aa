"""`sentrank idf`."""

from typing import Any

import click
from click.core import ParameterSource

from sentrank.cli import options
from sentrank.run.options import CountOptions


@options.command()
@options.inputs
@options.output_flag(required=True, metavar="FILE", help="The Parquet file to write.")
@options.declared(CountOptions)
@options.cluster
def idf(**flags: Any) -> None:
    """Count the documents that hold each term, as a reference corpus for --idf.

    INPUT is a file, folder, glob or URL, or - for standard input. Files that this command wrote
    are merged, with each other and with the counts of the other inputs.
    """
    from sentrank.cli.messages import reporting
    from sentrank.run.counting import save_frequencies

    origin = click.get_current_context().get_parameter_source
    given = {name: flags[name] for name in flags if origin(name) is not ParameterSource.DEFAULT}
    documents, settings = options.documents_of(flags), options.settings_of(flags)
    with reporting() as progress:
        running = {"address": flags["cluster"], "progress": progress}
        save_frequencies(documents, flags["output"], settings, given, **running)
