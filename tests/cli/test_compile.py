import subprocess
import sys

import pytest

from sentrank import InputError
from sentrank.jit import cache
from sentrank.jit.precompile import all_kernels
from tests.support import command

COMPILED_ALONE = """import atexit, sys
from sentrank.cli import main
from sentrank.jit.compiler import kernels
atexit.register(lambda: print([k.__name__ for k in kernels if k._entry_point and not k.usual]))
main(sys.argv[1:])"""


def test_a_first_summary_needs_only_the_kernels_that_are_compiled_together(tmp_path):
    (path := tmp_path / "one.txt").write_text("Cats nap. Dogs bark at cats.\n\nOwls hunt. Go on.")
    printed = subprocess.check_output([sys.executable, "-c", COMPILED_ALONE, "summarize", path])
    assert b"Dogs bark" in printed and printed.splitlines()[-1] == b"[]"


@pytest.mark.slow
def test_compile_leaves_nothing_for_a_later_run(capsys):
    command("compile")
    command("compile")
    last = capsys.readouterr().out.splitlines()[-1]
    assert last.startswith(f"{len(all_kernels())} kernels for native are ready; 0 went to")


def test_compile_names_the_levels_and_a_cache_that_it_cannot_write(monkeypatch):
    with pytest.raises(InputError, match="did you mean 'generic'"):
        command("compile", "--cpu", "generik")
    monkeypatch.setattr(cache, "writable_folder", lambda: None)
    with pytest.raises(OSError, match="NUMBA_CACHE_DIR"):
        command("compile")
