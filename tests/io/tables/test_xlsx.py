"""Workbooks are read as a person sees them."""

import openpyxl
import pytest

from sentrank.errors import InputWarning
from tests.io.loading import clean


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def read(tmp_path):
    def rows(book, **options):
        book.save(tmp_path / "a.xlsx")
        return clean(tmp_path / "a.xlsx", **options)

    return rows


@pytest.mark.filterwarnings("error")
def test_sheets_may_differ_in_their_columns_and_their_order(read):
    book = workbook([["id", "text"], [1, "One."]], [["Body", "year", "ID"], ["Two.", 1999, 2]])
    expected = [{"id": "1", "text": "One."}, {"id": "2", "text": "Two.", "year": "1999"}]
    assert read(book, keep="year") == expected


def test_an_escaped_carriage_return_is_one(read):
    assert read(workbook([["text"], ["One._x000D_\nTwo."]]))[0]["text"] == "One.\r\nTwo."


def test_notes_beside_the_table_are_passed_over(read):
    rows = [["id", "text"], [1, "One.", None, "Check"], [2, "Two."], [None, None, None, "Sum"]]
    with pytest.warns(InputWarning, match="cells beside the table"):
        assert [row["text"] for row in read(workbook(rows))] == ["One.", "Two."]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_left_out(read, state):
    book = workbook([["text"], ["Shown."]], [["text"], ["Secret."]])
    book.worksheets[1].sheet_state = state
    with pytest.warns(InputWarning, match="as it is hidden"):
        assert read(book) == [{"id": 0, "text": "Shown."}]


@pytest.mark.filterwarnings("ignore:.*hidden")
def test_hidden_rows_and_columns_are_left_out_unless_they_are_named(read):
    book = workbook([["id", "pay", "text"], [1, 10, "Secret."], [], [2, 20, "Shown."]])
    book.active.row_dimensions[2].hidden = True
    book.active.column_dimensions.group("A", "B", hidden=True)
    with pytest.warns(InputWarning, match="1 hidden row"):
        assert read(book, keep="*") == [{"id": "2", "text": "Shown."}]
    assert read(book, keep="pay")[0]["pay"] == "20"
