"""A reader's marks become highlights."""

import pytest

import sentrank
from tests.io.documents.pdf.drawing import (
    LARGEST,
    PROSE,
    annotation,
    lines,
    marks,
    pdf,
    prose,
    read,
)

# Each letter is 6 points wide.
PAGE = lines(72, 700, ["The council asked for an inspec-", "tion of the old wall."], font="C")
COUNCIL = (96, 697, 138, 708)


@pytest.mark.parametrize("kind", ["Highlight", "Underline", "Squiggly"])
def test_a_mark_has_its_text_and_its_author(kind):
    marked = annotation(kind, COUNCIL, entries="/T <feff005a006f00eb>")
    assert marks(read(PAGE, entries=f"/Annots [{marked}]")) == [("council", "Zoë")]


def test_a_mark_goes_on_over_lines():
    marked = annotation("Highlight", (204, 697, 264, 708), (72, 685, 96, 696))
    assert marks(read(PAGE, entries=f"/Annots [{marked}]")) == [("an inspection", None)]


def test_a_mark_over_two_paragraphs_is_one_in_each():
    marked = annotation("Highlight", (60, 590, 500, 720))
    found = read(prose(72, 700) + prose(72, 600, LARGEST), entries=f"/Annots [{marked}]")
    assert marks(found) == [(PROSE, None), (LARGEST, None)]


def test_links_hidden_marks_and_marks_on_nothing_are_no_highlights():
    others = annotation("Link", COUNCIL) + annotation("Highlight", COUNCIL, entries="/F 2")
    others += annotation("Highlight", (10, 10, 30, 30))
    assert not read(PAGE, entries=f"/Annots [{others}]").highlights


def test_marks_steer_the_summary(tmp_path):
    marked = annotation("Highlight", (60, 590, 500, 615), entries="/T (Ann)")
    path = tmp_path / "a.pdf"
    path.write_bytes(
        pdf(prose(72, 700) + prose(72, 600, "Sheep did no harm."), entries=f"/Annots [{marked}]")
    )

    def summary(**options):
        return sentrank.summarize(path, sentences=1, **options)["summary"][0].as_py()

    assert summary(reader="Ann") == "Sheep did no harm."
    assert summary(ignore="highlights") in PROSE
