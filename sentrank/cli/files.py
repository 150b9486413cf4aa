"""The output of a command that writes one file, and no table."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from sentrank.errors import InputError
from sentrank.io.files.atomic import replacing
from sentrank.io.files.sources import display_name

_TABLE_ENDINGS = (".parquet", ".arrow", ".jsonl", ".csv")


def output_file(target: str, content: str) -> AbstractContextManager[Any]:
    """Standard output for "-", or a file that appears whole."""
    if target == "-":
        return nullcontext(sys.stdout.buffer)
    if (name := display_name(target)).lower().endswith(_TABLE_ENDINGS):
        raise InputError(f"{name}: this command writes {content}, but that name is a table's")
    return replacing(target)
