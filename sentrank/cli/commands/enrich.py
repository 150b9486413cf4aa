"""`sentrank enrich`."""

from typing import Any

from sentrank.cli import options
from sentrank.run.options import ADDITIONS, NOT_FOR_ENRICH, USUAL_ADDITIONS, EnrichOptions
from sentrank.settings import DEFAULT_METHOD


@options.command()
@options.inputs
@options.flag(
    "--add",
    multiple=True,
    default=[",".join(USUAL_ADDITIONS)],
    metavar="NAMES",
    help=f"Between commas, any of {', '.join(ADDITIONS)}.",
)
@options.methods_flag(default=[DEFAULT_METHOD], help="For the summary and the sentence scores.")
@options.file_output
@options.declared(EnrichOptions, but=NOT_FOR_ENRICH)
@options.cluster
def enrich(**flags: Any) -> None:
    """Add a summary, key phrases, sentence scores or the language to each row, in one scan.

    INPUT is a file, folder, glob or URL, or - for standard input. Its columns come out unchanged.
    """
    from sentrank.cli.delivery import deliver
    from sentrank.run.enriching import enriched_table

    settings = options.settings_of(flags)
    deliver(*enriched_table(flags["add"], flags["methods"], flags, settings), None, flags)
