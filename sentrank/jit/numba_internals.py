"""What the compiler takes from numba's private parts. Each has a public way to fall back on."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import numba
import numpy
from llvmlite import ir
from llvmlite.binding import Linkage, Target, parse_assembly
from numba.core import cgutils  # The helpers that numba's guide to intrinsics uses.
from numba.extending import NativeValue

from sentrank.jit import linked_code
from sentrank.jit.runtime import IS_COMPACT, ChangedError, Compiled, guarded, linker

__all__ = ["cgutils", "check_dumping", "dump", "jit"]

# They serve closures and whole-array expressions, and take a twelfth of the time to find none.
_IDLE_PASSES = ("InlineClosureLikes", "MakeFunctionToJitFunction", "NopythonRewrites")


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
            result.library._ensure_finalized()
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
    if not is_part:  # Its entry point would check no array.
        raise ChangedError("numba's compiler cannot be extended")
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
            module, own = self._final_module, parse_assembly(linked_code.CODE)
            own.triple, own.data_layout = module.triple, module.data_layout
            module.link_in(own)
            for name in linked_code.NAMES:
                module.get_function(name).linkage = Linkage.internal
            for function in module.functions:
                if function.linkage == Linkage.linkonce_odr and "sentrank" in function.name:
                    function.linkage = Linkage.internal
            super()._optimize_final_module()

    class CompactLibrary(KernelLibrary):
        """It finds constants and steps by their distance. numba's code would load each address
        first, which costs a fortieth of the time. Only `runtime.load` can link this."""

        codegen, get_pointer_to_function = PartLibrary.codegen, staticmethod(lambda *_: 0)

        def _finalize_final_module(self) -> None:
            options: dict[str, Any] = {"opt": numba.config.OPT}
            with guarded():
                self._codegen._customize_tm_options(options)
            options |= {"reloc": "pic", "codemodel": "small"}
            machine = Target.from_triple(self._final_module.triple).create_target_machine(**options)
            self._compiled_object = machine.emit_object(self._final_module)
            self._compiled = self._finalized = True

    class KernelCompiler(Compiler):
        def define_pipelines(self) -> list[Any]:
            (pipeline,) = super().define_pipelines()
            pipeline.passes = [
                (swaps.get(step, step), name)
                for step, name in pipeline.passes
                if step.__name__ not in _IDLE_PASSES
            ]
            codegen, name = self.state.targetctx.codegen(), self.state.func_id.func_qualname
            self.state.library = library(codegen, name)
            self.state.library.enable_object_caching()
            return [pipeline]

    JITCodeLibrary._finalize_final_module, NativeLowering.lowering_class  # noqa: B018
    linker()  # It defines the unpickler.
    library = PartLibrary if is_part else CompactLibrary if IS_COMPACT else KernelLibrary
    swaps = {NativeLowering: _plain_indexing()}
    return KernelCompiler


@cache
def _plain_indexing() -> type:
    """A lowering in which only a constant index may count from the end of an array.

    numba tests every signed index for that, which costs time in each loop and in the compiler.
    """
    from numba.core.boxing import box_array, unbox_array
    from numba.core.compiler_machinery import register_pass
    from numba.core.lowering import Lower
    from numba.core.pythonapi import _boxers, _unboxers
    from numba.core.typed_passes import NativeLowering

    boxers, unboxers, wrap = _boxers.functions, _unboxers.functions, Lower.create_cpython_wrapper

    class PlainIndexing(Lower):
        def create_cpython_wrapper(self, *arguments: Any, **options: Any) -> None:
            """numba compiles under one lock, so no other function is wrapped meanwhile."""
            boxers[numba.types.Array] = partial(_owned_array, box_array)
            unboxers[numba.types.Array] = _checked_array
            try:
                wrap(self, *arguments, **options)
            finally:
                boxers[numba.types.Array], unboxers[numba.types.Array] = box_array, unbox_array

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


def _checked_array(kind: Any, value: Any, unboxing: Any) -> Any:
    """numba's own code trusts an argument's dimensions, strides and kind of number."""
    builder, byte, dtype = unboxing.builder, ir.IntType(8), numpy.dtype(str(kind.dtype))
    view = cgutils.alloca_once(builder, unboxing.context.get_value_type(kind))
    operands = [builder.bitcast(each, byte.as_pointer()) for each in (value, view)]
    # C has two names for some integers, and numpy a letter for each.
    letters = [letter for letter in "?bBhHiIlLqQfd" if numpy.dtype(letter) == dtype]
    operands += [byte(ord(letters[0])), byte(ord(letters[-1])), ir.IntType(64)(dtype.itemsize)]
    signature = ir.FunctionType(byte, [each.type for each in operands])
    take = cgutils.get_or_insert_function(builder.module, signature, linked_code.TAKE_ARRAY)
    is_refused = cgutils.is_null(builder, builder.call(take, operands))
    with cgutils.if_unlikely(builder, is_refused):
        cause = f"a kernel takes flat, contiguous arrays, and one is to be of {dtype}"
        unboxing.pyapi.err_set_string("PyExc_TypeError", cause)
    return NativeValue(builder.load(view), is_error=is_refused)


def _owned_array(box: Callable[..., Any], kind: Any, value: Any, boxing: Any) -> Any:
    """A result that lies in a borrowed argument is copied, as nothing would keep that alive."""
    builder, model = boxing.builder, boxing.context.data_model_manager[kind]
    is_borrowed = cgutils.is_null(builder, model.get(builder, value, "meminfo"))
    result = cgutils.alloca_once_value(builder, view := box(kind, value, boxing))
    with cgutils.if_unlikely(
        builder, builder.and_(is_borrowed, cgutils.is_not_null(builder, view))
    ):
        builder.store(boxing.pyapi.call_method(view, "copy"), result)
        boxing.pyapi.decref(view)
    return builder.load(result)
