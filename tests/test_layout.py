"""The directions of imports."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BASE = {"kernels", "schema", "options", "settings", "errors", "buffers", "threads", "__version__"}
BASE |= {"token_counts", "rerankers", "jit"}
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


def imported_modules(path):
    """What a file imports, anywhere in it. Some of the names are those of no module."""
    names = []
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return {name for name in names if name.startswith("sentrank.")}


def imported_parts(path):
    return {name.split(".")[1] for name in imported_modules(path)}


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


def test_no_modules_import_one_another_in_a_circle():
    """An import within a function counts too, but for the one that loads callers' functions."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in ROOT.glob("sentrank/engine/**/*.py")
    }
    graph = {name: imported_modules(path) & paths.keys() - {name} for name, path in paths.items()}
    graph["sentrank.engine.method"].discard("sentrank.engine.own_methods")
    assert "sentrank.engine.batch" in [*TopologicalSorter(graph).static_order()]


def test_a_batch_imports_no_method_and_no_model():
    imported = imported_modules(ROOT / "sentrank/engine/batch.py")
    assert not [name for name in imported if re.match(r"sentrank\.engine\.(method|model)", name)]
