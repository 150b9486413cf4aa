"""`sentrank idf`."""

from typing import Any

from sentrank.cli import options
from sentrank.settings import InputOptions


@options.command()
@options.inputs
@options.output_flag(required=True, metavar="FILE", help="The Parquet file to write.")
@options.declared(InputOptions)
@options.cluster
def idf(**flags: Any) -> None:
    """Count the documents that hold each term, as a reference corpus for --idf.

    INPUT is a file, folder, glob or URL, or - for standard input. Files that this command wrote
    are merged, with each other and with the counts of the other inputs.
    """
    from sentrank.cli.idf_files import save_frequencies

    save_frequencies(flags)
