"""A copy of a PDF file in which the sentences of its summary are highlighted."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from sentrank.engine.method import Call
from sentrank.engine.outputs.summaries import SummaryTable
from sentrank.errors import InputError, warn
from sentrank.io.documents.pdf.lines import Text
from sentrank.io.documents.pdf.marking import highlighted
from sentrank.io.documents.pdf.reading import read_with_sources
from sentrank.io.files.identity import refuse_overwriting
from sentrank.io.reader import MAX_RECORD_BYTES, TOO_LARGE
from sentrank.io.reference_files import source_at
from sentrank.run.job import whole_table
from sentrank.settings import Budget, Settings

_MIB = 1 << 20
_ONE_FILE = "a marked PDF is a copy of one PDF file"
_INSTEAD = "for other input, write a page with -o report.html"


def marked_pdf(
    inputs: Sequence[str], output: str, settings: Settings, call: Call, budget: Budget
) -> bytes:
    if len(inputs) != 1 or inputs[0] == "-" or Path(inputs[0]).is_dir():
        raise InputError(f"{_ONE_FILE}, given by its name; {_INSTEAD}")
    if settings.group_by is not None:
        raise InputError(f"{_ONE_FILE}, so it has no groups; {_INSTEAD}")
    source = source_at(inputs[0])
    refuse_overwriting([output], [source])
    with source.open() as stream:
        content = b"".join(
            islice(iter(partial(stream.read, _MIB), b""), MAX_RECORD_BYTES // _MIB + 1)
        )
    try:
        if len(content) > MAX_RECORD_BYTES:
            raise InputError(TOO_LARGE)
        if b"%PDF-" not in content[:1024]:
            raise InputError(f"it is no PDF file, and {_ONE_FILE}; {_INSTEAD}")
        document, sources = read_with_sources(content, source.name)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    table = SummaryTable(call, budget, details=True)
    summary = whole_table([{"id": source.name, **document.row()}], settings, table)
    chosen = [each for row in summary["selected"].to_pylist() for each in row]
    if not chosen:
        warn(f"{source.name}: its summary is empty, so nothing is marked")
    text = Text(document.text, sources)
    return highlighted(content, (text[each["start"] : each["end"]] for each in chosen))
