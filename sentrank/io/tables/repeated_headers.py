"""The header of a CSV file where it comes again, as it does when files are joined with `cat`."""

import csv
import re

import numpy as np
import pyarrow.compute as pc

from sentrank.buffers import gather, string_array, values_of
from sentrank.errors import InputError
from sentrank.io.tables.text_tables import Records
from sentrank.io.validation.column_names import plain_name

_VARIED = r'[\s"_\x00\x80-\xff-]*'  # What people vary in a name; other scripts are not compared.


class HeaderFinder:
    """Knows a header by its names, whatever their case, quoting and line end."""

    def __init__(self, header: bytes, delimiter: str, telling: list[int], file: str) -> None:
        """`telling` has the positions of the id and the text."""
        self._delimiter, self._telling, self._file = delimiter, telling, file
        self._names = self._names_in(header)
        self._longest = 2 * len(header) + 256
        names = (self._names[at] for at in telling if at < len(self._names))
        letters = (re.findall("[!-~]", plain_name(name)) for name in names)
        cell = "|".join(_VARIED.join(["", *map(re.escape, each), ""]) for each in letters)
        self._naming = rf"(?i)(^|\x{ord(delimiter):02x})({cell})($|\x{ord(delimiter):02x})"

    def passed_over(self, records: Records) -> Records:
        """The records that are no header. One with other columns is an InputError."""
        short = np.flatnonzero(records.ends - records.starts <= self._longest)
        data = np.frombuffer(records.data, np.uint8)
        lines = string_array(gather(data, records.starts[short], records.ends[short]))
        alike = short[values_of(pc.match_substring_regex(lines.view("binary"), self._naming))]
        repeats = [row for row in alike.tolist() if self._repeats(records, row)]
        if not repeats:
            return records
        rest = records[np.delete(np.arange(len(records)), repeats)]
        rest.notice = f"{self._file}: passed over the header where it comes again among the rows"
        return rest

    def _repeats(self, records: Records, row: int) -> bool:
        names = self._names_in(records[row : row + 1].texts()[0])
        if names == self._names:
            return True
        given = set(names) - {""}
        rearranged = len(given) > 1 and given <= set(self._names)
        in_place = len(self._telling) > 1 and all(
            names[at : at + 1] == self._names[at : at + 1] for at in self._telling
        )
        if rearranged or in_place:
            how = (
                "the columns in another order"
                if given == set(self._names) - {""}
                else "other columns"
            )
            raise InputError(
                f"{self._file}, line {records.line(row)}: a second header, with {how}; "
                "give the files that were joined here apart"
            )
        return False

    def _names_in(self, record: bytes) -> list[str]:
        line = record.decode(errors="replace").lstrip("\ufeff").rstrip("\r\n")
        try:
            cells = next(csv.reader([line], delimiter=self._delimiter))
        except csv.Error:
            return []
        # A row of one cell is all text, so only the header's very spelling will do.
        names = [plain_name(cell) if len(cells) > 1 else cell.strip() for cell in cells]
        while names and not names[-1]:
            names.pop()
        return names
