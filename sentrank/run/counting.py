"""Counting corpora and merging frequency files, for `idf`."""

from collections.abc import Mapping, Sequence
from typing import Any

from sentrank.engine.context import Context
from sentrank.errors import InputError, warn
from sentrank.io.corpus import Locations, locations_of
from sentrank.io.files.atomic import replacing
from sentrank.io.files.bookkeeping import is_underscored
from sentrank.io.files.listing import is_pipe, list_sources
from sentrank.io.files.sources import Source, display_name, split_ending
from sentrank.io.formats import BY_ENDING, LAYOUTS
from sentrank.io.passed_over import is_note
from sentrank.io.reference_files import frequency_settings
from sentrank.run.counts import Census
from sentrank.run.job import open_run
from sentrank.run.options import CountOptions, Shard
from sentrank.run.reference import census_in, write_census
from sentrank.settings import Settings, value_of


def save_frequencies(
    documents: Any, target: str, settings: Settings, given: Mapping[str, Any], **running: Any
) -> None:
    """`given` has the options that the caller chose, and `running` is for `open_run`."""
    _, ending, compression = split_ending(display_name(target))
    is_other_table = LAYOUTS.get(ending, "parquet") != "parquet"
    if target == "-" or target.endswith("/") or compression or is_other_table:
        raise InputError(f"{display_name(target)}: frequencies are saved as one .parquet file")
    saved: list[Source] = []
    if (locations := locations_of(documents)) is not None:
        corpora, saved = _sorted_out(locations)
        documents = Locations(corpora) if corpora else None
        if documents is not None:
            documents.outputs = [target]
    shard = Shard.parse(value_of(CountOptions, "shard", given))
    if saved and shard:
        raise InputError("every shard would count the frequency files in; merge them in one run")
    if saved:  # What is left open is taken from the first file to merge.
        made, names = frequency_settings(saved[0]) or {}, {"language", "stem", "stopwords"}
        settings = settings.replace(**{name: made.get(name) for name in names.difference(given)})
    settings = settings.replace(boilerplate=value_of(CountOptions, "boilerplate", given))
    context = Context.of(settings)
    with replacing(target) as file:
        total = Census.of(part for source in saved for part in census_in(source, context).parts())
        if documents is not None or not saved:
            with open_run(documents, settings, shard=shard, **running) as run:
                counted = run.count(["frequencies", *run.must_count], report=True)
                run.corpus.check_unchanged(run.reads_once)
            counted.add(total.parts())
            total = counted
        if "recurring" in total and total["recurring"].documents < total["frequencies"].documents:
            del total["recurring"]
            warn("some of the files have no counts of sentences, so this one has none either")
        write_census(total, context, file)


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
    return source.ending in BY_ENDING and not is_note(source) and not is_underscored(source)
