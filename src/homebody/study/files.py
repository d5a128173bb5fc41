"""Writing files so that a crash leaves the old one or the new one, never a part."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from homebody.core.errors import HomebodyError

PARTIAL_PREFIX = ".homebody-partial-"


class StorageError(HomebodyError):
    """The disk or the database failed, so going on to the next recording would not help."""


@contextmanager
def storage_errors(path: Path, action: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as error:
        cause = getattr(error, "strerror", None) or error
        raise StorageError(f"{path}: cannot be {action}: {cause}") from error


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Around the parsing of what the database holds, which SQLite does not check."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise damaged(path, "it holds something that Homebody did not write") from error


def damaged(path: Path, fault: str) -> StorageError:
    return StorageError(f"{path}: damaged: {fault}; restore a copy, or analyze into a new folder")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block finishes."""
    partial = path.with_name(PARTIAL_PREFIX + uuid4().hex)
    with storage_errors(path, "written"):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding=encoding, errors="replace", newline="")
