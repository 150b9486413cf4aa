"""Words with marks in them: addresses, which are in no phrase, and names such as "C++"."""

import numpy as np

from sentrank.jit.compiler import Bytes, inline, signed, step
from sentrank.jit.simd import BLOCK, ONE, low_bits, masks_of
from sentrank.kernels.arrays import STOP
from sentrank.kernels.characters import BLANK, CASELESS, COLON, DOT, HASH, is_capital, kind_at
from sentrank.kernels.phrases.tokens import (
    APART,
    BOUND,
    BREAK_BEFORE,
    BREAK_WITHIN,
    CAPITALS,
    NUMBER,
    PLAIN,
    Tokens,
    has_break,
    link_of,
    packed,
)
from sentrank.kernels.text.words import HYPHEN_BYTES, LINE_END_BYTES

PLUS, SLASH, AT_SIGN = b"+/@"

_NAME_JOINERS = tuple(b".-_+")
_SYMBOL_CLASSES = (
    tuple((byte, byte) for byte in b"#+/@"),
    ((DOT, DOT),),
    tuple((byte, byte) for byte in b"wW"),
    HYPHEN_BYTES,
    LINE_END_BYTES,
)
_WWW = np.uint64(int.from_bytes(b"www", "little"))
_DOMAIN_NAMES = b"com org net edu gov io co uk de fr eu ai ly be me info"
_DOMAINS = np.array([int.from_bytes(name, "little") for name in _DOMAIN_NAMES.split()], np.uint64)


@inline
def has_symbols(data: Bytes, start: int, end: int) -> bool:
    """Whether a sentence may have an address, a name such as "C++", or a word broken by a line."""
    found = np.uint64(0)
    for at in range(start, end, BLOCK - 3):
        signs, dots, ws, hyphens, line_ends = masks_of(data, at, _SYMBOL_CLASSES)
        signs |= ws & ws >> ONE & dots >> np.uint64(2) | hyphens & line_ends >> ONE
        found |= signs & low_bits(end - at)
    return found != 0


@step
def add_symbols(
    data: Bytes,
    kinds: Bytes,
    first: int,
    last: int,
    limit: int,
    vocabulary_size: int,
    tokens: Tokens,
) -> None:
    """Make "C++" and "C#" words of their own, and mark the words that a line breaks."""
    for word in range(first, last):
        start, end = signed(tokens.starts[word]), signed(tokens.ends[word])
        tokens.wraps[word] |= BREAK_WITHIN * has_break(data, kinds, start, end)
        size = 0
        if end + 1 < limit and data[end] == data[end + 1] == PLUS:
            size = 2
        elif end < limit and data[end] == HASH and end - start == 1:
            size = 1
        following = kind_at(data, kinds, end + size, limit)[0]
        if size and tokens.shapes[word] != NUMBER and following > CASELESS:
            tokens.ends[word] += size
            tokens.terms[word] += size * vocabulary_size
            tokens.shapes[word] = (
                CAPITALS if end - start == 1 and is_capital(data[start]) else tokens.shapes[word]
            )
            if word + 1 < last:
                after = signed(tokens.starts[word + 1])
                link = BOUND if after == end + size else link_of(data, kinds, end + size, after)
                is_list = data[end + size] == SLASH  # "C++/C#"
                tokens.links[word + 1] = APART if is_list else link
                tokens.wraps[word + 1] = BREAK_BEFORE * has_break(data, kinds, end, after)


@step
def bar_addresses(data: Bytes, first: int, last: int, tokens: Tokens) -> None:
    """An address reaches to the next white space, or to text in a script that has none."""
    word = first + 1
    while word < last:
        start, end = address_start(data, first, word, tokens), word + 1
        if start >= 0:
            while end < last and is_address_gap(
                data, signed(tokens.ends[end - 1]), signed(tokens.starts[end])
            ):
                end += 1
            bar(tokens, start, end, last)
        word = end


@inline
def address_start(data: Bytes, first: int, word: int, tokens: Tokens) -> int:
    """The first word of the address that the marks before a word show, or -1."""
    gap, start = signed(tokens.ends[word - 1]), signed(tokens.starts[word])
    if start - gap >= 3 and data[gap] == COLON and data[gap + 1] == data[gap + 2] == SLASH:
        return word - 1
    if start - gap != 1:
        return -1
    before = packed(data, signed(tokens.starts[word - 1]), gap)
    is_web = data[gap] == DOT and before == _WWW
    is_mail = data[gap] == AT_SIGN and tokens.shapes[word] != NUMBER
    is_path = data[gap] == SLASH and word - 1 > first and data[tokens.starts[word - 1] - 1] == DOT
    if is_path:
        is_path = False
        for domain in _DOMAINS:
            is_path |= before == domain
    if not (is_web or is_mail or is_path):
        return -1
    word -= 1
    while (
        word > first
        and tokens.ends[word - 1] + 1 == tokens.starts[word]
        and data[tokens.ends[word - 1]] in _NAME_JOINERS
    ):
        word -= 1
    return word


@inline
def is_address_gap(data: Bytes, gap: int, start: int) -> bool:
    for at in range(gap, start):
        if not BLANK < data[at] < 0x7F:
            return False
    return data[start] < 0xE0


@inline
def bar(tokens: Tokens, start: int, end: int, last: int) -> None:
    """Keep some words of a sentence out of all phrases."""
    for word in range(start, end):
        tokens.terms[word], tokens.shapes[word] = STOP, PLAIN
    for word in range(start, min(end + 1, last)):
        tokens.links[word] = min(tokens.links[word], APART)
