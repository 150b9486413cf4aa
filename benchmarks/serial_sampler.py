"""Run the command, and print its processor time: in order, with the GIL besides, and in all.

A timer interrupts whichever thread is using a core. A profiler that looks in from outside would
also count the threads that only wait for one.
"""

import ctypes
import signal
import sys
import time
from contextlib import suppress

import llvmlite.binding as llvm

HOLDS_GIL, IN_ORDER = 1, 2

# Python's own handlers run later and on the main thread, so this one is machine code.
HANDLER = """
@counts = global [4 x i64] zeroinitializer
@key = global i64 0
declare i32 @PyGILState_Check()
declare i64 @pthread_getspecific(i64)

define void @sample(i32 %signal) {
  %key = load i64, i64* @key
  %order = call i64 @pthread_getspecific(i64 %key)
  %holds = call i32 @PyGILState_Check()
  %gil = zext i32 %holds to i64
  %kind = or i64 %gil, %order
  %count = getelementptr [4 x i64], [4 x i64]* @counts, i64 0, i64 %kind
  atomicrmw add i64* %count, i64 1 monotonic
  ret void
}"""

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()
machine = llvm.Target.from_default_triple().create_target_machine(jit=True)
engine = llvm.create_mcjit_compiler(llvm.parse_assembly(HANDLER), machine)
engine.finalize_object()
counts = (ctypes.c_int64 * 4).from_address(engine.get_global_value_address("counts"))
key = ctypes.c_ulong.from_address(engine.get_global_value_address("key"))
libc = ctypes.PyDLL(None)


def mark(order):
    """Say whether this thread is now doing what no other could do beside it."""
    libc.pthread_setspecific(key, ctypes.c_void_p(order))


def in_order(function):
    def marked(*arguments):
        mark(IN_ORDER)
        try:
            return function(*arguments)
        finally:
            mark(0)

    return marked


def main():
    libc.pthread_key_create(ctypes.byref(key), None)
    mark(IN_ORDER)
    libc.signal(signal.SIGPROF, ctypes.c_void_p(engine.get_function_address("sample")))
    before = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)

    from sentrank import cli

    cli._spare_start_up()
    from sentrank.run.lanes import _Schedule

    _Schedule._read = in_order(_Schedule._read)  # Though several lanes can be read at once.
    with suppress(SystemExit):
        cli.main(sys.argv[1:])
    signal.setitimer(signal.ITIMER_PROF, 0)
    total = time.process_time()
    each = (total - before) / sum(counts)
    print(before + each * sum(counts[IN_ORDER:]), each * counts[HOLDS_GIL], total)


if __name__ == "__main__":
    main()
