import pytest

from sentrank import InputError
from sentrank.kernels import cache
from sentrank.kernels.precompile import all_kernels
from tests.support import command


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
