"""The log of corrections. Rows are only ever added, so writers need no lock but the database's own."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter

from homebody.study import folder
from homebody.study.review.changes import Change, Correction, Undo

_CHANGES = TypeAdapter(tuple[Change, ...])


def append(study: Path, recording: str, summary: str, changes: Sequence[Change]) -> int:
    made = datetime.now(UTC).isoformat(timespec="seconds")
    row = (recording, made, summary, _CHANGES.dump_json(tuple(changes)).decode())
    with folder.transaction(study, "written") as database:
        folder.begin_change(database)
        return database.execute("INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0


def read(database: sqlite3.Connection, recording: str, until: int | None = None) -> list[Correction]:
    """In the order in which they were made, each with what the latest undo or redo said of it."""
    if not folder.has_corrections(database):
        return []
    query = "SELECT number, made, summary, changes FROM corrections WHERE recording = ? ORDER BY number"
    corrections: dict[int, Correction] = {}
    for number, made, summary, text in database.execute(query, (recording,)):
        if until is not None and number > until:
            break
        match changes := _CHANGES.validate_json(text):
            case (Undo(target, undone),):
                corrections[target] = replace(corrections[target], undone=undone)
            case _:
                corrections[number] = Correction(number, made, summary, changes)
    return list(corrections.values())


def latest(database: sqlite3.Connection, recording: str | None = None) -> dict[str, int]:
    """The number of the last row of each recording that has any, or only of this one."""
    if not folder.has_corrections(database):
        return {}
    clause, values = ("", ()) if recording is None else ("WHERE recording = ?", (recording,))
    query = f"SELECT recording, MAX(number) FROM corrections {clause} GROUP BY recording"
    return dict(database.execute(query, values))
