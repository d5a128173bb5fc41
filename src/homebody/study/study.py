"""A study: recordings, what was observed in them and what was concluded."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict
from functools import partial
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout
from pydantic import BaseModel, TypeAdapter

from homebody.core.camera import Camera
from homebody.core.errors import InputError, suggest
from homebody.core.events import Findings
from homebody.core.observations import Observations
from homebody.study import event_rows, folder, tables
from homebody.study.files import StorageError, decoding, storage_errors
from homebody.study.recording import Recording
from homebody.study.review import log, stored
from homebody.study.review.changes import Change, Correction
from homebody.study.review.pieces import renumber_moments

_RECORDING = TypeAdapter(Recording)
_CAMERA = TypeAdapter(Camera)
_UNSCORED = "unscored"  # the kind of derived row whose version is the token of observations without findings
LABEL_COLUMNS = ("participant", "visit", "condition")


class Study:
    """A folder of results. It holds nothing in memory, so what it answers is always current."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.events_path = path / folder.EVENTS
        self.report_path = path / folder.REPORT
        self.overlays_path = path / folder.OVERLAYS

    def __repr__(self) -> str:
        return f"Study.open({str(self.path)!r})"

    @staticmethod
    def exists(path: Path) -> bool:
        return (path / folder.DATABASE).exists()

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        folder.check_format(Path(path))
        return cls(Path(path))

    @classmethod
    @contextmanager
    def edit(cls, path: str | PathLike[str], on_wait: Callable[[], None] = lambda: None) -> Iterator[Self]:
        """Open a study for changing, making it if need be. A second editor waits for the first."""
        path = Path(path)
        lock = FileLock(path / folder.LOCK, thread_local=False)
        with storage_errors(path, "written"):
            folder.check_usable(path)
            path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                on_wait()
                lock.acquire()
        try:
            if not cls.exists(path):
                folder.create_database(path)
            study = cls(path)
            try:
                yield study
            finally:
                study._sweep()
        finally:
            lock.release()

    @property
    def recordings(self) -> dict[str, Recording]:
        """By name, in the order in which they were added."""
        rows = self._query("SELECT name, recording FROM recordings ORDER BY rowid")
        return {name: self._parse(text) for name, text in rows}

    def recording(self, name: str) -> Recording:
        (text,) = self._row(name, "recording")
        return self._parse(text)

    @property
    def events(self) -> pd.DataFrame:
        """Every recording's events, as in `events.csv` but with no text escaped and no number rounded."""
        rows = {name: list(own) for name, own in groupby(self._all_machine_rows(), lambda row: row[0])}
        rows |= {name: self.digest(name)["rows"] for name in self.corrected}
        labelled = self._query(
            "SELECT name, json_extract(recording, '$.labels') FROM recordings ORDER BY rowid"
        )
        with self._decoding():
            labels = {name: json.loads(text or "{}") for name, text in labelled}
            events = event_rows.from_rows([row for name in labels for row in rows.get(name, ())])
        for column in LABEL_COLUMNS:
            if values := {name: own[column] for name, own in labels.items() if column in own}:
                events[column] = events["recording"].map(values).astype("str")
        return events

    @property
    def machine_events(self) -> pd.DataFrame:
        """The events as they were found, with no correction."""
        with self._decoding():
            return event_rows.from_rows(self._all_machine_rows())

    @property
    def corrected(self) -> list[str]:
        """The recordings that have ever been corrected."""
        with folder.transaction(self.path) as database:
            return list(log.latest(database))

    @property
    def revisions(self) -> dict[str, str]:
        """For each recording, a text that changes whenever it is saved or corrected."""
        with folder.transaction(self.path) as database:
            tokens = database.execute("SELECT name, findings FROM recordings ORDER BY rowid").fetchall()
            latest = log.latest(database)
        return {name: stored.revision(token, latest.get(name)) for name, token in tokens}

    def revision(self, name: str) -> str:
        (token,) = self._row(name, "findings")
        return stored.revision(token, self._latest_correction(name))

    def snapshot(self, name: str, until: int | None = None) -> stored.Snapshot:
        """The recording's corrections, up to that number, and what they make of the machine's output."""
        self._row(name, "name")
        with self._decoding():
            return stored.Snapshot.read(self.path, name, until)

    def correct(self, name: str, summary: str, changes: Sequence[Change]) -> int:
        """Add a correction, and give its number. It needs no `edit`, so it never waits for a command."""
        self._row(name, "name")
        return log.append(self.path, name, summary, changes)

    def rows(self, name: str) -> list[tuple[Any, ...]]:
        """One recording's events, corrected, for `event_rows.from_rows`."""
        return self.machine_rows(name) if self._latest_correction(name) is None else self.digest(name)["rows"]

    def machine_rows(self, name: str) -> list[tuple[Any, ...]]:
        return self._query("SELECT * FROM events WHERE recording = ? ORDER BY rowid", name)

    def corrections(self, name: str) -> list[Correction]:
        with self._decoding(), folder.transaction(self.path) as database:
            return log.read(database, name)

    def digest(self, name: str) -> dict[str, Any]:
        """A corrected recording's `rows` of events and their `tally`, without replaying it each time."""
        return json.loads(self.derive(name, *stored.DIGEST, lambda: self.snapshot(name).digest(name)))

    def observations(self, name: str, joints: bool = True) -> Observations:
        """As perceived, uncorrected. The joints are most of the table, so leave them out if not needed."""
        text, token = self._row(name, "recording, observations")
        return tables.read_observations(self.path, token, self._parse(text).scene, joints)

    def moments(self, name: str, spans: Sequence[tuple[int, float, float]]) -> list[pd.DataFrame]:
        """For each person, start and end in seconds, those rows of `people`, with their `time_s`."""
        (token,) = self._row(name, "observations")
        read = partial(tables.read_moments, self.path, token)
        if self._latest_correction(name) is None:
            return read(spans)
        return renumber_moments(read, spans, self.snapshot(name).review.pieces)

    def notices(self, name: str) -> tuple[str, ...]:
        (text,) = self._row(name, "notices")
        with self._decoding():
            return tuple(json.loads(text))

    def findings(self, name: str) -> Findings:
        """With the recording's corrections, and without its examiners."""
        findings = self.machine_findings(name)
        if self._latest_correction(name) is None:
            return findings
        return stored.correct_findings(findings, self.snapshot(name).review)

    def machine_findings(self, name: str) -> Findings:
        token, text = self._row(name, "findings, camera")
        with self._decoding():
            events = event_rows.from_rows(self.machine_rows(name)).drop(columns="recording")
            camera = _CAMERA.validate_json(text)
        people, explained = tables.read_curves(self.path, token), tables.read_reasons(self.path, token)
        return Findings(events, people, camera, self.notices(name), *explained)

    def save(
        self, recording: Recording, findings: Findings, observations: Observations | None = None
    ) -> None:
        """Add or replace a recording, wholly or not at all. Without `observations`, its stored ones stay."""
        name = recording.name
        if observations is None:
            (observed,) = self._row(name, "observations")
        else:
            observed = tables.write_observations(self.path, observations)
        found = tables.write_findings(self.path, findings)
        row = (name, _json(asdict(recording)), observed, found, _json(asdict(findings.camera)))
        with folder.transaction(self.path, "written") as database:
            folder.begin_change(database)
            database.execute(
                "INSERT INTO recordings VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (name) DO UPDATE SET "
                "recording = excluded.recording, observations = excluded.observations, "
                "findings = excluded.findings, camera = excluded.camera, notices = excluded.notices",
                (*row, _json(findings.notices)),
            )
            database.execute("DELETE FROM derived WHERE recording = ?", (name,))
            database.execute("DELETE FROM events WHERE recording = ?", (name,))
            database.executemany(
                "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                event_rows.to_rows(name, findings.events),
            )

    def remove(self, names: Iterable[str]) -> None:
        """Within `edit`: all of these recordings or none, with their corrections, tables and overlays.

        A name that the study lacks is passed over. The recordings' own files stay.
        """
        gone = [(name,) for name in self.revisions.keys() & set(names)]
        with folder.transaction(self.path, "written") as database:
            database.execute("PRAGMA secure_delete = ON")
            database.executemany("DELETE FROM recordings WHERE name = ?", gone)
            for table in ("events", "derived", *["corrections"] * folder.has_corrections(database)):
                database.executemany(f"DELETE FROM {table} WHERE recording = ?", gone)
        with storage_errors(self.overlays_path, "written"):
            for (name,) in gone:
                (self.overlays_path / f"{name}.mp4").unlink(missing_ok=True)
        self._sweep()

    def arrange(self, names: Sequence[str]) -> None:
        """Put those of these recordings that the study has in this order, in the places that they hold."""
        with folder.transaction(self.path, "written") as database:
            database.execute("BEGIN IMMEDIATE")
            places = dict(database.execute("SELECT name, rowid FROM recordings"))
            known = [name for name in dict.fromkeys(names) if name in places]
            moves = zip(sorted(-places[name] for name in known)[::-1], known, strict=True)
            database.executemany("UPDATE recordings SET rowid = ? WHERE name = ?", moves)  # out of the way
            database.execute("UPDATE recordings SET rowid = -rowid WHERE rowid < 0")

    def set_aside(self, recording: Recording, observations: Observations) -> None:
        """Keep observations that could not be scored, out of the results, until the recording is saved."""
        row = (
            recording.name,
            _UNSCORED,
            tables.write_observations(self.path, observations),
            _json(asdict(recording)),
        )
        with folder.transaction(self.path, "written") as database:
            folder.begin_change(database)
            database.execute("INSERT OR REPLACE INTO derived VALUES (?, ?, ?, ?)", row)

    def unscored(self, name: str, content: str, perception: str) -> Observations | None:
        """What was set aside, if it came from this content and perception."""
        kept = self._query(
            "SELECT version, text FROM derived WHERE (recording, kind) = (?, ?)", name, _UNSCORED
        )
        for token, text in kept:
            recording = self._parse(text)
            if (recording.content, recording.perception) == (content, perception):
                with suppress(InputError):  # damaged: perceiving again repairs it
                    return tables.read_observations(self.path, token, recording.scene, joints=True)
        return None

    def derive(self, name: str, kind: str, version: str, make: Callable[[], str]) -> str:
        """Text made from one recording, kept until that is saved or corrected, or `version` changes."""
        version = f"{version} {self.revision(name)}"
        kept = self._query("SELECT version, text FROM derived WHERE (recording, kind) = (?, ?)", name, kind)
        if kept and kept[0][0] == _seal(version, str(kept[0][1])):
            return kept[0][1]
        text = make()
        row = name, kind, _seal(version, text), text
        with suppress(StorageError), folder.transaction(self.path, "written") as database:  # read-only
            database.execute("INSERT OR REPLACE INTO derived VALUES (?, ?, ?, ?)", row)
        return text

    def _sweep(self) -> None:
        in_use = self._query("SELECT observations, findings FROM recordings")
        in_use += self._query("SELECT version FROM derived WHERE kind = ?", _UNSCORED)
        folder.sweep(self.path, {token for row in in_use for token in row})

    def _decoding(self) -> AbstractContextManager[None]:
        return decoding(self.path / folder.DATABASE)

    def _parse(self, text: str) -> Recording:
        with self._decoding():
            return _RECORDING.validate_python(json.loads(text))

    def _query(self, statement: str, *values: str) -> list[tuple[Any, ...]]:
        with folder.transaction(self.path) as database:
            return database.execute(statement, values).fetchall()

    def _row(self, name: str, columns: str) -> tuple[Any, ...]:
        rows = self._query(f"SELECT {columns} FROM recordings WHERE name = ?", name)
        if not rows:
            raise InputError(self.path, f"no recording is called '{name}'{suggest(name, self.recordings)}")
        return rows[0]

    def _all_machine_rows(self) -> list[tuple[Any, ...]]:
        return self._query(
            "SELECT events.* FROM events JOIN recordings ON name = events.recording "
            "ORDER BY recordings.rowid, events.rowid"
        )

    def _latest_correction(self, name: str) -> int | None:
        with folder.transaction(self.path) as database:
            return log.latest(database, name).get(name)


def _seal(version: str, text: str) -> str:
    """With a checksum, so that a derived text that has been damaged is made again."""
    return f"{version} {zlib.crc32(text.encode(errors='replace'))}"


def _json(value: object) -> str:
    return json.dumps(value, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump()
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
