"""A table as people and spreadsheets save it: any separator, a title above it, columns by many names."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from homebody.core.errors import InputError
from homebody.core.text import read_text

MAX_BYTES = 20_000_000
SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 50
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")

type Row = tuple[int, dict[str, str]]  # its line, and its cells by column


@dataclass(frozen=True)
class Sheet:
    headings: dict[str, str]  # of the columns that were found, as written
    rows: list[Row]
    titles: list[list[str]]  # the rows above the header


def plain(name: str) -> str:
    """Without case, spacing or punctuation, so that 'Pill Box' and pill_box are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def read_sheet(
    path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str], keep_others: bool = False
) -> Sheet:
    """`columns` gives the plain names that each column may have, the best first.

    Other columns are ignored, or kept under their headings in lower case with underscores.
    """
    text = _read_text(path)
    nearest: dict[str, int] = {}
    for separator in SEPARATORS:
        rows, titles = _split(path, text, separator), []
        try:
            for _, (line, cells) in zip(range(MOST_TITLE_ROWS), rows, strict=False):
                places = _find_columns(cells, columns)
                if places.keys() >= set(required):
                    places = _other_columns(cells, places) | places if keep_others else places
                    _check_header(path, line, cells, places)
                    break
                nearest = max(nearest, places, key=len)
                titles.append(cells)
            else:
                continue
        except InputError as error:
            if isinstance(error.__cause__, csv.Error):
                continue  # quotes make no sense with this separator
            raise
        headings = {name: cells[place] for name, place in places.items()}
        return Sheet(headings, list(_body(path, rows, cells, places)), titles)
    missing = [name for name in required if name not in nearest]
    wanted = ", ".join(columns)
    raise InputError(
        path, f"no column is headed {' or '.join(missing)}; the headings that are read are: {wanted}"
    )


def _read_text(path: Path) -> str:
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(path, "is a workbook; save its sheet as CSV")
    return read_text(path, MAX_BYTES, "a table", "CSV UTF-8")


def _split(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with its first line."""
    tidy = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(tidy), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(path, "a quotation mark is not closed, or has text after it", line) from error


def _find_columns(cells: list[str], columns: Mapping[str, Sequence[str]]) -> dict[str, int]:
    headings = [plain(cell) for cell in cells]
    places = {
        column: [headings.index(n) for n in names if n in headings] for column, names in columns.items()
    }
    return {column: found[0] for column, found in places.items() if found}


def _other_columns(cells: list[str], known: Mapping[str, int]) -> dict[str, int]:
    names = ("_".join(re.findall(r"\w+", cell.lower())) for cell in cells)
    return {name: place for place, name in enumerate(names) if name and place not in known.values()}


def _check_header(path: Path, line: int, cells: list[str], places: Mapping[str, int]) -> None:
    headings = [plain(cell) for cell in cells]
    for place in places.values():
        if headings.count(headings[place]) > 1:
            raise InputError(path, f"two columns are headed '{cells[place]}'", line)


def _body(
    path: Path, rows: Iterator[tuple[int, list[str]]], header: list[str], places: Mapping[str, int]
) -> Iterator[Row]:
    for line, cells in rows:
        if any(cells[len(header) :]):
            cause = "has more cells than the header; put quotes round any value that holds the separator"
            raise InputError(path, cause, line)
        if cells != header:  # as where two exports were joined
            padded = cells + [""] * len(header)
            yield line, {name: padded[place] for name, place in places.items()}
