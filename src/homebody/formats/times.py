"""Times from the start of a recording, as people write them."""

import re
import unicodedata
from collections.abc import Iterable

UNITS_S = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "milliseconds"), 0.001),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hour", "hours"), 3600.0),
}
_CLOCK = re.compile(r"(?:(\d+):(?=\d\d?:))?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_AMOUNT = re.compile(r"(\d[\d.,]*(?:e[+-]?\d{1,2})?|[.,]\d+)([a-z]*)")
_GROUPED = r"[1-9]\d{{0,2}}(?:[{}]\d{{3}})+"  # thousands, such as 1,234
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that a file's numbers show, unless they all read both ways, as 1,234 does, or show both."""
    numbers = (number for cell in cells for number in re.findall(r"\d*(?:[.,]\d+)+", cell))
    marks = {re.findall(r"[.,]", number)[-1] for number in numbers if not _EITHER_WAY.fullmatch(number)}
    return marks.pop() if len(marks) == 1 else None


def parse_seconds(cell: str, mark: str | None, unit_s: float = 1.0) -> float:
    """`75.5`, `75,5`, `1:15.5`, `0:01:15.5` or `1 min 15.5 s`. Raises `ValueError` with the cause."""
    text = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", cell).lower()).removeprefix("+")
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return 3600 * hours + 60 * minutes + seconds
    amounts = _AMOUNT.findall(text)
    units = [unit for _, unit in amounts]
    whole = text and "".join(number + unit for number, unit in amounts) == text
    if not whole or (units != [""] and not UNITS_S.keys() >= set(units)):
        raise ValueError("is not a time from the start of the recording, such as 75.5 or 0:01:15.5")
    return sum(_number(number, mark) * UNITS_S.get(unit, unit_s) for number, unit in amounts)


def _number(text: str, mark: str | None) -> float:
    if mark is None and _EITHER_WAY.fullmatch(text) and "," in text:
        raise ValueError(
            "may have a decimal comma or a thousands mark; write it with a point, or with neither"
        )
    for decimal, thousands in (".,", ",."):
        grouped = re.fullmatch(f"{_GROUPED.format(thousands)}([{decimal}]\\d*)?", text)
        if grouped and (mark == decimal or grouped[1]):
            text = text.replace(thousands, "")
            break
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError("is not a number") from None
