import gzip
import io
import sys
import zlib
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from warcio import StatusAndHeaders, WARCWriter

import sentrank
from sentrank.errors import collecting
from sentrank.io.corpus import Locations
from sentrank.io.documents import warc_records
from tests.io.loading import load, saved


def record(number, body=None, kind="response", status="200 OK", media="text/html", **headers):
    body = b"<nav>Home</nav><p>Page %d.</p>" % number if body is None else body
    writer = WARCWriter(file := io.BytesIO(), gzip=False)
    fields = [("Content-Type", media), *((k.replace("_", "-"), v) for k, v in headers.items())]
    made = writer.create_warc_record(
        f"https://example.org/{number}",
        kind,
        io.BytesIO(body),
        len(body),
        warc_content_type="" if kind == "response" else media,
        warc_headers_dict={"WARC-Date": "2024-03-04T09:00:00Z", "WARC-Record-ID": f"<{number}>"},
        http_headers=StatusAndHeaders(status, fields, "HTTP/1.1") if kind == "response" else None,
    )
    writer.write_record(made)
    return file.getvalue()


def texts(rows):
    return [row["text"] for row in rows]


PAGES = [record(number) for number in range(3)]
PACKINGS = {
    "a.warc": b"".join(PAGES),
    "a.warc.gz": b"".join(map(gzip.compress, PAGES)),
    "whole.warc.gz": gzip.compress(b"".join(PAGES)),
    "a.warc.zst": pa.compress(b"".join(PAGES), "zstd", asbytes=True),
}


@pytest.mark.parametrize("name", PACKINGS)
def test_pages_from_a_file_or_a_pipe(tmp_path, monkeypatch, name):
    rows = sentrank.read(saved(tmp_path / name, PACKINGS[name])).to_pylist()
    assert texts(rows) == ["Page 0.", "Page 1.", "Page 2."]
    assert [rows[1][name] for name in ("id", "url", "date")] == [
        "<1>",
        "https://example.org/1",
        datetime(2024, 3, 4, 9, tzinfo=UTC),
    ]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PACKINGS[name])))
    piped, _ = load(Locations(["-"]), id_column="url", batch_size=2)
    assert [(row["id"], row["text"]) for row in piped] == [(r["url"], r["text"]) for r in rows]


def test_only_documents_are_read(tmp_path):
    records = [
        record(0, b"software: x", "warcinfo", media="application/warc-fields"),
        record(1, media="image/png"),
        record(2, status="404 Not Found"),
        record(3, "Café <b>".encode(), "conversion", media="text/plain"),
        record(4, "<p>Паром".encode("cp1251"), media="text/html; charset=windows-1251"),
    ]
    with collecting() as warnings:
        rows, faults = load(saved(tmp_path / "a.warc.wet", b"".join(records)))
    assert (texts(rows), faults) == (["Café <b>", "Паром"], [])
    assert "2 responses, such as 'image/png', 'status 404'" in warnings[0]


@pytest.mark.parametrize(
    ("coding", "packed"),
    [
        ("gzip", gzip.compress(b"<p>Packed.")),
        ("deflate", zlib.compress(b"<p>Packed.")),
        ("deflate", zlib.compress(b"<p>Packed.", wbits=-15)),
        ("br", pa.compress(b"<p>Packed.", "brotli", asbytes=True)),
        ("gzip", b"<p>Packed."),
    ],
    ids=range(5),
)
def test_bodies_as_servers_send_them(tmp_path, coding, packed):
    body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    content = record(0, body, Content_Encoding=coding, Transfer_Encoding="chunked")
    assert texts(load(saved(tmp_path / "a.warc", content))[0]) == ["Packed."]


DAMAGE = {
    "length is wrong": PAGES[1].replace(b"Content-Length: ", b"Content-Length: 1"),
    "cut short": PAGES[1][:-20],
    "or its length": PAGES[1].replace(b"Page", b"A longer page"),
    "digest": PAGES[1].replace(b"Page", b"Cage"),
    "headers are damaged": PAGES[1].replace(b"Content-Length", b"Content-Width"),
    "no WARC record": PAGES[1].replace(b"WARC/", b"WORK/"),
    "unpacked as 'gzip'": record(1, gzip.compress(b"<p>A.")[:-9], Content_Encoding="gzip"),
    "larger than the limit": record(1, b"a" * 2000),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_record_is_one_bad_document(tmp_path, monkeypatch, cause):
    monkeypatch.setattr(warc_records, "MAX_RECORD_BYTES", 1500)
    rows, (fault,) = load(saved(tmp_path / "a.warc", PAGES[0] + DAMAGE[cause] + PAGES[2]))
    assert texts(rows) == ["Page 0.", "Page 2."]
    assert "a.warc, record 2" in fault and cause in fault


def test_damaged_gzip_data_costs_one_record(tmp_path):
    first, second, third = map(gzip.compress, PAGES)
    flipped = [second[:at] + bytes([second[at] ^ 16]) + second[at + 1 :] for at in (0, 60, 200, -6)]
    for damaged in [*flipped, second[:100]]:
        rows, (fault,) = load(saved(tmp_path / "a.warc.gz", first + damaged + third))
        assert texts(rows) == ["Page 0.", "Page 2."] and "record 2" in fault
    for cut in (first + second + third[:100], gzip.compress(b"".join(PAGES))[:-20]):
        rows, (fault,) = load(saved(tmp_path / "a.warc.gz", cut))
        assert texts(rows) == ["Page 0.", "Page 1."] and "record 3" in fault
