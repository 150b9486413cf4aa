"""Small PDF files, written operator by operator so that every position is known."""

import textwrap
from itertools import accumulate

from sentrank.io.documents.pdf import read_pdf

FONTS = {"R": "Times-Roman", "B": "Times-Bold", "I": "Times-Italic", "C": "Courier"}
FONTS["M"] = "CMMI10"
STORES = "Salt marshes store carbon in their soil for many centuries."
MEASURED = "We measured how fast restored marshes gain carbon at twelve sites along a windy coast."
LARGEST = "The gain was largest where the tide brought fine mud on most days of the year."
PROSE = f"{STORES} {MEASURED} {LARGEST}"


def text(x, y, words, size=10, font="R", state="", turn="1 0 0 1"):
    """`words` may also be the bytes of the codes to show."""
    codes = words if isinstance(words, bytes) else words.encode("cp1252")
    return f"q BT {state} /{font} {size} Tf {turn} {x} {y} Tm <{codes.hex()}> Tj ET Q\n"


def lines(x, y, rows, size=10, font="R", state=""):
    return "".join(
        text(x, y - 1.2 * size * n, row, size, font, state) for n, row in enumerate(rows)
    )


def prose(x, y, words=PROSE, width=80, **look):
    return lines(x, y, textwrap.wrap(words, width), **look)


def box(x, y, width, height, colour="0 0 0"):
    return f"q {colour} rg {x} {y} {width} {height} re f Q\n"


def annotation(kind, *boxes, entries=""):
    corners = " ".join(f"{a} {d} {c} {d} {a} {b} {c} {b}" for a, b, c, d in boxes)
    rectangle = " ".join(map(str, boxes[0]))
    return f"<< /Subtype /{kind} /Rect [{rectangle}] /QuadPoints [{corners}] {entries} >>"


def pdf(*pages, entries="", letters=None):
    """`entries` go into each page's dictionary. The font U shows the codes of `letters`."""
    fonts = "".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for key, name in FONTS.items()
    )
    fonts += "/U << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 3 0 R >>"
    pairs = [f"<{ord(c):02x}> <{s.encode('utf-16-be').hex()}>" for c, s in (letters or {}).items()]
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] "
        f"/Resources << /Font << {fonts} >> >> >>",
        _stream(f"{len(pairs)} beginbfchar {' '.join(pairs)} endbfchar"),
    ]
    for page in pages:
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects += [f"<< /Type /Page /Parent 2 0 R {contents} {entries} >>", _stream(page)]
    pieces = ["%PDF-1.4\n", *(f"{n} 0 obj\n{o}\nendobj\n" for n, o in enumerate(objects, 1))]
    *starts, end = accumulate(map(len, pieces))
    pieces += [f"xref\n0 {len(starts) + 1}\n0000000000 65535 f \n"]
    pieces += [f"{start:010} 00000 n \n" for start in starts]
    pieces += [f"trailer\n<< /Size {len(starts) + 1} /Root 1 0 R >>\nstartxref\n{end}\n%%EOF\n"]
    return "".join(pieces).encode("latin-1")


def _stream(content):
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"


def read(*pages, **options):
    return read_pdf(pdf(*pages, **options), "a.pdf")


def blocks(document, *fields):
    """The kind and the text of each block, and more of its fields if asked for."""
    return [
        (each["kind"], document.text[each["start"] : each["end"]], *map(each.get, fields))
        for each in document.text_blocks
    ]


def marks(document):
    return [(document.text[m["start"] : m["end"]], m["reader"]) for m in document.highlights]
