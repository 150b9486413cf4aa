"""Every use of numba's private parts. Each is a shortcut, and has a public way to fall back on."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from types import SimpleNamespace
from typing import Any

import numba
from llvmlite.binding import Linkage, parse_assembly
from numba.core import cgutils  # The helpers that numba's guide to intrinsics uses.

__all__ = ["ChangedError", "cgutils", "check_dumping", "dump", "jit", "load"]

_loaded: list[Any] = []  # Machine code lives only as long as what it was loaded into.


class ChangedError(Exception):
    """This release of numba lacks something that a shortcut relies on."""


@contextmanager
def _guarded() -> Iterator[None]:
    try:
        yield
    except (ImportError, AttributeError, TypeError) as error:
        raise ChangedError(str(error)) from error


def check_dumping() -> None:
    """Raise `ChangedError` if `dump` or `load` lacks what it needs, before anything is compiled."""
    with _guarded():
        from numba.core.compiler import CompileResult

        CompileResult._reduce, CompileResult._rebuild  # noqa: B018


def dump(dispatcher: Any, signature: tuple[Any, ...]) -> bytes:
    """The machine code of a compiled function, for `load`."""
    with _guarded():
        from numba.core.compiler_lock import global_compiler_lock
        from numba.core.serialize import dumps

        with global_compiler_lock:
            result = dispatcher.overloads[signature]
            (name, kind, (code, _)), *middle, environments = result._reduce()
        # No other code links to a kernel, so its bitcode need only name the entry point.
        stub = f'define void @"{result.fndesc.llvm_cpython_wrapper_name}"() {{ ret void }}'
        library = name, kind, (code, parse_assembly(stub).as_bitcode())
        return bytes(dumps((library, *middle, tuple(map(_without_module, environments)))))


def _without_module(environment: Any) -> Any:
    """Only object mode reads its globals, and unpickling them would import numba's compiler."""
    bare = type(environment)({"__name__": "builtins"})
    bare.env_name, bare.consts[:] = environment.env_name, environment.consts
    return bare


def load(code: bytes) -> Callable[..., Any]:
    """Make machine code callable.

    numba's own cache first imports its whole compiler and scipy.linalg, which would take half of
    a short run.
    """
    with _guarded():
        from numba.core.compiler import CompileResult
        from numba.core.compiler_lock import global_compiler_lock
        from numba.core.registry import cpu_target
        from numba.core.runtime import rtsys

        with global_compiler_lock:
            rtsys.initialize(cpu_target.target_context)
            result = CompileResult._rebuild(cpu_target.target_context, *pickle.loads(code))
        _loaded.append(result)
        entry_point: Callable[..., Any] = result.entry_point
        return entry_point


def jit(function: Callable[..., Any], *, is_part: bool, **settings: Any) -> Any:
    """Like `numba.njit`, but quicker to compile and to run.

    A part is called only by other compiled functions. It counts no references, and is compiled
    once for each type, not for each constant that is passed to it.
    """
    if is_part:
        settings |= {"_nrt": False, "no_cpython_wrapper": True}
    with suppress(ChangedError), _guarded():
        dispatcher = numba.njit(pipeline_class=_compiler(is_part), **settings)(function)
        resolve = dispatcher.get_call_template
        dispatcher.get_call_template = lambda arguments, keywords: resolve(
            tuple(map(numba.types.unliteral, arguments)), keywords
        )
        return dispatcher
    return numba.njit(**settings)(function)


@cache
def _compiler(is_part: bool) -> type:
    from numba.core.codegen import JITCodeLibrary
    from numba.core.compiler import Compiler
    from numba.core.typed_passes import NativeLowering

    class PartLibrary(JITCodeLibrary):
        """Code that is optimised and translated only within each kernel that calls it."""

        codegen = SimpleNamespace(set_env=lambda *_: None)
        _optimize_final_module = get_pointer_to_function = staticmethod(lambda *_: 0)

        def _finalize_final_module(self) -> None:
            self._finalized = True

    class KernelLibrary(JITCodeLibrary):
        """Its steps are private, so that LLVM drops the many arguments that they do not use."""

        def _optimize_final_module(self) -> None:
            for function in self._final_module.functions:
                if function.linkage == Linkage.linkonce_odr and "sentrank" in function.name:
                    function.linkage = Linkage.internal
            super()._optimize_final_module()

    class KernelCompiler(Compiler):
        def define_pipelines(self) -> list[Any]:
            (pipeline,) = super().define_pipelines()
            pipeline.passes = [(swaps.get(step, step), name) for step, name in pipeline.passes]
            if hasattr(JITCodeLibrary, "_finalize_final_module"):
                codegen, name = self.state.targetctx.codegen(), self.state.func_id.func_qualname
                self.state.library = (PartLibrary if is_part else KernelLibrary)(codegen, name)
                self.state.library.enable_object_caching()
            return [pipeline]

    swaps = {NativeLowering: _plain_indexing()}
    return KernelCompiler


@cache
def _plain_indexing() -> type:
    """A lowering in which only a constant index may count from the end of an array.

    numba tests every signed index for that, which costs time in each loop and in the compiler.
    """
    from numba.core.compiler_machinery import register_pass
    from numba.core.lowering import Lower
    from numba.core.typed_passes import NativeLowering

    class PlainIndexing(Lower):
        def lower_getitem(
            self, kind: Any, expression: Any, array: Any, index: Any, *rest: Any
        ) -> Any:
            if (address := self._address(array, index)) is None:
                return super().lower_getitem(kind, expression, array, index, *rest)
            element = self.typeof(array.name).dtype
            value = self.context.unpack_value(self.builder, element, address)
            return self.context.cast(self.builder, value, element, kind)

        def lower_setitem(self, array: Any, index: Any, value: Any, *rest: Any) -> Any:
            if (address := self._address(array, index)) is None:
                return super().lower_setitem(array, index, value, *rest)
            element = self.typeof(array.name).dtype
            return self.context.pack_value(
                self.builder, element, self._cast_var(value, element), address
            )

        def pre_lower(self) -> None:
            super().pre_lower()
            if not self.flags.forceinline and not self.flags.nrt:  # A `step` is a real call.
                self.function.attributes.add("noinline")

        def _address(self, array: Any, index: Any) -> Any:
            kind, number = self.typeof(array.name), self.typeof(index.name)
            is_flat = isinstance(kind, numba.types.Array) and (kind.ndim, kind.layout) == (1, "C")
            is_number = isinstance(number, numba.types.Integer)
            if not (is_flat and is_number) or getattr(number, "literal_value", 0) < 0:
                return None
            model, view = self.context.data_model_manager[kind], self.loadvar(array.name)
            at = self._cast_var(index, numba.types.intp)
            if self.context.enable_boundscheck:
                length = model.get(self.builder, view, "nitems")
                cgutils.do_boundscheck(self.context, self.builder, at, length)
            return self.builder.gep(model.get(self.builder, view, "data"), [at], inbounds=True)

    @register_pass(mutates_CFG=True, analysis_only=False)
    class PlainLowering(NativeLowering):
        _name, lowering_class = "sentrank_lowering", PlainIndexing

    return PlainLowering
