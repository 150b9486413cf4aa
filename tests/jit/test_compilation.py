"""The cache of compiled kernels, on a copy of the decorators with tiny kernels beside them."""

import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sentrank
from sentrank.jit import cpus, runtime
from sentrank.kernels.scoring.ranking import rank_scores
from sentrank.kernels.text.interning import renumber

PACKAGE = Path(sentrank.__file__).parent
KERNEL = """
from sentrank.jit.compiler import kernel
{}

@kernel()
def add(number: int) -> int:
    return number + {}()
"""
PART = """
from sentrank.jit.compiler import inline
from sentrank.kernels.inner.constants import OFFSET

@inline
def offset():
    return OFFSET
"""
TAIL = """
import numpy as np
from sentrank.jit.compiler import Ints, kernel

@kernel()
def tail(numbers: Ints) -> Ints:
    return numbers[1:]

def add(_):
    found = tail(numbers := np.arange(4))
    is_kept_alive = found.flags.owndata or found.base is not None
    del numbers
    return is_kept_alive and found.tolist() == [1, 2, 3]
"""
# numba's own cache would import scipy.linalg, so that tells whether the fast way was taken.
PROGRAM = """
import importlib, sys
from numba.core import event
exec(sys.argv[2])

with event.install_recorder("numba:compile") as record:
    result = importlib.import_module(sys.argv[1]).add(1)
load = "slow" if "scipy.linalg" in sys.modules else "cached"
print(result, "compiled" if record.buffer else load)
"""


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "image/sentrank/kernels"
    (folder / "inner").mkdir(parents=True)
    for name in ("__init__", "errors", "threads"):
        shutil.copy(PACKAGE / f"{name}.py", folder.parent)
    shutil.copy(PACKAGE / "kernels/__init__.py", folder)
    shutil.copytree(PACKAGE / "jit", folder.parent / "jit", ignore=lambda *_: ["__pycache__"])
    (folder / "whole.py").write_text(KERNEL.format("from .inner.part import offset", "offset"))
    (folder / "inner/part.py").write_text(PART)
    (folder / "inner/constants.py").write_text("OFFSET = 1")
    return tmp_path / "image"


def start(root, module="sentrank.kernels.whole", prelude="", **variables):
    environment = {**os.environ, "XDG_CACHE_HOME": str(root / "home"), **variables}
    environment.pop("NUMBA_CACHE_DIR", None)
    command = [sys.executable, "-B", "-c", PROGRAM, module, prelude]
    return subprocess.Popen(command, cwd=root, env=environment, stdout=subprocess.PIPE, text=True)


def output(process):
    return process.communicate()[0].strip()


@pytest.mark.slow
def test_cold_starts_at_once_and_damaged_files(root):
    assert [output(each)[0] for each in [start(root) for _ in range(3)]] == ["2"] * 3
    assert output(start(root)) == "2 cached"
    (cached,) = root.rglob("*.kernel")
    code = cached.read_bytes()
    for content in (b"", code[:1000] + bytes(4096) + code[5096:]):
        cached.write_bytes(content)
        assert output(start(root)) == "2 compiled"
    assert output(start(root)) == "2 cached"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "statement", "callee"),
    [
        ("sentrank.kernels.inner.whole", "from . import part", "part.offset"),
        ("sentrank.outside", "import sentrank.kernels.inner.part as part", "part.offset"),
        ("theirs", "from sentrank.kernels.inner.part import (\n    offset,\n)", "offset"),
    ],
)
def test_a_change_in_any_file_that_a_kernel_imports_is_seen(root, module, statement, callee):
    (root / f"{module.replace('.', '/')}.py").write_text(KERNEL.format(statement, callee))
    assert output(start(root, module)) == "2 compiled"
    (root / "sentrank/kernels/inner/constants.py").write_text("OFFSET = 5")
    assert output(start(root, module)) == "6 compiled"


@pytest.mark.slow
def test_without_numbas_private_parts_its_own_cache_is_used(root):
    gone = "import numba.core.runtime._nrt_python as n; del n.memsys_use_cpython_allocator"
    assert [output(start(root, prelude=gone)) for _ in range(2)] == ["2 compiled", "2 slow"]


def test_two_files_have_all_use_of_numbas_private_parts():
    private = re.compile(r"numba\.(core|cpython|misc|np|_(?!_))|_nrt")
    users = [path.name for path in PACKAGE.rglob("*.py") if private.search(path.read_text("utf-8"))]
    assert sorted(users) == ["numba_internals.py", "runtime.py"]


@pytest.mark.slow
def test_a_portable_cache_survives_a_copy_into_a_read_only_image(root, tmp_path):
    assert output(start(root, **cpus.variables_for("generic"))) == "2 compiled"
    copy = shutil.copytree(root, tmp_path / "elsewhere", copy_function=shutil.copyfile)
    for path in copy.rglob("*"):
        os.utime(path, (1, 1))
    # Permissions do not bind root, so every attempt to write fails by a hook.
    read_only = """def hook(event, given):
    if event == "os.mkdir" or (event == "open" and given[2] & 3): raise PermissionError
sys.addaudithook(hook)"""
    assert output(start(copy, prelude=read_only)) == "2 cached"


@pytest.mark.slow
def test_code_for_a_level_that_the_cpu_lacks_is_never_loaded(root):
    output(start(root, **cpus.variables_for("generic")))
    (cached,) = root.rglob("*.kernel")
    cached.rename(cached.with_name(cached.name.replace("generic", "x86-64-v4")))
    old_cpu = "from sentrank.jit import cpus; cpus._features = dict"
    assert output(start(root, prelude=old_cpu)) == "2 compiled"


def test_usual_kernels_are_compiled_together_by_helpers(root):
    source = (root / "sentrank/kernels/whole.py").read_text().replace("kernel()", "kernel(usual=1)")
    (root / "sentrank/kernels/whole.py").write_text(source)
    (root / "sentrank/kernels/other.py").write_text(source.replace("def add", "def again"))
    two_cores = "from sentrank import threads; threads.available_cores = lambda: 2"
    assert output(start(root, prelude=two_cores)) == "2 cached"
    assert sorted(path.name[:3] for path in root.rglob("*.kernel")) == ["add", "aga"]


def test_kernels_that_numba_must_not_compile_are_refused_in_one_line():
    command = [sys.executable, "-m", "sentrank", "summarize", "-"]
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(command, input="Go.", env=environment, capture_output=True, text=True)
    assert done.returncode == 2 and re.fullmatch(r".*unset NUMBA_DISABLE_JIT\n", done.stderr)


@pytest.mark.slow
def test_a_read_only_install(root):
    # Permissions do not bind root, so plain files stand where the folders would go.
    (root / "sentrank/jit/__pycache__").touch()
    assert [output(start(root)) for _ in range(2)] == ["2 compiled", "2 cached"]
    shutil.rmtree(root / "home")
    (root / "home").touch()
    assert output(start(root)) == "2 compiled"


@pytest.mark.parametrize(
    "numbers",
    [
        *(np.zeros(4, kind) for kind in ("i4", "f4", "u8", "u1", ">u4")),
        *(np.zeros(shape, np.uint32) for shape in ((), (2, 2), (1,) * 64)),
        np.zeros(4, np.uint32)[::2],
        [0],
        None,
    ],
)
def test_an_array_of_the_wrong_layout_never_reaches_a_kernel(numbers):
    with pytest.raises(TypeError, match="takes flat, contiguous arrays"):
        renumber(numbers, np.zeros(1, np.uint32))


@pytest.mark.parametrize("letter", ["q", np.dtype(np.int64).char])
def test_a_kernel_takes_any_name_of_its_numbers_and_any_class_of_array(letter):
    class Own(np.ndarray):
        pass

    assert rank_scores(np.array([0, 2], letter).view(Own), np.arange(2.0), 0.0).tolist() == [2, 1]


def test_a_result_that_lies_in_an_argument_outlives_it(root):
    (root / "sentrank/kernels/tails.py").write_text(TAIL)
    assert output(start(root, "sentrank.kernels.tails")).split()[0] == "True"


@pytest.mark.slow
def test_cached_kernels_run_without_numba_and_leave_it_whole():
    sentrank.summarize(text := "Rain fell. Rain and wind fell. Boats sank.")
    program = """import sys, sentrank
before = sentrank.summarize(sys.argv[1])
assert not [name for name in sys.modules if name.partition(".")[0] == "numba"]
import numba, numpy
assert numba.njit(lambda size: numpy.ones(size))(3).sum() == 3 and numba._helperlib
assert sentrank.summarize(sys.argv[1]) == before"""
    subprocess.run([sys.executable, "-c", program, text], check=True)


@pytest.mark.slow
def test_a_cache_folder_that_a_program_gives_numba_is_used(root, tmp_path):
    chosen = f"import numba; numba.config.CACHE_DIR = {str(tmp_path / 'chosen')!r}"
    assert output(start(root, prelude=chosen)) == "2 compiled"
    assert len(list(tmp_path.glob("chosen/sentrank/*.kernel"))) == 1


def test_code_that_needs_an_unknown_symbol_is_not_linked():
    stored = pickle.dumps(runtime.Compiled(b"", "entry", ["numba_gone"], {}))
    with pytest.raises(runtime.ChangedError, match="numba_gone"):
        runtime.load(stored, print)
