"""Every example in the docs runs, and every link leads somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_shell(code):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "-e", "-o", "pipefail", "-c", code]
    result = subprocess.run(
        command, env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    assert result.returncode == 0, f"{code}\n{result.stderr}"
    return result.stdout


@each_page
def test_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names, printed = {"__name__": "example"}, None
    for kind, code in BLOCK.findall(page.read_text("utf-8")):
        if kind == "python download" and not os.environ.get("SENTRANK_MODELS"):
            printed = None
        elif kind.startswith("python"):
            exec(compile(code, page.name, "exec"), names)
            printed = capsys.readouterr().out
        elif kind == "sh":
            printed = run_shell(code)
        elif kind == "text output" and printed is not None:
            assert [line.rstrip() for line in printed.splitlines()] == code.splitlines()


@each_page
def test_links(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", page.read_text("utf-8"))):
        path, _, anchor = target.partition("#")
        linked = page.parent / path if path else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
