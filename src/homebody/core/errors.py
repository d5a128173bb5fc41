"""Errors that users are meant to read: one line that names the file and the cause."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import Path


class HomebodyError(Exception):
    """A failure that the user can act on. The command line prints it without a traceback."""


class InputError(HomebodyError):
    """A file that cannot be used."""

    def __init__(self, path: Path | str, cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = path, cause, line

    def __str__(self) -> str:
        place = self.path if not self.line else f"{self.path}, line {self.line}"
        return f"{place}: {self.cause}"


def check_exists(path: Path) -> None:
    if not path.exists():
        raise InputError(path, "no such file or folder")


def suggest(name: str, known: Iterable[str]) -> str:
    """A clause to end a message with, offering the known name nearest to a misspelt one."""

    def likeness(other: str) -> tuple[float, bool]:
        return SequenceMatcher(None, other, name.lower()).ratio(), sorted(other) == sorted(name.lower())

    nearest = max(sorted(known, reverse=True), key=likeness, default=None)
    return "" if nearest is None else f"; the nearest name is '{nearest}'"
