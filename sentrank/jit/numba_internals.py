"""What the compiler takes from numba's private parts. Each has a public way to fall back on."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from typing import Any

import numba
from llvmlite.binding import Linkage, parse_assembly
from numba.core import cgutils  # The helpers that numba's guide to intrinsics uses.

from sentrank.jit.runtime import UNPICKLER, ChangedError, Compiled, guarded, linker

__all__ = ["cgutils", "check_dumping", "dump", "jit"]

# They serve closures and whole-array expressions, and take a twelfth of the time to find none.
_IDLE_PASSES = ("InlineClosureLikes", "MakeFunctionToJitFunction", "NopythonRewrites")

_UNPICKLING = f"""
@{UNPICKLER} = external global i8
declare i8* @PyBytes_FromStringAndSize(i8*, i64)
declare i8* @PyObject_CallFunctionObjArgs(i8*, ...)
declare void @Py_DecRef(i8*)

define i8* @numba_unpickle(i8* %data, i32 %size, i8* %hash) noinline {{
  %length = zext i32 %size to i64
  %bytes = call i8* @PyBytes_FromStringAndSize(i8* %data, i64 %length)
  %value = call i8* (i8*, ...) @PyObject_CallFunctionObjArgs(i8* @{UNPICKLER}, i8* %bytes, i8* null)
  call void @Py_DecRef(i8* %bytes)
  ret i8* %value
}}"""

# No two threads share a count of references, as each call wraps its arguments anew. numba's own
# counts are atomic, which costs the default method a fortieth of its time.
_COUNTING = """
declare void @NRT_MemInfo_call_dtor(i8*)

define void @NRT_incref(i8* %memory) noinline {
  %none = icmp eq i8* %memory, null
  br i1 %none, label %done, label %count
count:
  %at = bitcast i8* %memory to i64*
  %before = load i64, i64* %at
  %after = add i64 %before, 1
  store i64 %after, i64* %at
  br label %done
done:
  ret void
}

define void @NRT_decref(i8* %memory) noinline {
  %none = icmp eq i8* %memory, null
  br i1 %none, label %done, label %count
count:
  %at = bitcast i8* %memory to i64*
  %before = load i64, i64* %at
  %after = sub i64 %before, 1
  store i64 %after, i64* %at
  %last = icmp eq i64 %after, 0
  br i1 %last, label %free, label %done
free:
  call void @NRT_MemInfo_call_dtor(i8* %memory)
  br label %done
done:
  ret void
}"""


def check_dumping() -> None:
    """Raise `ChangedError` if storing or loading lacks a part, before anything is compiled."""
    with guarded():
        from numba.core.compiler import CompileResult

        CompileResult._find_referenced_environments, linker()


def dump(dispatcher: Any, signature: tuple[Any, ...]) -> bytes:
    """The machine code of a compiled function, for `runtime.load`."""
    with guarded():
        from numba.core.compiler_lock import global_compiler_lock

        with global_compiler_lock:
            result = dispatcher.overloads[signature]
            code, module = result.library._get_compiled_object(), result.library._final_module
            environments = result.environment, *result._find_referenced_environments()
            symbols = *module.functions, *module.global_variables
            needs = [s.name for s in symbols if s.is_declaration and not s.name.startswith("llvm.")]
        constants = {each.env_name: list(each.consts) for each in environments}
        return pickle.dumps(
            Compiled(code, result.fndesc.llvm_cpython_wrapper_name, needs, constants)
        )


def jit(function: Callable[..., Any], *, is_part: bool, **settings: Any) -> Any:
    """Like `numba.njit`, but quicker to compile and to run.

    A part is called only by other compiled functions. It counts no references, and is compiled
    once for each type, not for each constant that is passed to it.
    """
    if is_part:
        settings |= {"_nrt": False, "no_cpython_wrapper": True}
    with suppress(ChangedError), guarded():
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
            module, own = self._final_module, parse_assembly(_UNPICKLING + _COUNTING)
            own.triple, own.data_layout = module.triple, module.data_layout
            module.link_in(own)
            for name in ("numba_unpickle", "NRT_incref", "NRT_decref"):
                module.get_function(name).linkage = Linkage.internal
            for function in module.functions:
                if function.linkage == Linkage.linkonce_odr and "sentrank" in function.name:
                    function.linkage = Linkage.internal
            super()._optimize_final_module()

    class KernelCompiler(Compiler):
        def define_pipelines(self) -> list[Any]:
            (pipeline,) = super().define_pipelines()
            pipeline.passes = [
                (swaps.get(step, step), name)
                for step, name in pipeline.passes
                if step.__name__ not in _IDLE_PASSES
            ]
            if hasattr(JITCodeLibrary, "_finalize_final_module"):
                codegen, name = self.state.targetctx.codegen(), self.state.func_id.func_qualname
                self.state.library = (PartLibrary if is_part else KernelLibrary)(codegen, name)
                self.state.library.enable_object_caching()
            return [pipeline]

    linker()  # It defines the unpickler.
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
