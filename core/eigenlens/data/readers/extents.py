"""The size of a workbook's sheets, found before the parser holds each as a full rectangle.

Two far-apart cells can ask for all memory.
"""

import re
import zipfile
from typing import IO
from xml.parsers import expat

from eigenlens.data.limits import check


def check_workbook(data: IO[bytes], name: str) -> None:
    with zipfile.ZipFile(data) as archive:
        check("unpacked_bytes", sum(member.file_size for member in archive.infolist()), name)
        for path in archive.namelist():
            if path == "content.xml" or ("worksheets/" in path and path.endswith(".xml")):
                with archive.open(path) as sheet:
                    check(
                        "sheet_cells",
                        _ods_extent(sheet) if path == "content.xml" else _xlsx_extent(sheet),
                        name,
                    )


def _ods_extent(content: IO[bytes]) -> int:
    """Of all sheets, since they are parsed together. One element can stand for many rows or cells."""
    sheets: list[tuple[int, int]] = []
    row = column = 0

    def opened(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column
        if tag == "table:table":
            sheets.append((0, 0))
            row = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if any(key.startswith("office:") or key == "table:formula" for key in attributes):
                sheets[-1] = row, max(column, sheets[-1][1])

    parser = expat.ParserCreate()
    parser.StartElementHandler = opened
    parser.ParseFile(content)
    return sum(rows * columns for rows, columns in sheets)


def _xlsx_extent(sheet: IO[bytes]) -> int:
    """Rows x columns, up to the last cell that has content."""
    rows = columns = 0
    overlap = b""
    while block := sheet.read(1 << 22):
        if cells := re.findall(rb' r="([A-Z]{1,3})(\d+)"[^>/]*>', overlap + block):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            last = max(letters, key=lambda column: (len(column), column))
            columns = max(columns, sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1])))
        overlap = block[-200:]
    return rows * columns
