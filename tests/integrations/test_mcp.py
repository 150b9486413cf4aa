"""`sentrank mcp`, with the official client."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

import pytest

from sentrank import InputError
from sentrank.integrations.roots import Roots

mcp = pytest.importorskip("mcp")

EXAMPLES = Path(__file__).parents[2] / "examples"
TEXT = "A winter storm shut the port on Monday. The storm was fierce. The port opens at six."
SECRET = "The vault opens with the word swordfish."


def results_of(calls, *flags):
    async def talk():
        arguments = ["-m", "sentrank", "mcp", *map(str, flags)]
        server = mcp.StdioServerParameters(
            command=sys.executable, args=arguments, env={**os.environ}
        )
        async with mcp.Client(server) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == ["summarize", "answer_passages", "keyphrases"]
            return [await client.call_tool(*call) for call in calls]

    return [r.content[0].text if r.is_error else r.structured_content for r in asyncio.run(talk())]


def test_the_tools_take_text():
    passages = ["Dough rises overnight.", {"title": "Port", "text": TEXT}]
    summary, answer, phrases, unmatched, two_budgets, file = results_of(
        [
            ("summarize", {"text": TEXT, "sentences": 1}),
            ("answer_passages", {"query": "When does it open?", "passages": passages, "words": 5}),
            ("keyphrases", {"text": "Winter storms hit. We fear a winter storm.", "top": 1}),
            ("summarize", {"text": TEXT, "query": "volcano"}),
            ("summarize", {"text": TEXT, "words": 5, "chars": 5}),
            ("summarize", {"path": __file__}),
        ]
    )
    assert summary == {"summaries": [{"id": 0, "summary": TEXT[:39]}]}
    assert answer == {"passages": [{"index": 1, "text": "The port opens at six."}]}
    assert phrases == {"keyphrases": [{"id": 0, "phrase": "Winter storms", "count": 2}]}
    assert "had no term of the query" in unmatched["warnings"][0]
    assert "give one budget" in two_budgets
    assert "start it with --root" in file


@pytest.fixture
def root(tmp_path):
    for folder in ("root/inner", "root-beside"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "root-beside/secret.txt").write_text(SECRET)
    (root := tmp_path / "root").joinpath("inner/port.txt").write_text(TEXT)
    (root / "file.txt").symlink_to(tmp_path / "root-beside/secret.txt")
    (root / "folder").symlink_to(tmp_path / "root-beside")
    (root / "inner/near.txt").symlink_to("port.txt")
    return root


def test_the_tools_take_files_under_the_root(root):
    shutil.copy(EXAMPLES / "marshes.pdf", root)
    paths = ["marshes.pdf", str(root / "inner/port.txt")]
    sections, answer, outside = results_of(
        [
            ("summarize", {"path": "marshes.pdf", "per_section": True, "sentences": 1}),
            ("answer_passages", {"query": "When does the port open?", "paths": paths, "words": 5}),
            ("keyphrases", {"path": "file.txt"}),
        ],
        "--root",
        root,
    )
    assert len({row["section"] for row in sections["summaries"]}) > 2
    assert [(p["path"], p["text"]) for p in answer["passages"]] == [(paths[1], TEXT[-22:])]
    assert "outside the folders" in outside


@pytest.mark.parametrize(
    "name",
    [
        "../root-beside/secret.txt",
        "../root-beside/missing.txt",
        "{}-beside/secret.txt",
        "file.txt",
        "folder/secret.txt",
        "folder/../root-beside/secret.txt",
        "inner/../../root-beside/secret.txt",
    ],
)
def test_no_path_leads_out(root, name):
    with pytest.raises(InputError, match="is outside the folders"):
        Roots([str(root)]).read(name.format(root))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        (".", "is a folder"),
        ("*.txt", "No such file"),
        ("-", "No such file"),
        ("~/file.txt", "No such file"),
        ("file://{}/file.txt", "No such file"),
        ("a\0b", "null"),
        ("pipe.txt", "is no plain file"),
        ("inner/broken.json", "^inner/broken.json"),
    ],
)
def test_a_name_is_only_that_of_a_file(root, name, cause):
    os.mkfifo(root / "pipe.txt")
    (root / "inner/broken.json").write_text("[{")
    with pytest.raises(InputError, match=cause):
        Roots([str(root)]).read(name.format(root))


def test_links_within_the_root_and_to_it_are_followed(root):
    (link := root.with_name("link")).symlink_to(root)
    assert Roots([str(link)]).read("inner/near.txt")["text"].to_pylist() == [TEXT]
