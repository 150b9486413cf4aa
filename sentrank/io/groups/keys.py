"""The values that documents are grouped by."""

from unicodedata import normalize

import numpy as np
import pyarrow as pa
from pyarrow import types

from sentrank.buffers import (
    decoded,
    encode,
    number_array,
    present,
    string_array,
    strings_of,
    values_of,
)
from sentrank.errors import excerpt
from sentrank.io import arrow_types


def group_keys(values: pa.Array, name: str, faults: dict[int, str]) -> pa.Array:
    """Each key in its plain form. A row that has none gets an entry in `faults`."""
    values = arrow_types.expanded(values)
    missing = (~present(values)).nonzero()[0].tolist() if values.null_count else []
    if types.is_floating(values.type):
        numbers = values_of(values.cast(pa.float64()), np.nan)
        missing = np.isnan(numbers).nonzero()[0].tolist()
        values = number_array(numbers + 0.0).cast(values.type)  # -0.0 becomes 0.0.
    elif values.type in (pa.string(), pa.large_string(), pa.string_view()):
        values = _plain_keys(values)
    for row in missing:
        faults.setdefault(row, f"it has no value in {excerpt(name)}, so it is in no group")
    return values


def _plain_keys(keys: pa.Array) -> pa.Array:
    """Keys that look the same are the same: no space at the ends, and composed letters."""
    data = strings_of(plain := arrow_types.as_string(keys)).data
    if not np.count_nonzero((data <= ord(" ")) | (data >= 0x80)):
        return keys
    import pyarrow.compute as pc

    plain = pc.utf8_trim_whitespace(plain)
    if strings_of(plain).data.max(initial=0) >= 0x80:
        plain = string_array(encode(normalize("NFC", key) for key in decoded(strings_of(plain))))
    return plain.cast(keys.type)
