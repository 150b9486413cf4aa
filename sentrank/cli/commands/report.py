"""`sentrank report`."""

from typing import Any

import click

from sentrank.cli import options
from sentrank.settings import Budget, SummaryOptions


@options.command()
@options.inputs
@options.output_flag(required=True, metavar="FILE", help="The HTML file to write.")
@options.methods_flag(
    help="Between commas. See `sentrank methods`.  [default: several that suit the input]",
)
@options.flag("--limit", default=50, type=click.IntRange(1), help="The most documents or groups.")
@options.declared(SummaryOptions, but=["keep", "details", "scores", "tidy"])
@options.flag("--top", default=10, type=click.IntRange(0, 1000), help="Key phrases to mark.")
def report(**flags: Any) -> None:
    """Write one HTML page that shows scores, summaries, highlights and coherence arcs.

    INPUT is a file, folder, glob or URL, or - for standard input.
    """
    from sentrank.cli.messages import reporting, say
    from sentrank.engine.method import parse_calls
    from sentrank.io.files.atomic import output_file
    from sentrank.report.content import gather_report
    from sentrank.report.page import extent, render

    calls = parse_calls(flags["methods"]) if flags["methods"] else []
    settings, budget = options.settings_of(flags), Budget.of(flags)
    limit = flags["limit"]
    with output_file(flags["output"], "HTML") as file, reporting() as progress:
        content = gather_report(
            options.documents_of(flags), settings, calls, budget, limit, progress, flags["top"]
        )
        file.write(render(content).encode())
    if content.total > limit:
        say(f"the report shows {extent(content)}; --limit shows more")
