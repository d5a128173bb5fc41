"""`watch.sqlite`: the alerts that are on, the messages that are yet to be delivered, and past alerts."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from homebody.core.errors import InputError
from homebody.live.dwell import Episode
from homebody.live.messages import Message
from homebody.study.files import StorageError, storage_errors
from homebody.study.folder import JOURNAL

FORMAT = 1
BUSY_TIMEOUT_S = 0.5  # an alert waits no longer for a reader
_SCHEMA = f"""
BEGIN;
CREATE TABLE state (only INTEGER PRIMARY KEY, state TEXT NOT NULL);
CREATE TABLE alerts (
    id TEXT PRIMARY KEY, alert TEXT NOT NULL, camera TEXT, title TEXT NOT NULL,
    since_s REAL NOT NULL, raised_s REAL NOT NULL, acknowledged_s REAL, ended_s REAL
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass
class State:
    timezone: str = "UTC"
    saved_s: float = 0.0
    away: bool = False
    episodes: dict[str, Episode] = field(default_factory=dict)
    outbox: dict[str, list[Message]] = field(default_factory=dict)  # by channel


@dataclass(frozen=True)
class Entry:
    id: str
    alert: str
    camera: str | None
    title: str
    since_s: float
    raised_s: float | None
    acknowledged_s: float | None
    ended_s: float | None


_STATE = TypeAdapter(State)


class Journal:
    """Each method raises `StorageError` if the disk or the file fails."""

    def __init__(self, study: Path) -> None:
        self._path = study / JOURNAL

    def load(self) -> State:
        rows = self._read("SELECT state FROM state")
        try:
            return _STATE.validate_json(rows[0][0]) if rows else State()
        except ValidationError:
            raise StorageError(f"{self._path}: cannot be read: it is damaged") from None

    def alerts(self, since_s: float) -> list[Entry]:
        """The newest first."""
        rows = self._read("SELECT * FROM alerts WHERE raised_s >= ? ORDER BY raised_s DESC", since_s)
        return [Entry(*row) for row in rows]

    def save(self, state: State, entries: Sequence[Entry]) -> None:
        """An alert and its messages are stored together or not at all."""
        with self._opened("written") as database:
            # Its room on the disk is then kept between changes, so most of them succeed on a full one.
            database.execute("PRAGMA journal_mode = PERSIST")
            if not self._format(database):
                database.executescript(_SCHEMA)
            database.execute("INSERT OR REPLACE INTO state VALUES (1, ?)", [_STATE.dump_json(state).decode()])
            rows = map(astuple, entries)
            database.executemany("INSERT OR REPLACE INTO alerts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def forget(self, before_s: float) -> None:
        if self._read("SELECT 1 FROM alerts WHERE ended_s < ?", before_s):
            with self._opened("written") as database:
                database.execute("DELETE FROM alerts WHERE ended_s < ?", [before_s])

    def _read(self, query: str, *values: float) -> list[tuple]:
        if not self._path.exists():
            return []
        with self._opened("read") as database:
            return database.execute(query, values).fetchall() if self._format(database) else []

    def _format(self, database: sqlite3.Connection) -> int:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise InputError(self._path, f"has format {version}, newer than {FORMAT}; upgrade Homebody")
        return version

    @contextmanager
    def _opened(self, action: str) -> Iterator[sqlite3.Connection]:
        with (
            storage_errors(self._path, action),
            closing(sqlite3.connect(self._path, timeout=BUSY_TIMEOUT_S)) as database,
            database,
        ):
            yield database
