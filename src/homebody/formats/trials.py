"""The columns of a manifest that describe a trial of a clinical test."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from homebody.core.trial import Trial
from homebody.formats.sheet import plain
from homebody.formats.times import parse_seconds

# The plain headings that each column may have, the best first.
TRIAL_COLUMNS = {
    "test": ("test",),
    "go_s": ("gos", "go", "gotime", "gotimes"),
    "start_s": ("starts", "trialstart", "trialstarts"),
    "end_s": ("ends", "trialend", "trialends"),
    "person": ("person",),
    "marks": ("marks", "coursemarks"),
    "course_m": ("coursem", "courselength", "courselengthm", "lengthm", "distancem"),
}
_TESTS = {
    "tug": "tug timedupandgo timedupgo",
    "gait": "gait gaitspeed walk walking walkingspeed",
    "chair-stand": "chairstand chairstands fivechairstands sittostand 5sts 5xsts 5xsst ftsst ftsts",
    "iadl": "iadl iadls dailyactivities",
    "night": "night nights",
}
_TEST_NAMES = {spelling: test for test, spellings in _TESTS.items() for spelling in spellings.split()}
_METRES = {"": 1.0, "m": 1.0, "cm": 0.01, "ft": 0.3048}
_NUMBER = r"-?(?:\d+(?:{0}\d+)?|{0}\d+)"


def read_trial(cells: Mapping[str, str], mark: str | None = None) -> Trial:
    """From the filled cells of one row, by the keys of `TRIAL_COLUMNS`. `mark` is the file's decimal mark.

    Raises `ValueError` with the column and the cause.
    """
    readers: dict[str, Callable[[str], Any]] = {
        "test": lambda cell: _TEST_NAMES.get(plain(cell), cell),
        **dict.fromkeys(("go_s", "start_s", "end_s"), lambda cell: parse_seconds(cell, mark)),
        "person": _person,
        "marks": _marks,
        "course_m": _metres,
        "condition": str,
    }
    values = {}
    for column, read in readers.items():
        if cell := cells.get(column, "").strip():
            try:
                values[column] = read(cell)
            except ValueError as error:
                raise ValueError(f"{column} '{cell}' {error}") from None
    return Trial(**values)


def _person(cell: str) -> int:
    if number := re.fullmatch(r"(?:person)?\s*(\d+)(?:[.,]0+)?", cell.lower()):
        return int(number[1])
    raise ValueError("is not a person's number, as in events.csv; a name belongs in the column participant")


def _marks(cell: str) -> tuple[tuple[float, float], ...]:
    numbers = re.findall(_NUMBER.format(r"\." if "." in cell else ","), cell)
    if len(numbers) != 4:
        raise ValueError("is not two places in the picture, such as 0.1 0.8 0.9 0.8")
    x0, y0, x1, y1 = (float(number.replace(",", ".")) for number in numbers)
    return (x0, y0), (x1, y1)


def _metres(cell: str) -> float:
    length = re.fullmatch(rf"({_NUMBER.format('[.,]')})\s*([a-z]*)", cell.lower())
    if not length or length[2] not in _METRES:
        raise ValueError("is not a length, such as 4, 4 m or 8 ft")
    return float(length[1].replace(",", ".")) * _METRES[length[2]]
