"""Columns that are worked out from the text on request: its prose, and its language."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from sentrank.buffers import strings_of
from sentrank.errors import import_extra
from sentrank.settings import Settings

_SAMPLE_BYTES, _SAMPLES = 300, 3


def prose_of(
    texts: pa.Array, settings: Settings, place: Callable[[int], str], faults: dict[int, str]
) -> pa.Array:
    from sentrank.io.formats.conversion import Job, texts_of

    values = texts.to_pylist()
    jobs = {row: Job(settings.markup, text, place(row)) for row, text in enumerate(values) if text}
    for row, (text, fault, _) in zip(
        jobs, texts_of([*jobs.values()], settings.threads), strict=True
    ):
        values[row] = text
        if fault is not None:
            faults.setdefault(row, fault)
    return pa.array(values, pa.string())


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
