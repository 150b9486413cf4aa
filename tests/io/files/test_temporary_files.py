"""A full temporary folder is named as the cause."""

import errno
import io
import os
import sys
import tempfile

import pyarrow as pa
import pytest

import sentrank
from sentrank import InputError
from sentrank.io.corpus import Locations
from sentrank.io.groups import gathering
from tests.io.loading import load, saved


class FullDisk(io.BytesIO):
    def __init__(self, *_):
        super().__init__()

    def write(self, data):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def assert_names_the_folder(caught):
    assert "TMPDIR" in caught.value.filename and caught.value.errno == errno.ENOSPC
    assert not isinstance(caught.value, InputError)


def test_while_grouping(tmp_path, monkeypatch):
    path = saved(tmp_path / "a.csv", "key,text\na,One.\n")
    monkeypatch.setattr(gathering, "MOST_HELD_BYTES", 0)
    monkeypatch.setattr(pa, "OSFile", FullDisk)
    with pytest.raises(OSError) as caught:
        sentrank.summarize(path, "lead", group_by="key")
    assert_names_the_folder(caught)


def test_while_copying_a_pipe(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"text": "One."}')))
    monkeypatch.setattr(tempfile, "SpooledTemporaryFile", FullDisk)
    with pytest.raises(OSError) as caught:
        load(Locations(["-"]))
    assert_names_the_folder(caught)
