"""The files that settings name: document frequencies, blend weights and word lists."""

import base64
import json
import os
import re
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from sentrank import __version__
from sentrank.buffers import encode, number_array, string_array, strings_of, values_of
from sentrank.errors import InputError, warn
from sentrank.io.files.encodings import decode
from sentrank.io.files.sources import Source, display_name, is_url, resolve_url
from sentrank.jit.compiler import Ints, Keys
from sentrank.kernels.arrays import Counts
from sentrank.schema import METADATA_KEY, stemmer_version
from sentrank.settings import AUTO

FREQUENCIES_VERSION = 2
_SENTENCES_KEY = b"sentrank.sentences"
_PART_HEAD = struct.Struct("<QQI")  # Documents, sentences, and a checksum.
_MOST_SENTENCES_A_PART = 1 << 20
_FREQUENCIES = pa.schema([("term", pa.string()), ("document_frequency", pa.int64())])
_TERMS_AT_ONCE = 1 << 17
_LARGEST_WEIGHTS_FILE = 16 << 20

SentencePart = tuple[int, Keys, Ints, Keys]  # Documents; then hashes, their counts and contexts.


def write_frequencies(
    documents: int,
    parts: Iterable[Counts],
    sentences: Sequence[SentencePart],
    term_settings: Mapping[str, Any],
    file: Any,
) -> None:
    """Write the counts of terms that were made with `term_settings`, and any of `sentences`.

    Those are packed into the footer, so that the table is the same with or without them.
    """
    import pyarrow.parquet as pq

    record = {
        "table": "frequencies",
        "schema_version": FREQUENCIES_VERSION if sentences else 1,
        "package_version": __version__,
        "documents": documents,
        "settings": term_settings,
        "stemmer": stemmer_version() if term_settings["stem"] else None,
    }
    schema = _FREQUENCIES.with_metadata({METADATA_KEY: json.dumps(record)})
    with pq.ParquetWriter(file, schema, use_dictionary=False) as writer:
        for _, terms, frequencies in parts:
            writer.write(pa.record_batch([string_array(terms), number_array(frequencies)], schema))
        if sentences:
            writer.add_key_value_metadata({_SENTENCES_KEY: b" ".join(map(_packed, sentences))})


def read_sentence_counts(source: Source) -> Iterator[SentencePart]:
    """Those in a frequency file, in parts. A file of version 1 has none."""
    import pyarrow.parquet as pq

    with source.open_seekable("frequency file, which should be Parquet") as stream:
        packed = (pq.read_metadata(stream).metadata or {}).get(_SENTENCES_KEY, b"")
    for part in packed.split():
        try:
            yield _unpacked(part)
        except (ValueError, OSError, struct.error):
            raise InputError(
                f"{source.name}: its counts of sentences are damaged; "
                "count them again with `sentrank idf`"
            ) from None


def _packed(part: SentencePart) -> bytes:
    documents, *columns = part
    data = b"".join(column.astype("<u8").tobytes() for column in columns)
    head = _PART_HEAD.pack(documents, len(columns[0]), zlib.crc32(data))
    return base64.b64encode(head + pa.compress(data, "zstd", asbytes=True))


def _unpacked(text: bytes) -> SentencePart:
    packed = base64.b64decode(text, validate=True)
    documents, size, checksum = _PART_HEAD.unpack_from(packed)
    if size > _MOST_SENTENCES_A_PART or documents >= 2**62:
        raise ValueError(size)
    data = pa.decompress(packed[_PART_HEAD.size :], 24 * size, "zstd", asbytes=True)
    hashes, counts, contexts = np.frombuffer(data, "<u8").astype(np.uint64).reshape(3, size)
    if zlib.crc32(data) != checksum or not (hashes.all() and counts.all()) or (counts >> 62).any():
        raise ValueError(checksum)
    return documents, hashes, counts.astype(np.int64), contexts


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
            made = record["settings"].get(name)
            if not gives_same_terms(name, made, wanted):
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


def gives_same_terms(name: str, made: Any, wanted: Any) -> bool:
    """Of two values of a setting. English is the same whether it was named or detected."""
    return made == wanted or (name == "language" and {str(made), wanted} == {AUTO, "en"})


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
