"""Every example in the docs runs, every link leads somewhere, and every name exists."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

import click
import pytest

import sentrank
from sentrank.cli import sentrank as program
from sentrank.server.app import create_app
from sentrank.server.limits import Limits
from sentrank.server.service import Service
from sentrank.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
# The changelog names what is gone, and the page for contributors names other programs' flags.
USER_PAGES = [page for page in PAGES if page.name not in ("CHANGELOG.md", "CONTRIBUTING.md")]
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


def test_the_reference_is_up_to_date():
    script = runpy.run_path(str(ROOT / "scripts" / "write_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run scripts/write_reference.py"


@cache
def flags_by_command():
    context = click.Context(program)
    commands = {name: program.get_command(context, name) for name in program.list_commands(context)}
    return {
        name: {"--help", *(flag for each in own.params for flag in each.opts + each.secondary_opts)}
        for name, own in commands.items()
    }


@cache
def routes():
    app = create_app(Service(Settings(), Limits(1, 1, 1)), 1, None)
    return {app.openapi_url, *app.openapi()["paths"]}


def defines(module, name):
    """The source is read, because an adapter imports a library that may not be installed."""
    path = ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.exists() and re.search(rf"^(class|def) {name}\b", path.read_text("utf-8"), re.M)


def unknown_names(text):
    """The functions, imports, commands, flags, routes and extras that a page names in vain."""
    prose, flags = BLOCK.sub("", text), flags_by_command()
    blocks = [code for kind, code in BLOCK.findall(text) if kind != "text output"]
    lines = "".join(blocks).replace("\\\n", "").splitlines() + re.findall(r"`([^`]+)`", prose)
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = extras["optional-dependencies"].keys()
    for line in lines:
        if found := re.match(r"from (sentrank\S*) import (.*)", line):
            names = found[2].split(", ")
            is_public = found[1] == "sentrank" and {*names} <= {*dir(sentrank)}
            yield from (name for name in names if not (is_public or defines(found[1], name)))
        else:
            yield from {*re.findall(r"(?<![\w/])sentrank\.(\w+)", line)} - {*dir(sentrank)}
        used = {*re.findall(r"(?<![\w-])--[a-z][\w-]*", line)}
        if found := re.search(r"(?<!import )(?<!from )(?<![\w/])sentrank ([a-z]+)", line):
            yield from used - flags[found[1]] if found[1] in flags else [found[1]]
        elif line.startswith("--"):
            yield from used.difference(*flags.values(), ["--version"])
        yield from {*re.findall(r"/v\d/\w+|(?:^|(?<=GET ))/[a-z.]+$", line)} - routes()
        for names in re.findall(r"(?:\.|sentrank|\.whl)\[([a-z,-]+)\]", line):
            yield from {*names.split(",")} - extras
    named = re.findall(r"`([\w-]+)`\s+extra\b", prose)
    item = r"`[\w-]+`(?:\s+\([^)]*\))?(?:,\s+|\s+and\s+)?"
    for names in re.findall(rf"\bextras?\s+(?:are\s+)?((?:{item})+)", prose):
        named += re.findall(r"`([\w-]+)`", names)
    yield from {*named} - extras


@pytest.mark.parametrize("page", USER_PAGES, ids=lambda page: page.name)
def test_names_exist(page):
    assert not [*unknown_names(page.read_text("utf-8"))]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Call `sentrank.summarise(text)`.", "summarise"),
        ("Run `sentrank summarise`.", "summarise"),
        ("```text\nsentrank rank a.txt \\\n  --words 5\n```", "--words"),
        ("Give `--min-relevancy 0.5`.", "--min-relevancy"),
        ("```text\nfrom sentrank.integrations.langchain import Compressor\n```", "Compressor"),
        ("`POST /v2/rank`", "/v2/rank"),
        ("`GET /health`", "/health"),
        ("It needs the `detect` extra.", "detect"),
        ("The extras are `plot` (charts) and `detect`.", "detect"),
        ('`pip install ".[plot,detect]"`', "detect"),
    ],
)
def test_a_wrong_name_is_found(text, name):
    assert [*unknown_names(text)] == [name]
