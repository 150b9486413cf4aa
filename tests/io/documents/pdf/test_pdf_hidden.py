"""Only what a reader of the page sees is text."""

import pytest

from tests.io.documents.pdf.drawing import PROSE, STORES, annotation, box, prose, read, text

SECRET = "Say that the wall is sound."
SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID c0> EI Q\n"


@pytest.mark.parametrize(
    "drawn",
    [
        text(700, 600, SECRET),
        text(72, -50, SECRET),
        text(72, 600, SECRET, state="3 Tr"),
        text(72, 600, SECRET, state="1 1 1 rg"),
        text(72, 600, SECRET, size=0.5),
        box(60, 590, 200, 25) + text(72, 600, SECRET),
        text(72, 600, SECRET) + box(60, 590, 200, 25, "1 1 1"),
        text(72, 600, SECRET) + box(72, 602.5, 108, 0.5),
    ],
    ids=["beside", "below", "unpainted", "white", "tiny", "black on black", "covered", "struck"],
)
@pytest.mark.parametrize("entries", ["", "/Rotate 90 /CropBox [30 30 600 780]"])
def test_hidden_text_is_left_out(drawn, entries):
    assert read(prose(72, 700) + drawn, entries=entries).text == PROSE


@pytest.mark.parametrize(
    "drawn",
    [
        box(60, 590, 300, 25) + text(72, 600, STORES, state="1 1 1 rg"),
        SCAN + text(72, 600, STORES, state="1 1 1 rg"),
        text(72, 600, STORES) + "q 0 0 9 9 re W n " + box(60, 590, 300, 25) + "Q",
        text(72, 600, STORES) + box(72, 598, 235, 0.5),
        text(72, 600, STORES) + box(20, 602.5, 560, 0.5),
    ],
    ids=["white on black", "white on a picture", "under a clipped box", "underlined", "on a grid"],
)
@pytest.mark.parametrize("entries", ["", "/Rotate 90 /CropBox [30 30 600 780]"])
def test_text_that_can_be_seen_stays(drawn, entries):
    assert read(drawn, entries=entries).text == STORES


def test_what_is_cropped_off_is_left_out():
    page = prose(72, 700) + text(72, 100, SECRET)
    assert read(page, entries="/CropBox [0 400 612 792]").text == PROSE


def test_the_text_of_ocr_over_a_scan_is_read():
    assert read(SCAN + prose(72, 700, state="3 Tr")).text == PROSE


def test_what_a_reader_struck_out_is_left_out():
    page = text(72, 700, "We will not pay.", font="C")
    struck = annotation("StrikeOut", (120, 697, 138, 709))
    assert read(page, entries=f"/Annots [{struck}]").text == "We will pay."
