"""What the tests of documents share."""

import io
import zipfile

import sentrank
from tests.io.loading import saved


def blocks_of(document):
    """Each block as its text, after its kind, level and speaker unless it is a plain paragraph."""
    row = document if isinstance(document, dict) else document.row()
    return [
        " ".join(
            [
                *([] if block["kind"] == "paragraph" else [f"[{_label(block)}]"]),
                row["text"][block["start"] : block["end"]],
            ]
        )
        for block in row.get("text_blocks") or ()
    ]


def _label(block):
    return " ".join(str(block[key]) for key in ("kind", "level", "speaker") if block[key])


def marks_of(document):
    row = document if isinstance(document, dict) else document.row()
    return [(row["text"][h["start"] : h["end"]], h["reader"]) for h in row.get("highlights") or ()]


def read_one(path, content, **options):
    (row,) = sentrank.read(saved(path, content), **options).to_pylist()
    return row


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()
