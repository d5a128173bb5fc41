"""A researcher's spreadsheet of recordings: which file is whose visit, in which room."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from homebody.core.errors import InputError
from homebody.core.trial import Trial
from homebody.formats.sheet import Row, plain, read_sheet
from homebody.formats.times import decimal_mark
from homebody.formats.trials import TRIAL_COLUMNS, read_trial

MAX_ROWS = 100_000
PART_SEPARATOR = " + "
_COLUMNS = {
    "file": ("file", "filename", "filepath", "path", "videofile", "video", "recording"),
    "participant": ("participant", "participantid", "subject", "subjectid", "patient", "patientid", "id"),
    "visit": ("visit", "visitid", "session", "timepoint"),
    "condition": ("condition",),
    "room": ("room", "roomfile"),
    "camera": ("camera",),
    **TRIAL_COLUMNS,
}
_NOT_LABELS = {"file", "room", *TRIAL_COLUMNS}
_GROUPING = {"participant", "visit", "condition"}  # in these, p01 is P01
_EMPTY = {"", "-", "–", "n/a", "#n/a"}


@dataclass(frozen=True)
class Entry:
    """One recording to analyse. Without `labels`, it keeps those and the trials that it has in the study."""

    paths: tuple[Path, ...]
    room: Path | None = None
    labels: dict[str, str] | None = None
    trials: tuple[Trial, ...] = ()

    @property
    def camera(self) -> str | None:
        """Among those of a Frigate file."""
        return (self.labels or {}).get("camera")


def read_manifest(path: Path) -> list[Entry]:
    """A file has a row for each of its trials. Paths are from the manifest's folder."""
    sheet = read_sheet(path, _COLUMNS, required=("file",), keep_others=True)
    if len(sheet.rows) > MAX_ROWS:
        raise InputError(path, f"has {len(sheet.rows):,} rows; the limit is {MAX_ROWS:,}")
    mark = decimal_mark(
        cells.get(name, "") for _, cells in sheet.rows for name in ("go_s", "start_s", "end_s")
    )
    by_file: dict[tuple[Path, ...], list[Row]] = {}
    spellings: dict[tuple[str, str], str] = {}
    for line, written in sheet.rows:
        cells = {name: cell for name, cell in written.items() if cell.lower() not in _EMPTY}
        if _is_remark(cells, list(sheet.headings), path.parent):
            continue
        if "file" not in cells:
            raise InputError(path, "this row names no file", line)
        for name in cells.keys() & _GROUPING:
            cells[name] = spellings.setdefault((name, cells[name].casefold()), cells[name])
        by_file.setdefault(_parts(cells["file"], path.parent), []).append((line, cells))
    if not by_file:
        raise InputError(path, "has a header, but no recordings")
    return [_entry(path, files, rows, mark) for files, rows in by_file.items()]


def _is_remark(cells: Mapping[str, str], columns: Sequence[str], folder: Path) -> bool:
    """A subtitle, a footnote, a comment or a row of totals."""
    text = cells.get("file") or next(iter(cells.values()), "")
    if "file" in cells and ((file := _locate(text, folder)).exists() or file.suffix[1:].isalnum()):
        return False
    lone = len(cells) == 1 < len(columns) and " " in text
    return lone or text.startswith("#") or plain(text) in ("", "total", "totals", "sum")


def _parts(cell: str, folder: Path) -> tuple[Path, ...]:
    whole = _locate(cell, folder)
    return (whole,) if whole.exists() else tuple(_locate(part, folder) for part in cell.split(PART_SEPARATOR))


def _locate(cell: str, folder: Path) -> Path:
    """Windows copies a path with backslashes, and in quotes."""
    return folder / cell.strip('" ').replace("\\", "/")


def _entry(manifest: Path, files: tuple[Path, ...], rows: list[Row], mark: str | None) -> Entry:
    labels = [{name: cell for name, cell in cells.items() if name not in _NOT_LABELS} for _, cells in rows]
    shared = {name: cell for name, cell in labels[0].items() if all(own.get(name) == cell for own in labels)}
    trials: dict[str, Trial] = {}
    room = None
    for (line, cells), own in zip(rows, labels, strict=True):
        try:
            trial = read_trial(cells, mark)
            room = _room(cells.get("room"), manifest.parent, room)
        except ValueError as error:
            raise InputError(manifest, str(error), line) from None
        trial = replace(trial, labels={name: cell for name, cell in own.items() if name not in shared})
        if trials.setdefault(repr(replace(trial, labels={}, condition=None)), trial) != trial:
            cause = (
                f"{cells['file']} is also on line {rows[0][0]}, and no test, time or person tells them apart"
            )
            raise InputError(manifest, cause, line)
    if room:  # its folder counts too, since each home may have a room.toml
        shared["room"] = room.as_posix().removeprefix(f"{manifest.parent.as_posix()}/").removesuffix(".toml")
    return Entry(files, room, shared, tuple(trials.values()))


def _room(cell: str | None, folder: Path, earlier: Path | None) -> Path | None:
    """A bare name, such as kitchen, is that room file beside the manifest."""
    if not cell:
        return earlier
    room = next((path for end in ("", ".toml") if (path := _locate(cell + end, folder)).is_file()), None)
    if room is None:
        raise ValueError(f"the room '{cell}' is no file: neither {_locate(cell, folder)} nor that with .toml")
    if earlier and earlier != room:
        raise ValueError(f"this file was given another room, {earlier}, on an earlier line")
    return room
