"""Build into dist/ a wheel that holds the kernels for this platform's portable CPU levels.

Compiled code suits one version of Python and of numba, so the wheel asks for those of this run.
"""

import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.metadata import version
from pathlib import Path

from sentrank.jit import cache
from sentrank.jit.cpus import portable_levels
from sentrank.jit.precompile import all_kernels

ROOT = Path(__file__).resolve().parents[1]


def run(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True)


def copy_source(folder: Path) -> None:
    leftovers = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "sentrank", folder / "sentrank", ignore=leftovers)
    for name in ("README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    project = (ROOT / "pyproject.toml").read_text("utf-8")
    project = re.sub(r'"numba>=[^"]*"', f'"numba=={version("numba")}"', project)
    (folder / "pyproject.toml").write_text(project, "utf-8")


def add_kernels(folder: Path) -> None:
    folder.mkdir()
    for level in portable_levels():
        run("sentrank", "compile", "--cpu", level)
        for kernel in all_kernels():
            code = cache.read(kernel.key, [level])
            assert code is not None, kernel.key
            (folder / cache.file_name(kernel.key, level)).write_bytes(cache.with_checksum(code))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        copy_source(source := Path(scratch, "source"))
        add_kernels(source / cache.SHIPPED.relative_to(ROOT))
        run("build", "--wheel", "--outdir", scratch, source)
        python = f"cp{sysconfig.get_config_var('py_version_nodot')}"
        platform = re.sub(r"[-.]", "_", sysconfig.get_platform())
        tags = f"--python-tag={python}", f"--abi-tag={python}", f"--platform-tag={platform}"
        run("wheel", "tags", "--remove", *tags, *Path(scratch).glob("*.whl"))
        (ROOT / "dist").mkdir(exist_ok=True)
        shutil.copy(*Path(scratch).glob("*.whl"), ROOT / "dist")


if __name__ == "__main__":
    main()
