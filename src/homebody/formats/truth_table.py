"""A person's coding, from a table with a row for each event, or for each start and stop."""

from dataclasses import replace
from pathlib import Path

from homebody.core.coding import NONE, CodedEvent, Coding
from homebody.core.errors import InputError
from homebody.formats.exchange import noted_partner, noted_probability
from homebody.formats.sheet import Sheet, plain, read_sheet
from homebody.formats.switches import Change, Switch, pair_switches
from homebody.formats.times import UNITS_S, decimal_mark, parse_seconds

_NAMES = {
    "recording": "recording video observationid observation file filename clip session visit",
    "person": "person subject who actor individual participant patient resident name",
    "activity": "activity behavior behaviour action task label event code annotation class state",
    "start_s": "start begin onset from time",
    "end_s": "end stop offset finish to until",
    "duration_s": "duration length",
}
_TIMES = ("start_s", "end_s", "duration_s")
_NOTATIONS = {"": 1.0, **UNITS_S, **dict.fromkeys(("hhmmss", "hmmss", "mmss", "hhmmssms", "ssmsec"), 1.0)}
# Each plain heading of a column of times, with the seconds in its unit.
_TIME_HEADINGS = {
    column: {
        f"{stem}{notation}": unit_s
        for name in _NAMES[column].split()
        for stem in (name, f"{name}time", f"time{name}")
        for notation, unit_s in _NOTATIONS.items()
    }
    for column in _TIMES
}
_COLUMNS = {
    column: list(_TIME_HEADINGS.get(column, ()))
    or [name + ending for name in names.split() for ending in ("", "name", "id")]
    for column, names in _NAMES.items()
}
# What BORIS's exports and events.csv hold besides. The old tabular export has the first two above its header.
_EXTRAS = {
    "observation": ("observationid",),
    "offset_s": ("timeoffsets",),
    "change": ("status", "behaviortype"),
    "media": ("mediafilename", "mediafilepath", "mediafile"),
    "modifier": ("modifier1", "modifiers", "modifier"),
    "comment": ("commentstart", "comment"),
    "probability": ("probability",),
    "partner": ("otherperson",),
}
_CHANGES: dict[str, Change] = {"start": "start", "stop": "stop", "point": "point"}
_EMPTY = {"", "-", "–", "na", "n/a", "#n/a", "nan", "null", "no focal subject"}


def read_table(path: Path) -> Coding:
    sheet = _settle_offset(read_sheet(path, _COLUMNS | _EXTRAS, required=("activity", "start_s")))
    whole_events = bool(sheet.headings.keys() & {"end_s", "duration_s"})
    if not whole_events and "change" not in sheet.headings:
        raise InputError(path, "no column is headed end_s or duration_s")
    mark = decimal_mark(cells.get(column, "") for _, cells in sheet.rows for column in (*_TIMES, "offset_s"))
    above = {plain(cells[0]): cells[1] for cells in sheet.titles if len(cells) > 1}
    stated = {
        column: above[names[0]]
        for column in ("observation", "offset_s")
        if (names := _EXTRAS[column])[0] in above
    }
    events, switches = [], []
    for line, written in sheet.rows:
        cells = {column: cell for column, cell in written.items() if cell.lower() not in _EMPTY}
        if _is_remark({column: cell for column, cell in cells.items() if column in _NAMES}):
            continue
        try:
            event = _with_extras(_event(cells, sheet, mark, line, whole_events), stated | cells, mark)
            if whole_events:
                events.append(event)
            else:
                switches.append(Switch(event, cells.get("modifier", ""), _change(cells, sheet)))
        except ValueError as error:
            raise InputError(path, str(error), line) from None
    if not events and not switches:
        raise InputError(path, "has a header, but no events")
    return Coding(str(path), tuple(events)) if whole_events else pair_switches(str(path), switches)


def _settle_offset(sheet: Sheet) -> Sheet:
    """'Time offset (s)' is the observation's in BORIS's tables, and elsewhere an event's end."""
    if sheet.headings.get("end_s") != sheet.headings.get("offset_s"):
        return sheet

    def settled(cells: dict[str, str]) -> dict[str, str]:
        wrong = "end_s" if "change" in sheet.headings else "offset_s"
        return {column: cell for column, cell in cells.items() if column != wrong}

    return Sheet(
        settled(sheet.headings), [(line, settled(cells)) for line, cells in sheet.rows], sheet.titles
    )


def _change(cells: dict[str, str], sheet: Sheet) -> Change:
    if change := _CHANGES.get(plain(cells.get("change", ""))):
        return change
    raise ValueError(
        f"no column is headed end_s or duration_s, and {sheet.headings['change']} is not START or STOP"
    )


def _with_extras(event: CodedEvent, cells: dict[str, str], mark: str | None) -> CodedEvent:
    """BORIS adds an observation's offset to each time in its video."""
    offset = cells.get("offset_s") or "0"
    try:
        offset_s = parse_seconds(offset.removeprefix("-"), mark) * (-1 if offset[0] == "-" else 1)
    except ValueError as error:
        raise ValueError(f"the time offset '{offset}' {error}") from None
    if offset_s:
        event = replace(
            event, start_s=round(event.start_s - offset_s, 3), end_s=round(event.end_s - offset_s, 3)
        )
    return replace(
        event,
        recording=event.recording or cells.get("observation", ""),
        probability=noted_probability(f"p={cells.get('probability')} {cells.get('comment')}"),
        partner=cells.get("partner") or noted_partner(cells.get("modifier", "")),
        media=cells.get("media", ""),
    )


def _is_remark(cells: dict[str, str]) -> bool:
    """A subtitle, a footnote, a comment or a row of totals."""
    first = next((cells[column] for column in _NAMES if column in cells), "")
    lone = len(cells) == 1 and not any(character.isdigit() for character in cells.get("start_s", ""))
    totals = plain(first) in ("total", "totals", "sum") and not cells.keys() >= {"recording", "activity"}
    return not cells or lone or totals


def _event(cells: dict[str, str], sheet: Sheet, mark: str | None, line: int, has_end: bool) -> CodedEvent:
    def seconds(column: str) -> float:
        heading = sheet.headings[column]
        if column not in cells:
            raise ValueError(f"{heading} has no value")
        try:
            return parse_seconds(cells[column], mark, _TIME_HEADINGS[column][plain(heading)])
        except ValueError as error:
            raise ValueError(f"{heading} '{cells[column]}' {error}") from None

    if "activity" not in cells:
        raise ValueError(f"{sheet.headings['activity']} is empty; write {NONE} for a time with no activity")
    start_s = seconds("start_s")
    by_end = "end_s" in cells or "duration_s" not in sheet.headings
    end_s = start_s if not has_end else seconds("end_s") if by_end else start_s + seconds("duration_s")
    if end_s < start_s:
        raise ValueError(f"the event ends ({cells['end_s']}) before it starts ({cells['start_s']})")
    return CodedEvent(
        cells.get("recording", ""), cells.get("person", ""), cells["activity"], start_s, end_s, line
    )
