"""The study's layout on disk, its database and its format version."""

import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from homebody.core.errors import InputError
from homebody.study.files import PARTIAL_PREFIX, damaged, replacing, storage_errors

FORMAT = 3
FIRST_FORMAT = 1  # which a study keeps until a recording is saved or corrected in it
APPLICATION_ID = int.from_bytes(b"HmBd")  # tells our database from another of the same name
BUSY_TIMEOUT_S = 60

DATABASE = "study.sqlite"
JOURNAL = "watch.sqlite"
LOCK = ".homebody-lock"
EVENTS = "events.csv"
REPORT = "report.html"
TABLES = "tables"
OVERLAYS = "overlays"

_TABLE_FILE = re.compile(r"(?P<token>[0-9a-f]{32})\.\w+\.parquet")
_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FIRST_FORMAT};
BEGIN;
CREATE TABLE recordings (
    name TEXT PRIMARY KEY,
    recording TEXT NOT NULL,
    observations TEXT NOT NULL,
    findings TEXT NOT NULL,
    camera TEXT NOT NULL,
    notices TEXT NOT NULL
);
CREATE TABLE events (
    recording TEXT NOT NULL,
    person INTEGER,
    activity TEXT NOT NULL,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    duration_s REAL NOT NULL,
    probability REAL,
    more TEXT NOT NULL
);
CREATE INDEX events_by_recording ON events (recording);
CREATE TABLE derived (
    recording TEXT NOT NULL,
    kind TEXT NOT NULL,
    version TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (recording, kind)
);
COMMIT;
"""
_CORRECTIONS = (
    """CREATE TABLE corrections (
        number INTEGER PRIMARY KEY,
        recording TEXT NOT NULL,
        made TEXT NOT NULL,
        summary TEXT NOT NULL,
        changes TEXT NOT NULL
    )""",
    "CREATE INDEX corrections_by_recording ON corrections (recording)",
)


@contextmanager
def transaction(folder: Path, action: str = "read") -> Iterator[sqlite3.Connection]:
    """A connection whose changes are committed together if the block finishes."""
    address = f"{(folder / DATABASE).absolute().as_uri()}?mode=rw"  # never creates one
    with (
        storage_errors(folder / DATABASE, action),
        closing(sqlite3.connect(address, timeout=BUSY_TIMEOUT_S, uri=True)) as database,
        database,
    ):
        yield database


def has_corrections(database: sqlite3.Connection) -> bool:
    return database.execute("PRAGMA user_version").fetchone()[0] > FIRST_FORMAT


def begin_change(database: sqlite3.Connection) -> None:
    """It raises the format too, since an older version would drop corrections or ignore appearance."""
    database.execute("BEGIN IMMEDIATE")
    for statement in () if has_corrections(database) else _CORRECTIONS:
        database.execute(statement)
    database.execute(f"PRAGMA user_version = {FORMAT}")


def check_format(folder: Path) -> None:
    if not (folder / DATABASE).is_file():
        cause = f"not a study: it has no {DATABASE}" if folder.exists() else "no such study"
        raise InputError(folder, cause)
    with transaction(folder) as database:
        (application,) = database.execute("PRAGMA application_id").fetchone()
        (version,) = database.execute("PRAGMA user_version").fetchone()
        found = _columns(database)
    if application != APPLICATION_ID:
        raise InputError(folder, f"not a study: its {DATABASE} was not made by Homebody")
    if version > FORMAT:
        raise InputError(folder, f"the study has format {version}, newer than {FORMAT}; upgrade Homebody")
    with closing(sqlite3.connect(":memory:")) as model:
        model.executescript(_SCHEMA)
        if version > FIRST_FORMAT:
            begin_change(model)
        if missing := [column for column in _columns(model) if column not in found]:
            raise damaged(folder / DATABASE, "its table {} lacks the column {}".format(*missing[0]))


def _columns(database: sqlite3.Connection) -> list[tuple[str, str]]:
    query = "SELECT own.name, part.name FROM sqlite_master own, pragma_table_info(own.name) part"
    return database.execute(query).fetchall()


def check_usable(folder: Path) -> None:
    """A study may share a folder with other files, but may take the place of none."""
    if folder.exists() and not folder.is_dir():
        raise InputError(folder, "is a file, and a study is a folder")
    taken = [name for name in (EVENTS, REPORT, TABLES, OVERLAYS) if (folder / name).exists()]
    if (folder / DATABASE).exists():
        check_format(folder)
        with transaction(folder) as database:  # or the tables of a recording that it has lost would be swept
            if database.execute("PRAGMA integrity_check(recordings)").fetchone() != ("ok",):
                raise damaged(folder / DATABASE, "its list of recordings is broken")
    elif taken:
        raise InputError(
            folder, f"not a study, and its {taken[0]} would be overwritten; choose another folder"
        )


def create_database(folder: Path) -> None:
    with replacing(folder / DATABASE) as partial, closing(sqlite3.connect(partial)) as database:
        database.executescript(_SCHEMA)
        begin_change(database)
        database.commit()


def sweep(folder: Path, tokens_in_use: Collection[str]) -> None:
    """Delete tables that have been replaced, and what a killed command left half written."""
    with storage_errors(folder, "written"):
        for pattern in (f"{PARTIAL_PREFIX}*", f"{OVERLAYS}/**/{PARTIAL_PREFIX}*"):
            for path in list(folder.glob(pattern)):
                path.unlink()
        for path in list(folder.glob(f"{TABLES}/*")):
            table = _TABLE_FILE.fullmatch(path.name)
            if path.name.startswith(PARTIAL_PREFIX) or (table and table["token"] not in tokens_in_use):
                path.unlink()
