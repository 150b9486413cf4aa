"""Counting corpora and merging frequency files, for `idf`."""

from collections.abc import Collection, Sequence
from typing import Any

from sentrank.engine.context import Context
from sentrank.engine.text.frequencies import Frequencies
from sentrank.errors import InputError
from sentrank.io.corpus import Locations, locations_of
from sentrank.io.detection import FORMATS
from sentrank.io.files.atomic import replacing
from sentrank.io.files.bookkeeping import is_underscored
from sentrank.io.files.listing import is_pipe, list_sources
from sentrank.io.files.sources import Source, display_name, split_ending
from sentrank.io.passed_over import is_note
from sentrank.io.reference_files import frequency_settings, read_frequencies, write_frequencies
from sentrank.run.job import open_run
from sentrank.settings import Settings

_OTHER_FORMATS = (".arrow", ".arrows", ".feather", ".csv", ".tsv", ".json", ".jsonl", ".ndjson")


def save_frequencies(
    documents: Any, target: str, settings: Settings, given: Collection[str], **running: Any
) -> None:
    """`given` names the settings that the caller chose, and `running` is for `open_run`."""
    _, ending, compression = split_ending(display_name(target))
    if target == "-" or target.endswith("/") or compression or ending in _OTHER_FORMATS:
        raise InputError(f"{display_name(target)}: frequencies are saved as one .parquet file")
    saved: list[Source] = []
    if (locations := locations_of(documents)) is not None:
        corpora, saved = _sorted_out(locations)
        documents = Locations(corpora) if corpora else None
        if documents is not None:
            documents.outputs = [target]
    if saved:  # What is left open is taken from the first file to merge.
        made, names = frequency_settings(saved[0]) or {}, {"language", "stem", "stopwords"}
        settings = settings.replace(**{name: made.get(name) for name in names.difference(given)})
    term_settings = Context.of(settings).term_settings
    with replacing(target) as file:
        total = Frequencies(
            each for source in saved for each in read_frequencies(source, term_settings)
        )
        if documents is not None or not saved:
            with open_run(documents, settings, **running) as run:
                counted = run.count(report=True)
                run.corpus.check_unchanged(run.reads_once)
            counted.add(*total.counts)
            total = counted
        write_frequencies(total.counts, term_settings, file)


def _sorted_out(locations: Sequence[str]) -> tuple[list[str], list[Source]]:
    """The locations that hold documents, and the frequency files of the others."""
    corpora, saved = [], []
    for location in locations:
        sources = [] if is_pipe(location) else list_sources(location)
        files = [source for source in sources if source.within is None or _may_hold_rows(source)]
        if files and all(frequency_settings(source) is not None for source in files):
            saved += files
        else:
            corpora.append(location)
    return corpora, saved


def _may_hold_rows(source: Source) -> bool:
    return source.ending in FORMATS and not is_note(source) and not is_underscored(source)
