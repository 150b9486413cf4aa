"""CSV and JSON: their encodings, compression, odd rows, and files that change."""

import gzip
import json
import lzma
from itertools import pairwise

import pytest

from sentrank.errors import InputError, InputWarning
from sentrank.io.reader import numbered
from sentrank.io.tables import text_tables
from tests.io.loading import clean, corpus_of, load, rows_of, saved

DOCUMENTS = [{"id": row, "text": f"Café {row} is shut. " * (1 + row % 9)} for row in range(40)]
LINES = [json.dumps(document, ensure_ascii=False) for document in DOCUMENTS]
PROSE = {
    "cp1254": "Fırtına limanı kapattı ve feribotlar bütün gün bekledi. Yolcular şehirde kaldı.",
    "cp1250": "Bouře uzavřela přístav a trajekty čekaly celý den. Cestující zůstali ve městě.",
    "cp1251": "Шторм закрыл гавань, и паромы ждали весь день. Пассажиры остались в городе.",
    "cp1252": "La tempête a fermé le port, et les bacs ont attendu là-bas jusqu’à très tard.",
    "shift_jis": "嵐のため港は閉鎖され、フェリーは一日中待機した。予定表は十分に確認できない。",
}


@pytest.mark.parametrize("encoding", PROSE)
@pytest.mark.parametrize("ending", ["txt", "csv", "json"])
def test_code_pages_are_read_and_named(tmp_path, ending, encoding):
    text = PROSE[encoding]
    content = {"txt": text, "csv": f'id,text\n1,"{text}"\n', "json": f'[{{"text": "{text}"}}]'}
    path = saved(tmp_path / f"a.{ending}", content[ending].encode(encoding))
    with pytest.warns(InputWarning, match="not UTF-8, so read as .*--encoding"):
        assert clean(path)[0]["text"] == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("ending", ["txt", "csv"])
@pytest.mark.filterwarnings("ignore")
def test_a_first_accent_may_come_late(tmp_path, ending, encoding):
    content = "text\n" + ("The port is shut. " * 50 + "\n") * 400 + PROSE["cp1252"]
    rows = clean(saved(tmp_path / f"a.{ending}", content.encode(encoding)))
    assert rows[-1]["text"].endswith(PROSE["cp1252"])


def test_rows_that_are_utf8_stay_so_among_others(tmp_path):
    row = PROSE["cp1252"] + "\n"
    with pytest.warns(InputWarning, match="not UTF-8"):
        rows = clean(saved(tmp_path / "a.csv", b"text\n" + row.encode() + row.encode("cp1252")))
    assert [row["text"] for row in rows] == [PROSE["cp1252"]] * 2


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("stray", [b"\xff", b"\x81", b"\xb0\xa1"])
def test_a_stray_byte_harms_no_other_row(tmp_path, stray):
    row = "é à ü é é".encode()
    rows, _ = load(saved(tmp_path / "a.csv", b"\n".join([b"text", row, row, row + stray, row])))
    assert [each["text"] for each in rows].count(row.decode()) == 3


@pytest.mark.filterwarnings("ignore")
def test_a_kept_key_may_be_spelt_in_several_ways(tmp_path):
    path = saved(tmp_path / "a.jsonl", '{"text": "x", "year": 1}\n{"text": "y", "Year": 2}\n')
    assert [row["year"] for row in clean(path, keep="year")] == [1, 2]


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress])
def test_every_member_of_a_compressed_file_is_read_or_the_file_is_refused(tmp_path, pack):
    first, second = (pack("\n".join([*part, ""]).encode()) for part in (LINES[:9], LINES[9:]))
    path = tmp_path / ("a.jsonl.gz" if pack is gzip.compress else "a.jsonl.xz")
    assert clean(saved(path, first + bytes(4) + pack(b"") + second + bytes(8))) == DOCUMENTS
    for rest in (second[:-1], second[:5], second[:1], b"?" + second[1:]):
        with pytest.raises(InputError, match=r"compressed data is (cut short|damaged)"):
            clean(saved(path, first + rest))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n \n\n"])
@pytest.mark.parametrize("step", [37, 1000])
def test_adjoining_ranges_of_bytes_give_each_line_once(tmp_path, newline, step):
    lines = [*LINES[:25], '{"id": 7, "text": "Cut', *LINES[25:]]
    path = saved(tmp_path / "a.jsonl", newline.join(lines).encode("utf-8-sig"))
    corpus = corpus_of(path)
    (reader,), cuts = corpus.readers, pairwise(range(0, corpus.size + step, step))
    rows, (message,) = rows_of(
        corpus, numbered(c for cut in cuts for c in reader.chunks_between(*cut))
    )
    assert reader.has_lines and rows == DOCUMENTS
    assert f"a.jsonl, line {1 + 25 * max(newline.count(chr(10)), 1)}:" in message


@pytest.mark.parametrize("end", ["\0", "\x1a", " \t\r\n\x1a\r\n"])
def test_marks_of_a_file_s_end_are_no_rows(tmp_path, end):
    assert clean(saved(tmp_path / "a.jsonl", "\n".join([*LINES, end]))) == DOCUMENTS


def test_progress_counts_every_byte_once(tmp_path):
    path = saved(tmp_path / "a.jsonl", "\n".join(LINES))
    assert sum(c.size for c in corpus_of(path, batch_size=3).chunks()) == path.stat().st_size


@pytest.mark.parametrize("kept", [10, 40, 80])
def test_a_file_may_only_grow(tmp_path, kept):
    corpus = corpus_of(path := saved(tmp_path / "a.jsonl", "\n".join(LINES)))
    saved(path, "\n".join([*LINES, LINES[0]]))
    with pytest.warns(InputWarning, match="it changed while"):
        corpus.check_unchanged(is_read_once=True)
    saved(path, "\n".join((2 * LINES)[::-1][:kept]))
    with pytest.raises(InputError, match="it changed while"):
        corpus.check_unchanged(is_read_once=True)


@pytest.mark.parametrize("form", ["list", "file"])
@pytest.mark.parametrize("other", [{"body": "Two."}, {"review": "It shut.", "text": None}])
def test_a_row_whose_text_has_another_key_is_a_bad_document(tmp_path, form, other):
    rows = [{"text": "One.", "title": "A b", "body": "x"}] * 40 + [{"title": "No text"}, other]
    documents = rows if form == "list" else saved(tmp_path / "a.json", json.dumps(rows))
    found, (message,) = load(documents, batch_size=7)
    assert len(found) == 41 and f"no 'text', but has {next(iter(other))!r}" in message


@pytest.mark.parametrize("chunk_bytes", [1, 1 << 22])
@pytest.mark.parametrize(
    ("header", "broken", "whole"),
    [
        ("id,text,year", "7,The storm closed\nthe port,1999", "1,x,2"),
        ("id,text,year", "a7,The storm\nclosed\nthe port,1999", "1,x,2"),
        ("id,text,year", "7,The storm closed\nthe port, and more,1999", "1,x,2"),
        ("id,text", "7,The storm closed\nthe port.", "1,x"),
        ("text,year", "The storm closed\nthe port,1999", "x,2"),
    ],
)
def test_a_row_that_a_line_break_divides_is_bad(
    tmp_path, monkeypatch, header, broken, whole, chunk_bytes
):
    monkeypatch.setattr(text_tables, "CHUNK_BYTES", chunk_bytes)
    rows, rejected = load(saved(tmp_path / "a.csv", "\n".join([header, whole, broken, whole])))
    assert [row["text"] for row in rows] == ["x", "x"]
    assert "line 3" in rejected[0] and "a line break divides" in rejected[0]


@pytest.mark.parametrize(
    "content",
    [
        "id,text,note\n1,One.\n2,Two.\n3,Three.,x\n",
        "name,text,note\nann,One.\nbob,Two.\nCy Lee,Three.,x\n",
        "text,note\nOne.\nTwo.,x\nThree.\n",
    ],
)
def test_rows_that_only_lack_their_last_cells_are_read(tmp_path, content):
    with pytest.warns(InputWarning, match="padded"):
        rows = clean(saved(tmp_path / "a.csv", content))
    assert [row["text"] for row in rows] == ["One.", "Two.", "Three."]
