"""PDF, Word, Excel, e-mail and subtitles, in files that other libraries write."""

import datetime
import pickle
import zipfile
from email.message import EmailMessage

import docx
import openpyxl
import pytest
from fpdf import FPDF

import sentrank
from sentrank import InputError
from sentrank.errors import collecting
from sentrank.io.corpus import open_corpus
from sentrank.io.documents import processes
from sentrank.io.files import limits
from sentrank.settings import Settings
from tests.corpus import split
from tests.support import documents, save


def text_of(path, **options):
    return sentrank.read(path, **options)["text"][0].as_py()


def write_pdf(path, pages, password=None):
    pdf = FPDF()
    pdf.set_font("helvetica")
    if password:
        pdf.set_encryption(password, password)
    for lines in pages:
        pdf.add_page()
        for number, line in enumerate(lines):
            pdf.text(20, 20 + 6 * number, line)
    pdf.output(path)
    return path


def write_xlsx(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_pdf_sentences_and_words_span_lines_and_pages(tmp_path):
    bodies = [
        ["The council asked for a second inspec-", "tion of the wall, and saw the har-"],
        ["bour. Nobody had told the master of"],
        ["Port Ellery about the visit."],
    ]
    pages = [["Annual report", *lines, str(number)] for number, lines in enumerate(bodies, 1)]
    assert [" ".join(each.split()) for each in split(write_pdf(tmp_path / "a.pdf", pages))] == [
        "The council asked for a second inspection of the wall, and saw the harbour.",
        "Nobody had told the master of Port Ellery about the visit.",
    ]


def test_a_pdf_that_cannot_be_read_is_a_bad_document(tmp_path):
    write_pdf(tmp_path / "good.pdf", [["Ferries wait."], []])
    write_pdf(tmp_path / "scan.pdf", [[]])
    write_pdf(tmp_path / "secret.pdf", [["Hush."]], password="x")
    (tmp_path / "torn.pdf").write_bytes((tmp_path / "good.pdf").read_bytes()[:200])
    with collecting() as warnings:
        assert sentrank.read(tmp_path, on_error="skip")["id"].to_pylist() == ["good"]
    for name, cause in {
        "good": "no text on 1 page",
        "scan": "OCR",
        "secret": "encrypted",
        "torn": "damaged",
    }.items():
        assert any(f"{name}.pdf" in each and cause in each for each in warnings)


def test_word_gives_headings_paragraphs_lists_and_cells(tmp_path):
    document = docx.Document()
    document.add_heading("Storms <b>")
    document.add_paragraph("The café ").add_run("shut.").bold = True
    document.add_paragraph("Lock the shed", style="List Bullet")
    document.add_table(1, 1).cell(0, 0).text = "In a cell."
    document.save(tmp_path / "a.docx")
    assert (
        text_of(tmp_path / "a.docx")
        == "Storms <b>\n\nThe café shut.\n\nLock the shed\n\nIn a cell."
    )


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx"])
def test_an_office_file_that_cannot_be_read_says_why(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(path := tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 2000)
    contents = {
        "unpacks to over": path.read_bytes(),
        "damaged": b"PK",
        "encrypted": b"\xd0\xcf\x11\xe0",
    }
    for cause, content in contents.items():
        path.write_bytes(content)
        with pytest.raises(InputError, match=f"{name}.*{cause}"):
            sentrank.read(path)


def test_excel_sheets_are_read_as_csv_is(tmp_path):
    header, day = ["ID", "Text", "Day"], datetime.date(2020, 1, 2)
    path = write_xlsx(
        tmp_path / "a.xlsx",
        Notes=[["Made by", "us"], ["On", "Monday"]],
        First=[["Our reviews"], [], header, [7.0, 'Go,\n"now".', day], [], [8, "Stop."]],
        Second=[header, [9, "Wait."]],
    )
    with collecting() as warnings:
        table = sentrank.read(path)
        assert len(sentrank.rank(path, "tfidf")) == 3
        with open_corpus(path, Settings()) as corpus:
            (span,) = pickle.loads(pickle.dumps(corpus.spans(1)))
        assert sum(chunk.rows for chunk in span.reader.chunks()) == span.rows == 3
    assert table.to_pydict() == {
        "id": ["7", "8", "9"],
        "text": ['Go,\n"now".', "Stop.", "Wait."],
        "Day": ["2020-01-02", None, None],
    }
    assert any("sheet 'Notes': passed over" in each for each in warnings)


@pytest.mark.parametrize(
    ("body", "subtype"),
    [
        (
            "Yes, at nine.\n\nSee you.\n\nOn 2 Mar 2020, Ann <a@example.org> wrote:\n> Is it?\n",
            "plain",
        ),
        (
            "On Mon, 2 Mar 2020, Ann wrote: \n> Is it?\n\nYes, at nine.\n\n> Well?\n\nSee you.",
            "plain",
        ),
        (
            "Yes, at nine.\n\nSee you.\n\nFrom: Ann\nSent: Monday\nTo: Bo\nSubject: Café\n\nIs it?",
            "plain",
        ),
        ("<p>Yes, at nine.</p><p>See you.</p><blockquote><p>Is it?</p></blockquote>", "html"),
    ],
)
def test_mail_is_read_without_what_it_quotes(tmp_path, body, subtype):
    message = EmailMessage()
    message["Subject"] = "Re: Café"
    message.set_content(body, subtype, charset="iso-8859-1", cte="base64")
    message.add_attachment(b"x", "image", "png")
    (tmp_path / "a.eml").write_bytes(bytes(message))
    with collecting() as warnings:
        assert text_of(tmp_path / "a.eml") == "Re: Café\n\nYes, at nine.\n\nSee you."
    assert "1 attachment" in warnings[0]


SUBTITLES = {
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nThe <i>ferry</i>\nleaves\n\n"
    "2\n00:00:02,000 --> 00:00:04,000\nat 9 & ten. Go.\n",
    "a.vtt": "WEBVTT\n\nNOTE made by us\n\nfirst\n00:01.000 --> 00:02.000 align:left\n"
    "<v Ann>The ferry\nleaves\n\n"
    "00:02.000 --> 00:04.000\nleaves\nat 9 &amp; ten. Go.\n",
}


@pytest.mark.parametrize("name", SUBTITLES)
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_sentence_spans_cues(tmp_path, name, newline):
    (path := tmp_path / name).write_text(SUBTITLES[name], "utf-16", newline=newline)
    assert split(path) == ["The ferry leaves at 9 & ten.", "Go."]
    path.write_text("Not subtitles.")
    with pytest.raises(InputError, match=name):
        sentrank.read(path)


def test_processes_give_the_same_texts_faults_and_warnings(tmp_path, monkeypatch):
    for number in range(5):
        write_pdf(tmp_path / f"{number}.pdf", [[f"Page {number}."] * (number != 3), []])

    def read():
        with collecting() as warnings:
            return sentrank.read(tmp_path, threads=2, on_error="skip"), warnings

    expected = read()
    monkeypatch.setattr(processes, "LEAST_SHARED_BYTES", 0)
    assert read() == expected


def test_documents_beside_a_table_are_read(tmp_path):
    save(tmp_path / "data.jsonl", documents(2))
    write_pdf(tmp_path / "paper.pdf", [["About the data."]])
    assert sentrank.read(tmp_path)["text"].to_pylist()[2:] == ["About the data."]
