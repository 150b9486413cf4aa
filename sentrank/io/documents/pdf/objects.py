"""What is drawn on a page: text objects, paths, images and shadings."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sentrank.io.documents.pdf.pdfium import address, function, outputs, results

TEXT, PATH, _FORM = 1, 2, 5  # Types of page objects. The others are images and shadings.
MOST_SHAPES = 200  # That are compared with each character, so that a drawing costs little.


class Objects(NamedTuple):
    """What is drawn on a page, in order."""

    address: np.ndarray
    type: np.ndarray
    box: np.ndarray  # Left, bottom, right and top. Text has none.

    @property
    def extent(self) -> np.ndarray:
        """Width and height."""
        return self.box[:, 2:] - self.box[:, :2]

    def dots(self) -> np.ndarray:
        """The boxes of what may be bullets, which browsers draw as shapes."""
        width, height = self.extent.T
        is_dot = (self.type == PATH) & (width > 2) & (width < 9) & (np.abs(width - height) < 1)
        return self.box[is_dot][:MOST_SHAPES]


def objects_of(page: Any) -> Objects:
    return Objects(*map(np.concatenate, zip(*_objects(address(page.raw)), strict=True)))


def inside(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """A row for each point, and a column for each box."""
    x, y = points[:, :1], points[:, 1:]
    return (x >= boxes[:, 0]) & (y >= boxes[:, 1]) & (x <= boxes[:, 2]) & (y <= boxes[:, 3])


def _objects(parent: int, matrix: np.ndarray | None = None) -> Iterator[Objects]:
    """Those of a page, or of a form whose place on the page is given by `matrix`."""
    kind = "FPDFPage" if matrix is None else "FPDFFormObj"
    found = results(f"{kind}_GetObject", parent, range(function(f"{kind}_CountObjects")(parent)))
    types, box = results("FPDFPageObj_GetType", found.tolist()), np.zeros((len(found), 4))
    shapes = (types != TEXT) & (types != _FORM)
    box[shapes] = outputs("FPDFPageObj_GetBounds", found[shapes].tolist(), dtype="f4", width=4)
    if matrix is not None:
        corners = box[:, [[0, 1], [0, 3], [2, 1], [2, 3]]] @ matrix[:2, :2] + matrix[2, :2]
        box = np.hstack([corners.min(1), corners.max(1)])
    start = 0
    for at in np.flatnonzero(types == _FORM).tolist():
        yield Objects(found[start:at], types[start:at], box[start:at])
        form, start = int(found[at]), at + 1
        own = outputs("FPDFPageObj_GetMatrix", [form], dtype="f4", width=6, struct=True)
        own = np.column_stack([own.reshape(3, 2), [0, 0, 1]])
        yield from _objects(form, own if matrix is None else own @ matrix)
    yield Objects(found[start:], types[start:], box[start:])
