"""Telling the language of a document."""

import numpy as np
import pyarrow as pa

from sentrank.buffers import strings_of
from sentrank.errors import import_extra

_SAMPLE_BYTES, _SAMPLES = 300, 3


def with_detected(texts: pa.Array, given: pa.Array | None) -> pa.Array:
    """Each third of a text is sampled. One without letters has no language."""
    classify = import_extra("py3langid", "detect", 'language="auto"').classify
    (data, bounds), names = (
        strings_of(texts),
        [None] * len(texts) if given is None else given.to_pylist(),
    )
    for row, name in enumerate(names):
        if not (name and name.strip()):
            own = data[bounds[row] : bounds[row + 1]]
            if len(own) > _SAMPLES * _SAMPLE_BYTES:
                own = np.concatenate(
                    [part[:_SAMPLE_BYTES] for part in np.array_split(own, _SAMPLES)]
                )
            sample = own.tobytes().decode(errors="ignore")
            names[row] = classify(sample)[0] if any(map(str.isalpha, sample)) else "none"
    return pa.array(names, pa.string())
