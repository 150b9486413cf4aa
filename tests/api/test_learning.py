"""`sentrank.idf` and `sentrank.fit` do what the commands do."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import sentrank
from sentrank import InputError
from tests.corpus import quietly
from tests.support import command, documents, save

EXAMPLES = Path(__file__).parents[2] / "examples" / "documents.jsonl"


def test_idf_counts_and_merges(tmp_path):
    rows, (whole, half, merged) = documents(20), (tmp_path / f"{n}.parquet" for n in "abc")
    command("idf", save(tmp_path / "in.jsonl", rows), "-o", whole, "--no-stem")
    sentrank.idf(rows[:10], str(half), stem=False)
    sentrank.idf([half, save(tmp_path / "rest.jsonl", rows[10:])], merged)
    found, expected = (pq.read_table(path).sort_by("term") for path in (merged, whole))
    assert found.equals(expected, check_metadata=True)


def test_fit_writes_the_commands_file(tmp_path):
    command("fit", EXAMPLES, "-o", tmp_path / "a.json", "--target", "references", "--words", 30)
    record = quietly(sentrank.fit, EXAMPLES, tmp_path / "b.json", target="references", words=30)
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()
    assert record == json.loads((tmp_path / "a.json").read_text())["fit"]


@pytest.mark.parametrize(
    ("function", "name"), [(sentrank.idf, "a.parquet"), (sentrank.fit, "a.json")]
)
def test_the_input_is_never_overwritten(tmp_path, function, name):
    sentrank.write(sentrank.read(EXAMPLES), path := tmp_path / name)
    before = path.read_bytes()
    with pytest.raises(InputError):
        function(path, path)
    assert path.read_bytes() == before
