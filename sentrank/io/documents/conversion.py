"""From the contents of files to documents, on several cores where there are enough of them."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from sentrank.errors import InputError, collecting, warn
from sentrank.io.documents.document import Document
from sentrank.io.documents.processes import ProcessDiedError, ReaderProcesses
from sentrank.io.formats import TEXT, Format
from sentrank.threads import available_cores, ordered_map

_SHARES_A_CORE = 4


class Job(NamedTuple):
    format: Format
    content: str | bytes
    place: str
    encoding: str | None = None


class Converted(NamedTuple):
    document: Document | None
    fault: str | None
    warnings: list[str]


def convert_all(
    jobs: Sequence[Job], threads: int | None, processes: ReaderProcesses
) -> list[Converted]:
    """It also issues their warnings."""
    cores = threads or available_cores()
    slow = [len(job.content) for job in jobs if job.format is not TEXT]
    if cores > 1 and slow and processes.are_worthwhile(len(slow), sum(slow)):
        step = len(jobs) // (_SHARES_A_CORE * cores) + 1
        shares = (jobs[start : start + step] for start in range(0, len(jobs), step))
        done = ordered_map(partial(_in_process, processes, cores), shares, cores)
        results = [result for share in done for result in share]
    else:
        results = _convert_each(jobs)
    for message in (message for result in results for message in result.warnings):
        warn(message)
    return results


def cause_of(error: InputError, place: str) -> str:
    """A message without its place, which the pipeline adds."""
    return str(error).removeprefix(place).lstrip(":, ")


def _in_process(processes: ReaderProcesses, most: int, jobs: Sequence[Job]) -> list[Converted]:
    try:
        return processes.call(_convert_each, jobs, most)
    except ProcessDiedError:
        place = jobs[0].place + f" or one of the next {len(jobs) - 1:,}" * (len(jobs) > 1)
        raise OSError(f"a reader's process died on {place}; --threads 1 uses none") from None


def _convert_each(jobs: Sequence[Job]) -> list[Converted]:
    return [*map(_convert, jobs)]


def _convert(job: Job) -> Converted:
    kind, content, place, encoding = job
    read = kind.load_reader()
    with collecting() as warnings:
        try:
            document = read(content, place) if kind.is_binary else read(content, place, encoding)
            return Converted(document, None, warnings)
        except InputError as error:
            return Converted(None, cause_of(error, place), warnings)
