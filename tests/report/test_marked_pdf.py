"""`sentrank report paper.pdf -o marked.pdf`."""

from pathlib import Path

import numpy as np
import pypdfium2
import pytest

import sentrank
from sentrank.errors import InputError
from sentrank.io.documents.pdf import read_pdf
from tests.io.documents.pdf.drawing import PROSE, annotation, lines, marks, pdf, prose, text
from tests.support import command

PAPER = Path(__file__).parents[2] / "examples" / "marshes.pdf"


@pytest.fixture
def mark(tmp_path):
    def run(content, *flags):
        (tmp_path / "in.pdf").write_bytes(content)
        command("report", tmp_path / "in.pdf", "-o", tmp_path / "out.pdf", *flags)
        assert (tmp_path / "in.pdf").read_bytes() == content
        return (tmp_path / "out.pdf").read_bytes()

    return run


def ink_and_yellow(content, page):
    blue, _, red = pypdfium2.PdfDocument(content)[page].render(2).to_numpy().T.astype(int)[:3]
    return red < 128, red - blue > 30


def test_the_highlights_are_the_sentences_of_the_summary(mark):
    marked = read_pdf(mark(PAPER.read_bytes(), "--sentences", "4"), "out.pdf")
    chosen = sentrank.summarize(PAPER, sentences=4, details=True)["selected"][0].as_py()
    assert marks(marked) == [(each["text"], "sentrank") for each in chosen]
    assert marked.text == read_pdf(PAPER.read_bytes(), "in.pdf").text


@pytest.mark.parametrize(
    ("turn", "entries"),
    [
        ("", ""),
        ("", "/Rotate 90 /CropBox [40 50 600 780]"),
        ("0 1 -1 0 750 0 cm ", "/Rotate 90"),
        ("-1 0 0 -1 612 792 cm ", ""),
    ],
)
def test_a_highlight_follows_its_sentence_over_columns_and_pages(mark, turn, entries):
    first = lines(
        72, 700, ["The council asked for a second inspec-", "tion of the old sea wall and of"]
    )
    first += lines(
        320, 700, ["the paths that lead to it, which", "nobody had walked along since the"]
    )
    second = text(72, 700, "great storm of last winter.")
    marked = mark(
        pdf(turn + first, turn + second, turn + prose(72, 700), entries=entries),
        "-m",
        "lead",
        "--sentences",
        "1",
    )
    for page in (0, 1):
        ink, yellow = ink_and_yellow(marked, page)
        around = [np.roll(yellow, step, axis) for step in (-3, 3) for axis in (0, 1)]
        assert (ink & np.any(around, axis=0)).sum() > 0.97 * ink.sum()
        assert yellow.sum() < 12 * ink.sum()
    assert not ink_and_yellow(marked, 2)[1].any()


def test_a_reader_s_own_marks_stay(mark):
    own = annotation("Underline", (60, 590, 500, 615), entries="/T (Ann)")
    content = pdf(prose(72, 700) + text(72, 600, "Sheep did no harm."), entries=f"/Annots [{own}]")
    found = marks(read_pdf(mark(content, "-m", "lead", "--sentences", "1"), "out.pdf"))
    assert found == [(PROSE.partition(" We")[0], "sentrank"), ("Sheep did no harm.", "Ann")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.txt", "-o", "out.pdf"], r"a\.txt: it is no PDF file"),
        (["a.pdf", "a.txt", "-o", "out.pdf"], "a copy of one PDF file"),
        ([".", "-o", "out.pdf"], "a copy of one PDF file"),
        (["gone.pdf", "-o", "out.pdf"], r"gone\.pdf"),
        (["scan.pdf", "-o", "out.pdf"], r"scan\.pdf: it has no text"),
        (["a.pdf", "-o", "./a.pdf"], "is also the input"),
        (["a.pdf", "-o", "out.pdf", "-m", "lead,luhn"], "one method"),
        (["a.pdf", "-o", "out.pdf", "--group-by", "id"], "no groups"),
    ],
)
def test_other_input_is_refused_and_nothing_is_written(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    files = {"a.txt": PROSE.encode(), "a.pdf": pdf(prose(72, 700)), "scan.pdf": pdf("")}
    for name, content in files.items():
        Path(name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        command("report", *arguments)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files
