"""From the content of a document to its text. Libraries hold the GIL, so processes do the work."""

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from importlib import import_module
from typing import NamedTuple

from sentrank.errors import InputError, collecting, import_extra, warn
from sentrank.io.documents.document import Document
from sentrank.threads import available_cores

# The module of each format that needs a library. Its function `library` asks for the extra.
MODULES = {"html": "main_content", "pdf": "pdf", "docx": "word", "mail": "mail", "xlsx": "xlsx"}
MODULES |= dict.fromkeys(["srt", "vtt"], "subtitles")
BINARY = ("pdf", "docx", "mail")  # These are given bytes, and the others text.
LEAST_SHARED_BYTES = 2 << 20  # Less is done sooner than processes start.


class Job(NamedTuple):
    kind: str
    content: str | bytes
    place: str


class Converted(NamedTuple):
    document: Document | None
    fault: str | None
    warnings: list[str]


def require(kind: str) -> None:
    """Raise an InputError that names the extra, unless this format can be read."""
    if kind in ("html", "html-all", "markdown", "docx", "mail"):
        import_module(f"{__package__}.markup").parsers()
    if kind in MODULES:
        folder = "tables" if kind == "xlsx" else "documents"
        import_module(f"sentrank.io.{folder}.{MODULES[kind]}").library()


def texts_of(jobs: Sequence[Job], threads: int | None) -> list[Converted]:
    """It also issues their warnings."""
    cores = threads or available_cores()
    is_large = len(jobs) > 1 and sum(len(job.content) for job in jobs) >= LEAST_SHARED_BYTES
    if cores > 1 and is_large and not multiprocessing.current_process().daemon:
        results = _in_processes(jobs, cores)
    else:
        results = [*map(_convert, jobs)]
    for message in (message for result in results for message in result.warnings):
        warn(message)
    return results


def _in_processes(jobs: Sequence[Job], cores: int) -> list[Converted]:
    """loky neither forks, which threads forbid, nor runs the caller's main module again."""
    pool = import_extra("loky", "markup", "reading documents on several cores")
    try:
        executor = pool.get_reusable_executor(cores, reuse=True)
        return [*executor.map(_convert, jobs, chunksize=len(jobs) // (4 * cores) + 1)]
    except BrokenExecutor:
        place = f"{jobs[0].place} or one of the next {len(jobs) - 1:,}"
        raise OSError(f"a reader's process died on {place}; --threads 1 uses none") from None


def _convert(job: Job) -> Converted:
    with collecting() as warnings:
        try:
            return Converted(_document(job), None, warnings)
        except InputError as error:
            return Converted(None, str(error).removeprefix(job.place).lstrip(":, "), warnings)


def _document(job: Job) -> Document:
    if job.kind == "pdf" and isinstance(job.content, bytes):
        from sentrank.io.documents.pdf import read_pdf

        return read_pdf(job.content, job.place)
    return Document(_text(*job), [])


def _text(kind: str, content: str | bytes, place: str) -> str:
    from sentrank.io.documents import mail, main_content, markup, subtitles, word

    if isinstance(content, bytes):
        return {"docx": word.word_text, "mail": mail.mail_text}[kind](content, place)
    if kind in ("html", "html-all"):
        return (main_content.main_prose if kind == "html" else markup.html_prose)(content, place)
    return {
        "markdown": markup.markdown_prose,
        "srt": subtitles.srt_text,
        "vtt": subtitles.vtt_text,
    }[kind](content)
