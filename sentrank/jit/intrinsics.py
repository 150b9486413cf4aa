"""The code behind `simd`, which LLVM maps to whatever vector instructions the CPU has."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from sentrank.jit.numba_internals import cgutils
from sentrank.jit.simd import BLOCK, KEY_LANES

_PART = 16  # The 32-bit lanes of one wide store.
_BYTE = ir.IntType(8)
_WORD = ir.IntType(64)
_KEY = ir.VectorType(ir.IntType(32), KEY_LANES)


def _bit_count(instruction: str, *flags: Any) -> Any:
    def typed(_: Any, mask: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(arguments[0], *flags)

        return types.int64(types.uint64), generate

    return intrinsic(typed)


count_bits = _bit_count("ctpop")  # How many bits of a mask are set.
lowest_bit = _bit_count("cttz", ir.IntType(1)(0))  # The index of the lowest one, or 64.
leading_zeros = _bit_count("ctlz", ir.IntType(1)(0))  # How many lie above the highest one.


@intrinsic
def all_bits_if(_: Any, condition: Any) -> Any:
    """-1 or 0, for choosing without a branch. The optimiser cannot turn this one back into one."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask = builder.sext(arguments[0], _WORD)
        return builder.asm(ir.FunctionType(_WORD, [_WORD]), "", "=r,0", [mask], side_effect=False)

    return types.int64(types.boolean), generate


@intrinsic
def bytes_within(_: Any, data: Any, position: Any, ranges: Any) -> Any:
    """A mask of which of the 64 bytes from `position` lie in one of the (low, high) `ranges`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _masks(context, builder, signature, arguments, [arguments[2]])[0]

    return types.uint64(data, types.int64, ranges), generate


@intrinsic
def masks_of(_: Any, data: Any, position: Any, classes: Any) -> Any:
    """What `bytes_within` gives for each of several tuples of ranges, from one load."""
    result = types.UniTuple(types.uint64, len(classes))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        each = cgutils.unpack_tuple(builder, arguments[2])
        return context.make_tuple(
            builder, result, _masks(context, builder, signature, arguments, each)
        )

    return result(data, types.int64, classes), generate


def _masks(context: Any, builder: Any, signature: Any, arguments: Any, classes: Any) -> list[Any]:
    kind = ir.VectorType(_BYTE, BLOCK)
    block = _load(context, builder, signature.args[0], arguments[0], arguments[1], kind, BLOCK)
    masks = []
    for ranges in classes:
        found = ir.VectorType(ir.IntType(1), BLOCK)(None)
        for bounds in cgutils.unpack_tuple(builder, ranges):
            low, high = (_splat(builder, bound) for bound in cgutils.unpack_tuple(builder, bounds))
            inside = builder.icmp_unsigned("<=", builder.sub(block, low), builder.sub(high, low))
            found = builder.or_(found, inside)
        masks.append(builder.bitcast(found, _WORD))
    return masks


def _comparison(lanes: int) -> Any:
    def typed(_: Any, items: Any, position: Any, limit: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            array, at, limit = arguments
            kind, is_float = ir.VectorType(limit.type, lanes), items.dtype == types.float64
            block = _load(context, builder, signature.args[0], array, at, kind, lanes)
            compare = builder.fcmp_ordered if is_float else builder.icmp_unsigned
            above = compare(">", block, _splat(builder, limit, limit.type, lanes))
            return builder.zext(builder.bitcast(above, ir.IntType(lanes)), _WORD)

        return types.uint64(items, types.int64, items.dtype), generate

    return intrinsic(typed)


# A mask of which of the 64 floats or unsigned numbers from a position are above a limit.
items_above = _comparison(BLOCK)
half_above = _comparison(BLOCK // 2)  # The same for 32.


@intrinsic
def load_eight(_: Any, data: Any, position: Any) -> Any:
    """The eight bytes from `position` as a little-endian number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load(context, builder, signature.args[0], arguments[0], arguments[1], _WORD, 8)

    return types.uint64(data, types.int64), generate


@intrinsic
def load_inside(_: Any, data: Any, position: Any) -> Any:
    """`load_eight`, where all eight bytes are known to lie in the array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(signature.args[0])(context, builder, arguments[0])
        _check_bounds(context, builder, view, builder.add(arguments[1], _WORD(8)))
        address = builder.gep(view.data, [arguments[1]])
        return builder.load(builder.bitcast(address, _WORD.as_pointer()), align=1)

    return types.uint64(data, types.int64), generate


@intrinsic
def compress_places(_: Any, places: Any, at: Any, mask: Any, first: Any, usual: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(signature.args[0])(context, builder, arguments[0])
        _check_bounds(context, builder, view, builder.add(arguments[1], _WORD(BLOCK)))
        narrow, wide, bits = (ir.VectorType(ir.IntType(size), BLOCK) for size in (8, 32, 1))
        kind = ir.FunctionType(narrow, [narrow, narrow, bits])
        compress = cgutils.get_or_insert_function(
            builder.module, kind, "llvm.x86.avx512.mask.compress.v64i8"
        )
        packed = builder.call(
            compress,
            [narrow(list(range(BLOCK))), narrow(None), builder.bitcast(arguments[2], bits)],
        )
        found = builder.add(builder.zext(packed, wide), _splat(builder, arguments[3], wide.element))
        count, part = builder.ctpop(arguments[2]), ir.VectorType(wide.element, _PART)
        for lane in range(0, BLOCK, _PART):
            is_usual, is_needed = (
                builder.icmp_signed(">", size, _WORD(lane)) for size in (arguments[4], count)
            )
            with cgutils.if_unlikely(builder, builder.or_(is_usual, is_needed)):
                lanes = builder.shuffle_vector(found, found, part(list(range(lane, lane + _PART))))
                address = builder.gep(view.data, [builder.add(arguments[1], _WORD(lane))])
                builder.store(lanes, builder.bitcast(address, part.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(places, types.int64, types.uint64, types.int64, types.int64), generate


@intrinsic
def look_up_places(_: Any, places: Any, at: Any, mask: Any, first: Any, table: Any) -> Any:
    """Write the places of a mask's bits without a branch, from a `table` of eight for each byte."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view, rows = (
            context.make_array(signature.args[n])(context, builder, arguments[n]) for n in (0, 4)
        )
        _check_bounds(context, builder, view, builder.add(arguments[1], _WORD(BLOCK)))
        narrow, wide = (ir.VectorType(ir.IntType(size), 8) for size in (8, 32))
        address = builder.gep(view.data, [arguments[1]])
        first = _splat(builder, arguments[3], wide.element, 8)
        for bit in range(0, BLOCK, 8):
            byte = builder.and_(builder.lshr(arguments[2], _WORD(bit)), _WORD(255))
            row = builder.gep(builder.bitcast(rows.data, narrow.as_pointer()), [byte])
            found = builder.add(builder.zext(builder.load(row, align=1), wide), first)
            builder.store(found, builder.bitcast(address, wide.as_pointer()), align=4)
            address, first = (
                builder.gep(address, [builder.ctpop(byte)]),
                builder.add(first, wide(8)),
            )
        return context.get_dummy_value()

    return types.none(places, types.int64, types.uint64, types.int64, table), generate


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


@intrinsic
def write_key(
    _: Any, keys: Any, at: Any, data: Any, start: Any, masks: Any, mask_at: Any, marks: Any
) -> Any:
    """Make the key at `at` of the bytes from `data[start]` that a mask keeps, and of `marks`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def address(number: int, at: Any) -> Any:
            return _key_address(context, builder, signature.args[number], arguments[number], at)

        data, start = arguments[2:4]
        loaded = _load(context, builder, signature.args[2], data, start, _KEY, 4 * KEY_LANES)
        kept = builder.and_(loaded, builder.load(address(4, arguments[5]), align=4))
        marked = builder.or_(kept, builder.load(address(6, _WORD(0)), align=4))
        builder.store(marked, address(0, arguments[1]), align=4)
        return context.get_dummy_value()

    return types.none(keys, types.int64, data, types.int64, masks, types.int64, marks), generate


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to bring an item into the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(signature.args[0])(context, builder, arguments[0])
        address = builder.bitcast(builder.gep(view.data, [arguments[1]]), _BYTE.as_pointer())
        operands = [address, *map(ir.IntType(32), (0, 3, 1))]  # To read, to keep, as data.
        kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), operands
        )
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


@intrinsic
def hash_key(_: Any, keys: Any, at: Any, salt: Any) -> Any:
    """The NH hash of a key: the sum of the products of its salted lanes, two by two."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        key, salt = (
            builder.load(
                _key_address(context, builder, signature.args[n], arguments[n], at), align=4
            )
            for n, at in ((0, arguments[1]), (2, _WORD(0)))
        )
        kind = ir.VectorType(_WORD, KEY_LANES // 2)
        pairs = builder.bitcast(builder.add(key, salt), kind)
        low, high = builder.and_(pairs, kind(2**32 - 1)), builder.lshr(pairs, kind(32))
        add = ir.FunctionType(_WORD, [kind])
        total = cgutils.get_or_insert_function(builder.module, add, "llvm.vector.reduce.add.v4i64")
        return builder.call(total, [builder.mul(low, high)])

    return types.uint64(keys, types.int64, salt), generate


@intrinsic
def same_key(_: Any, left: Any, left_at: Any, right: Any, right_at: Any) -> Any:
    """Whether two keys are equal, their last lanes aside."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        keys = (
            _key_address(context, builder, signature.args[n], *arguments[n : n + 2]) for n in (0, 2)
        )
        unequal = builder.icmp_unsigned("!=", *(builder.load(key, align=4) for key in keys))
        lanes = builder.bitcast(unequal, _BYTE)
        return cgutils.is_null(builder, builder.and_(lanes, _BYTE(2 ** (KEY_LANES - 1) - 1)))

    return types.boolean(left, types.int64, right, types.int64), generate


def _key_address(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    view = context.make_array(kind)(context, builder, array)
    _check_bounds(context, builder, view, builder.add(at, _WORD(KEY_LANES)))
    return builder.bitcast(builder.gep(view.data, [at]), _KEY.as_pointer())


def _runs(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The two addresses that the arguments (array, start, array, start, size) stand for."""
    addresses = []
    for array, start in ((0, 1), (2, 3)):
        view = context.make_array(signature.args[array])(context, builder, arguments[array])
        _check_bounds(context, builder, view, builder.add(arguments[start], arguments[4]))
        addresses.append(builder.gep(view.data, [arguments[start]]))
    return addresses


def _load(context: Any, builder: Any, array: Any, data: Any, at: Any, kind: Any, size: int) -> Any:
    """Load `size` items from any position that is not negative. Those past the end read as 0."""
    view = context.make_array(array)(context, builder, data)
    address, remaining = builder.gep(view.data, [at]), builder.sub(view.nitems, at)
    with builder.goto_entry_block():
        padded = builder.alloca(kind)
    whole = builder.block
    with cgutils.if_unlikely(builder, builder.icmp_signed("<", remaining, _WORD(size))):
        builder.store(kind(None), padded)
        left = builder.select(builder.icmp_signed(">", remaining, _WORD(0)), remaining, _WORD(0))
        copy = builder.bitcast(padded, address.type)
        cgutils.raw_memcpy(builder, copy, address, left, array.dtype.bitwidth // 8)
        tail = builder.block
    source = builder.phi(address.type)
    source.add_incoming(address, whole)
    source.add_incoming(copy, tail)
    return builder.load(builder.bitcast(source, kind.as_pointer()), align=1)


def _splat(builder: Any, value: Any, lane: Any = _BYTE, lanes: int = BLOCK) -> Any:
    empty = ir.VectorType(lane, lanes)(None)
    first = builder.insert_element(empty, builder.trunc(value, lane), _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes)(None))


def _check_bounds(context: Any, builder: Any, view: Any, end: Any) -> None:
    if context.enable_boundscheck:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">", end, view.nitems)):
            context.call_conv.return_user_exc(builder, IndexError, ("bytes are out of bounds",))
