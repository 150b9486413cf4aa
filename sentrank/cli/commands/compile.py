"""`sentrank compile`."""

import click

from sentrank.cli import options
from sentrank.errors import InputError, counted, unknown


@options.command()
@options.flag(
    "--cpu",
    default="native",
    metavar="LEVEL",
    help="What to compile for: this machine (native), x86-64-v2, x86-64-v3, x86-64-v4, or generic "
    "for any CPU of this architecture.",
)
def compile(cpu: str) -> None:
    """Compile every kernel now, so that no later run has to.

    Run it while building an image. Give --cpu unless the image runs on the CPU that builds it: a
    run uses the best level in the cache that its own CPU has.
    """
    from sentrank.jit import cache, cpus
    from sentrank.jit.precompile import all_kernels, compile_elsewhere
    from sentrank.threads import available_cores

    levels = ["native", *cpus.portable_levels()]
    if cpu not in levels:
        raise InputError(unknown("level of CPU", cpu, levels))
    if (folder := cache.writable_folder()) is None:
        places = " or ".join(map(str, cache.folders()))
        raise OSError(f"cannot write to {places}; name another folder in NUMBA_CACHE_DIR")
    target = cpus.runnable_targets()[0] if cpu == "native" else cpu
    kernels = all_kernels()
    missing = [each for each in kernels if not cache.read(each.key, [target])]
    compile_elsewhere(
        missing, available_cores(), None if cpu == "native" else cpus.variables_for(cpu)
    )
    for each in missing:
        if not cache.read(each.key, [target]):
            raise OSError(
                f"the kernel {each.function.__name__} could not be compiled into {folder}"
            )
    click.echo(
        f"{counted(len(kernels), 'kernel')} for {cpu} are ready; {len(missing)} went to {folder}"
    )
