"""What a run notes of each output and of its first pass, so that a later attempt keeps them."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from sentrank.io.files.atomic import replacing
from sentrank.io.files.folder import Folder
from sentrank.io.reference_files import source_at
from sentrank.run.counts import Census
from sentrank.run.parts_folder import FREQUENCIES, PartsFolder
from sentrank.run.pipeline import Run
from sentrank.run.reference import census_in, write_census
from sentrank.run.tally import Tally


def input_folders(run: Run) -> re.Pattern[str]:
    """Matches the folders that messages about this run's input may name."""
    names = [each.name.removesuffix(each.within or "") for each in run.corpus.sources]
    if run.settings.structures is not None:
        names += [run.settings.structures.rstrip("/"), str(Path(run.settings.structures))]
    folders = {name[: max(name.rfind("/"), name.rfind(os.sep)) + 1] for name in names} - {"/"}
    spelt = sorted(map(re.escape, filter(None, folders)), key=len, reverse=True)
    return re.compile("|".join([*spelt, "(?!)"]))


def write_receipt(
    out: PartsFolder, stem: str, tally: Tally, folders: re.Pattern[str], **more: int
) -> None:
    """A folder of results is passed on, so it must not tell where the input lay."""
    plain = replace(
        tally,
        messages=[folders.sub("", each) for each in tally.messages],
        notices=[folders.sub("", each) for each in tally.notices],
    )
    out.notes.write(f"{stem}.json", json.dumps(vars(plain) | more))


def read_receipt(out: PartsFolder, stem: str, **expected: Any) -> Tally | None:
    """None if it is lost or damaged, or tells of another output than the one that is there."""
    try:
        noted = dict(json.loads(out.notes.read(f"{stem}.json")))
        if any(noted.get(name) != value for name, value in expected.items()):
            return None
        noted.pop("stored_bytes", None)
        return Tally(**noted)
    except (FileNotFoundError, ValueError, TypeError):
        return None


def remembered(notes: Folder, run: Run, count: Callable[[], Census]) -> Census:
    """The counts of a run's first pass, which its notes keep for a later attempt."""
    location = notes.locate(FREQUENCIES)
    if FREQUENCIES in notes.names():
        saved = census_in(source_at(location), run.context)
        return Census((name, saved[name]) for name in run.must_count)
    census = count()
    with replacing(location) as file:
        write_census(census, run.context, file)
    return census
