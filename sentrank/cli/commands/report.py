"""`sentrank report`."""

from typing import Any

import click

from sentrank.cli import options
from sentrank.settings import DEFAULT_METHOD, Budget, SummaryOptions


@options.command()
@options.inputs
@options.output_flag(required=True, metavar="FILE", help="The .html or .pdf file to write.")
@options.methods_flag(
    help="Between commas. See `sentrank methods`.  [default: several that suit the input]",
)
@options.flag("--limit", default=50, type=click.IntRange(1), help="The most documents or groups.")
@options.declared(SummaryOptions, but=["keep", "details", "scores", "tidy", "layout", "per"])
@options.flag("--top", default=10, type=click.IntRange(0, 1000), help="Key phrases to mark.")
def report(**flags: Any) -> None:
    """Write one HTML page that shows scores, summaries, highlights and coherence arcs.

    INPUT is a file, folder, glob or URL, or - for standard input. With one PDF file as INPUT and
    an output that ends in .pdf, write a copy in which the summary is highlighted.
    """
    if flags["output"].lower().endswith(".pdf"):
        _write_marked_pdf(flags)
    else:
        _write_page(flags)


def _write_marked_pdf(flags: dict[str, Any]) -> None:
    from sentrank.cli.messages import reporting
    from sentrank.engine.method import parse_one_call
    from sentrank.io.files.atomic import output_file
    from sentrank.report.marked_pdf import marked_pdf

    call, output = parse_one_call(flags["methods"] or DEFAULT_METHOD), flags["output"]
    inputs, settings = options.documents_of(flags), options.settings_of(flags)
    with output_file(output, "PDF") as file, reporting(show_progress=False):
        file.write(marked_pdf(inputs, output, settings, call, Budget.of(flags)))


def _write_page(flags: dict[str, Any]) -> None:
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
