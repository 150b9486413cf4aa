"""Files that cannot be read, and callers that use threads and forks."""

import multiprocessing
import os
import random
import threading
from contextlib import suppress

import pytest
from fpdf import FPDF

import sentrank
from sentrank.errors import InputError, collecting
from sentrank.io.documents.pdf import pdfium, read_pdf
from sentrank.io.files import limits
from tests.io.documents.pdf.drawing import PROSE, box, pdf, prose, read, text


def test_a_file_that_cannot_be_read_is_a_bad_document(tmp_path):
    (tmp_path / "good.pdf").write_bytes(pdf(prose(72, 700), ""))
    (tmp_path / "scan.pdf").write_bytes(pdf(""))
    (tmp_path / "torn.pdf").write_bytes(pdf(prose(72, 700))[:200])
    secret = FPDF()
    secret.set_encryption("x", "x")
    secret.output(tmp_path / "secret.pdf")
    with collecting() as warnings:
        assert sentrank.read(tmp_path, on_error="skip")["id"].to_pylist() == ["good"]
    causes = {"good": "no text on 1 page", "scan": "OCR", "secret": "encrypted", "torn": "damaged"}
    for name, cause in causes.items():
        assert any(f"{name}.pdf" in each and cause in each for each in warnings)


def test_a_file_past_a_limit_is_refused(monkeypatch):
    with pytest.raises(InputError, match="over 20,000 pages"):
        read(*[""] * 20_001)
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", len(PROSE))
    with pytest.raises(InputError, match="larger than the limit"):
        read(prose(72, 700), prose(72, 700))


def scattered(generator):
    words = ["1", "•", "(a)", "Table 1:", "low-", "x = y", "References", "´e", "abc", PROSE[:70]]
    turns = ["1 0 0 1"] * 12 + ["0 1 -1 0", "-1 0 0 1", "0 0 0 0", "900 0 0 900", "1 1 -1 1"]
    pick = generator.choice
    page = ""
    for _ in range(pick([1, 3, 40])):
        x, y, size = (
            pick([72, 90, 200, 330]),
            700 - 12 * pick(range(9)),
            pick([10, 10, 7, 14, 0, -9]),
        )
        state = pick(["", "", "", "1 1 1 rg", "3 Tr"])
        page += text(x, y, pick(words), size, pick("RRBICMU"), state, pick(turns))
        page += box(pick([60, 190]), y, pick([4, 100]), 4) * pick([0, 0, 1])
    return page


@pytest.mark.parametrize("seed", range(4))
def test_any_arrangement_gives_sound_blocks(seed):
    generator, checked = random.Random(seed), 0
    for _ in range(25):
        pages = [scattered(generator) for _ in range(generator.randint(1, 3))]
        content = pdf(*pages, letters={"a": "א", "b": "\ufefc", "c": "\u05b0"})
        with collecting(), suppress(InputError):
            document = read_pdf(content, "a.pdf")
            for block in document.text_blocks:
                own = document.text[block["start"] : block["end"]]
                assert own == own.strip() != ""
                checked += 1
    assert checked > 100


@pytest.mark.parametrize("number", ["0", "-1", "99999999999", "9" * 45 + ".0"])
def test_absurd_numbers_do_not_harm_the_rest(number):
    odd = text(number, 600, "x") + text(72, 500, "y", number) + box(number, 9, number, 9)
    odd += text(72, 400, "z", turn=f"{number} 0 0 {number}")
    assert PROSE in read(prose(72, 700) + odd).text


def _read_in_child():
    assert read(prose(72, 700)).text == PROSE


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_that_is_forked_while_a_thread_reads_can_read():
    is_reading, is_forked = threading.Event(), threading.Event()

    def keep_open():
        with pdfium.opened(pdf("")):
            is_reading.set()
            is_forked.wait(0.2)

    thread = threading.Thread(target=keep_open)
    thread.start()
    is_reading.wait()
    child = multiprocessing.get_context("fork").Process(target=_read_in_child)
    child.start()
    is_forked.set()
    child.join(60)
    child.kill()
    thread.join()
    assert child.exitcode == 0
