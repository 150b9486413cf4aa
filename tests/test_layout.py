"""The directions of imports."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BASE = {"kernels", "schema", "options", "settings", "errors", "buffers", "threads", "__version__"}
BASE |= {"token_counts", "jit"}
MAY_IMPORT = {
    "jit": {"errors", "threads"},
    "kernels": {"jit"},
    "errors": set(),
    "threads": set(),
    "io": BASE,
    "engine": BASE,
    "evaluation": {*BASE, "engine", "io"},
    **dict.fromkeys(BASE - {"jit", "kernels", "errors", "threads", "__version__"}, BASE),
}
FRONT_ENDS = {"api", "cli", "server", "report", "integrations"}


def imported_parts(path):
    """The top-level parts of the package that a file imports, anywhere in it."""
    names = []
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names += [f"{alias.name}." for alias in node.names]
    return {name.split(".")[1] for name in names if name.startswith("sentrank.")}


def files_of(part):
    files = [*ROOT.glob(f"sentrank/{part}.py"), *ROOT.glob(f"sentrank/{part}/**/*.py")]
    assert files
    return files


@pytest.mark.parametrize("part", sorted(MAY_IMPORT))
def test_a_layer_imports_only_those_below_it(part):
    for path in files_of(part):
        assert imported_parts(path) <= {part, *MAY_IMPORT[part]}, path


@pytest.mark.parametrize("part", ["run", "fitting"])
def test_the_pipeline_imports_no_front_end(part):
    for path in files_of(part):
        assert not imported_parts(path) & FRONT_ENDS, path


def test_plain_versions_import_nothing_from_the_package():
    for path in ROOT.glob("tests/plain/*.py"):
        assert not imported_parts(path), path
