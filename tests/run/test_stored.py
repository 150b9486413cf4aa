"""The files of large runs that a release wrote keep opening."""

import shutil
from pathlib import Path

import pytest

import sentrank
from sentrank import InputError

STORED = Path(__file__).parents[1] / "compatibility/stored"


def test_frequencies_of_version_2_know_their_boilerplate():
    text = "Subscribe to the Gazette. Bread rose overnight in the cold kitchen."
    table = sentrank.summarize(text, idf=STORED / "frequencies-2.parquet", boilerplate=True)
    assert table["summary"].to_pylist() == ["Bread rose overnight in the cold kitchen."]


def test_parts_of_shards_of_version_2():
    assert sentrank.read(STORED / "parts-2")["id"].to_pylist() == ["d0", "d1"]


@pytest.mark.parametrize("name", ["parts-1", "parts-2"])
def test_a_stored_run_is_replaced_only_on_request(name, tmp_path):
    out = shutil.copytree(STORED / name, tmp_path / "out")
    with pytest.raises(InputError, match="holds another run"):
        sentrank.summarize(["Rain fell."], parts=out)
    assert sentrank.read(out).equals(sentrank.read(STORED / name))
    sentrank.summarize(["Rain fell."], parts=out, overwrite=True)
    assert sentrank.read(out)["summary"].to_pylist() == ["Rain fell."]
