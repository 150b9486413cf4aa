"""Reading many bytes a step. LLVM maps these to whatever vector instructions the CPU has."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from sentrank.kernels.compiler import inline
from sentrank.kernels.numba_internals import cgutils

BLOCK = 64
ONE = np.uint64(1)

_BYTE = ir.IntType(8)
_WORD = ir.IntType(64)


def _bit_count(instruction: str, *flags: Any) -> Any:
    def typed(_: Any, mask: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(arguments[0], *flags)

        return types.int64(types.uint64), generate

    return intrinsic(typed)


count_bits = _bit_count("ctpop")  # How many bits of a mask are set.
lowest_bit = _bit_count("cttz", ir.IntType(1)(0))  # The index of the lowest one, or 64.
leading_zeros = _bit_count("ctlz", ir.IntType(1)(0))  # How many lie above the highest one.


@inline
def low_bits(count: int) -> np.uint64:
    """A mask of the lowest `count` bits; all of them from 64 on."""
    return (ONE << np.uint64(count)) - ONE if count < 64 else ~np.uint64(0)


@intrinsic
def bytes_within(_: Any, data: Any, position: Any, ranges: Any) -> Any:
    """A mask of which of the 64 bytes from `position` lie in one of the (low, high) `ranges`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block = _load(context, builder, signature, arguments, ir.VectorType(_BYTE, BLOCK), BLOCK)
        found = ir.VectorType(ir.IntType(1), BLOCK)(None)
        for bounds in cgutils.unpack_tuple(builder, arguments[2]):
            low, high = (_splat(builder, bound) for bound in cgutils.unpack_tuple(builder, bounds))
            inside = builder.icmp_unsigned("<=", builder.sub(block, low), builder.sub(high, low))
            found = builder.or_(found, inside)
        return builder.bitcast(found, _WORD)

    return types.uint64(data, types.int64, ranges), generate


@intrinsic
def load_eight(_: Any, data: Any, position: Any) -> Any:
    """The eight bytes from `position` as a little-endian number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load(context, builder, signature, arguments, _WORD, 8)

    return types.uint64(data, types.int64), generate


@intrinsic
def copy_bytes(_: Any, target: Any, target_at: Any, source: Any, source_at: Any, size: Any) -> Any:
    """`target[target_at:][:size] = source[source_at:][:size]`, for arrays that do not overlap."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cgutils.raw_memcpy(builder, *_runs(context, builder, signature, arguments), arguments[4], 1)
        return context.get_dummy_value()

    return types.none(target, types.int64, source, types.int64, types.int64), generate


@intrinsic
def same_bytes(_: Any, left: Any, left_at: Any, right: Any, right_at: Any, size: Any) -> Any:
    """`left[left_at:][:size] == right[right_at:][:size]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = [*_runs(context, builder, signature, arguments), arguments[4]]
        kind = ir.FunctionType(ir.IntType(32), [operand.type for operand in operands])
        memcmp = cgutils.get_or_insert_function(builder.module, kind, "memcmp")
        return cgutils.is_null(builder, builder.call(memcmp, operands))

    return types.boolean(left, types.int64, right, types.int64, types.int64), generate


def _runs(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The two addresses that the arguments (array, start, array, start, size) stand for."""
    addresses = []
    for array, start in ((0, 1), (2, 3)):
        view = context.make_array(signature.args[array])(context, builder, arguments[array])
        _check_bounds(context, builder, view, builder.add(arguments[start], arguments[4]))
        addresses.append(builder.gep(view.data, [arguments[start]]))
    return addresses


def _load(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any, size: int) -> Any:
    """Load `size` bytes from any position that is not negative. Those past the end read as 0."""
    view = context.make_array(signature.args[0])(context, builder, arguments[0])
    address = builder.gep(view.data, [arguments[1]])
    remaining = builder.sub(view.nitems, arguments[1])
    with builder.goto_entry_block():
        padded = builder.alloca(kind)
    whole = builder.block
    with cgutils.if_unlikely(builder, builder.icmp_signed("<", remaining, _WORD(size))):
        builder.store(kind(None), padded)
        left = builder.select(builder.icmp_signed(">", remaining, _WORD(0)), remaining, _WORD(0))
        copy = builder.bitcast(padded, address.type)
        cgutils.raw_memcpy(builder, copy, address, left, 1)
        tail = builder.block
    source = builder.phi(address.type)
    source.add_incoming(address, whole)
    source.add_incoming(copy, tail)
    return builder.load(builder.bitcast(source, kind.as_pointer()), align=1)


def _splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(
        ir.VectorType(_BYTE, BLOCK)(None), builder.trunc(value, _BYTE), _WORD(0)
    )
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), BLOCK)(None))


def _check_bounds(context: Any, builder: Any, view: Any, end: Any) -> None:
    if context.enable_boundscheck:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">", end, view.nitems)):
            context.call_conv.return_user_exc(builder, IndexError, ("bytes are out of bounds",))
