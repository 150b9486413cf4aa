"""Write examples/marshes.pdf, mark its summary, and draw the page as docs/images/marked.png."""

import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pypdfium2
from fpdf import FPDF

ROOT = Path(__file__).parent.parent
PAPER, PICTURE = ROOT / "examples" / "marshes.pdf", ROOT / "docs" / "images" / "marked.png"
SECTIONS = {
    "1 Introduction": [
        "Restored salt marshes store carbon in their soil and shelter the coast from storms. Many "
        "were drained for farming in the last century, and some councils now let the sea back in. "
        "Nobody knows well how soon such land recovers.",
        "Earlier surveys looked at single sites, and their methods differed. We wanted figures "
        "that could be compared along a whole coast.",
    ],
    "2 Method": [
        "We measured the carbon in the soil of twelve restored marshes and of four old ones. Each "
        "core was one metre long and was cut into slices on the day on which it was taken. The "
        "slices were dried, weighed and burnt in a furnace. Two sites could not be reached in the "
        "first winter, because the paths were under water.",
    ],
    "3 Results": [
        "The restored marshes gained carbon fastest in their first ten years, and most where the "
        "tide brought in fine mud. After thirty years, the yearly gain had halved. Grazing by "
        "sheep made no difference that we could measure.",
        "The plants came back more slowly than the mud. Glasswort appeared in the second summer, "
        "but sea lavender was still rare at the oldest site.",
    ],
    "4 Conclusion": [
        "We conclude that a sea wall is best opened where the tide carries much mud, since the "
        "marsh behind it will store the most carbon. Our next survey will follow the same sites "
        "for another decade.",
    ],
}
REFERENCES = [
    "[1] A. Alder. Mud, tides and time. Invented Journal of Coasts, 4:1-9, 2011.",
    "[2] B. Birch. Sheep on the shore. Invented Journal of Coasts, 9:20-29, 2018.",
]


def write_paper() -> None:
    pdf = FPDF(unit="pt", format=(520, 450))
    pdf.set_creation_date(datetime(2026, 1, 1, tzinfo=UTC))
    pdf.set_margins(36, 32)
    pdf.set_auto_page_break(True, 40)
    pdf.add_page()
    for text, style, size in [
        ("Soil Carbon in Restored Salt Marshes", "B", 17),
        ("Ann Alder and Ben Birch", "", 11),
        ("Institute of Invented Studies, marshes@example.org", "I", 9),
    ]:
        pdf.set_font("times", style, size)
        pdf.cell(0, size * 1.5, text, align="C", new_x="LMARGIN", new_y="NEXT")
    pdf.ln(8)
    with pdf.text_columns(ncols=2, gutter=18, text_align="J", line_height=1.25) as columns:
        for heading, paragraphs in [*SECTIONS.items(), ("References", REFERENCES)]:
            looks = [("B", 11, 7), *[("", 8 if paragraphs is REFERENCES else 10, 4)] * 2]
            for text, (style, size, margin) in zip([heading, *paragraphs], looks, strict=False):
                pdf.set_font("times", style, size)
                with columns.paragraph(top_margin=margin) as paragraph:
                    paragraph.write(text)
    pdf.output(str(PAPER))


def draw() -> None:
    with tempfile.TemporaryDirectory() as folder:
        marked = Path(folder) / "marked.pdf"
        command = ["sentrank", "report", PAPER, "-o", marked]
        subprocess.run([sys.executable, "-m", *command], check=True)
        picture = pypdfium2.PdfDocument(marked.read_bytes())[0].render(1.75).to_pil()
    picture.quantize(32).save(PICTURE, optimize=True)


if __name__ == "__main__":
    write_paper()
    draw()
