"""The files that settings name: document frequencies, blend weights and word lists."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from sentrank import __version__
from sentrank.buffers import encode, number_array, string_array, strings_of, values_of
from sentrank.errors import InputError, warn
from sentrank.io.files.encodings import decode
from sentrank.io.files.sources import Source, display_name, is_url, resolve_url
from sentrank.kernels.arrays import Counts, Strings
from sentrank.schema import METADATA_KEY, stemmer_version

FREQUENCIES_VERSION = 1
_FREQUENCIES = pa.schema([("term", pa.string()), ("document_frequency", pa.int64())])
_TERMS_AT_ONCE = 1 << 17
_LARGEST_WEIGHTS_FILE = 16 << 20


def slices_of(counts: Counts) -> Iterator[Counts]:
    """Parts of a few MB that add up to these counts. There is at least one."""
    documents, (data, offsets), frequencies = counts
    for first in range(0, max(len(frequencies), 1), _TERMS_AT_ONCE):
        bounds = offsets[first : first + _TERMS_AT_ONCE + 1]
        terms = Strings(data[bounds[0] : bounds[-1]], bounds - bounds[0])
        yield documents * (first == 0), terms, frequencies[first : first + _TERMS_AT_ONCE]


def write_frequencies(counts: Counts, term_settings: Mapping[str, Any], file: Any) -> None:
    """Write the counts of terms that were made with the settings `term_settings`."""
    import pyarrow.parquet as pq

    record = {
        "table": "frequencies",
        "schema_version": FREQUENCIES_VERSION,
        "package_version": __version__,
        "documents": counts[0],
        "settings": term_settings,
        "stemmer": stemmer_version() if term_settings["stem"] else None,
    }
    schema = _FREQUENCIES.with_metadata({METADATA_KEY: json.dumps(record)})
    with pq.ParquetWriter(file, schema, use_dictionary=False) as writer:
        for _, terms, frequencies in slices_of(counts):
            writer.write(pa.record_batch([string_array(terms), number_array(frequencies)], schema))


def frequency_settings(source: Source) -> dict[str, Any] | None:
    """The settings that a frequency file was made with, or None for any other file."""
    import pyarrow.parquet as pq

    if source.head(4) != b"PAR1":
        return None
    with source.open_seekable("Parquet file, which may be cut short or corrupt") as file:
        record = _frequency_record(pq.read_schema(file), source.name)
    return record and record["settings"]


def read_frequencies(source: Source, term_settings: Mapping[str, Any]) -> Iterator[Counts]:
    """The counts in a frequency file, in parts. It must have been made with `term_settings`."""
    import pyarrow.parquet as pq

    with source.open_seekable("frequency file, which should be Parquet") as stream:
        file = pq.ParquetFile(stream)
        record = _frequency_record(file.schema_arrow, source.name)
        if record is None:
            raise InputError(f"{source.name}: this is no frequency file; `sentrank idf` makes one")
        for name, wanted in term_settings.items():
            if (made := record["settings"].get(name)) != wanted:
                change = f"other {name}" if name == "stopwords" else f"{name}={made}, not {wanted}"
                raise InputError(
                    f"{source.name}: these frequencies were counted with {change}; "
                    "use the same settings, or count them again with `sentrank idf`"
                )
        if (stemmer := record.get("stemmer")) and stemmer != stemmer_version():
            warn(
                f"{source.name}: these frequencies were counted with PyStemmer {stemmer}, and "
                f"this is {stemmer_version()}, which may stem some words differently; "
                "count them again with `sentrank idf`"
            )
        yield record["documents"], encode([]), np.empty(0, np.int64)
        for batch in file.iter_batches(_TERMS_AT_ONCE, use_threads=False):
            batch.validate(full=True)
            counts = values_of(batch["document_frequency"])
            if not ((counts >= 1) & (counts <= record["documents"])).all():
                raise InputError(
                    f"{source.name}: a frequency is not from 1 to the number of documents"
                )
            yield 0, strings_of(batch["term"]), counts


def read_weights(location: str) -> Any:
    """The JSON in a weights file. The model checks what it holds."""
    source = source_at(location)
    content = source.head(_LARGEST_WEIGHTS_FILE)
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        raise InputError(
            f"{source.name}: this is no weights file; `sentrank fit` makes one"
        ) from None


def read_word_list(location: str) -> list[str]:
    """Words between white space or commas, where "#" and Snowball's "|" start a comment."""
    source = source_at(location)
    with source.open() as stream:
        text = decode(stream.read(), source.name, None)
    return re.sub(r"[#|].*|,", " ", text).split()


def source_at(location: str) -> Source:
    """The one file at a path or a URL."""
    if "\0" in location:
        raise InputError(f"{display_name(location)!r} is no file name")
    if not is_url(location):
        return Source(display_name(location), os.path.expanduser(location), None)  # noqa: PTH111
    filesystem, path = resolve_url(location)
    return Source(display_name(location), path, None, filesystem=filesystem)


def _frequency_record(schema: pa.Schema, name: str) -> dict[str, Any] | None:
    try:
        record: dict[str, Any] = json.loads((schema.metadata or {})[METADATA_KEY])
        if record["table"] != "frequencies":
            return None
        if record["schema_version"] > FREQUENCIES_VERSION:
            raise InputError(
                f"{name}: a newer sentrank made this frequency file; upgrade to read it"
            )
        documents, settings = record["documents"], record["settings"]
        is_sound = type(documents) is int and 0 <= documents < 2**62 and type(settings) is dict
    except (KeyError, TypeError, UnicodeError, json.JSONDecodeError):
        return None
    return record if is_sound and schema.equals(_FREQUENCIES) else None
