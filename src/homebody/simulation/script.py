"""The text of a script, split into statements."""

import os
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Self

from homebody.core.errors import InputError, suggest
from homebody.core.text import read_text

MOST_BYTES = 200_000
_EXAMPLES = files("homebody.simulation") / "scripts"
_STATEMENT = re.compile(
    r"(?:(?:(?P<then>then)\s+|at\s+(?P<at>\S+)\s+)?(?P<who>[^\s:]+)\s*:)?(?P<words>[^:]*)"
)


class ScriptError(Exception):
    """A statement that cannot be carried out. Whoever runs the script adds the file and the line."""


@dataclass(frozen=True, slots=True)
class Statement:
    """`[then | at SECONDS] [who:] verb words...`. Without `who` it describes the scene."""

    line: int
    who: str | None
    verb: str
    words: tuple[str, ...]
    at: str | None
    then: bool


@dataclass(frozen=True, slots=True)
class Script:
    text: str
    name: str = "script"  # of the recording
    path: Path | None = None

    @classmethod
    def load(cls, path_or_example: Path | str) -> Self:
        """A script file, or a shipped example by its name."""
        path, name = Path(path_or_example), str(path_or_example)
        if name in example_names() and not path.is_file():
            return cls((_EXAMPLES / f"{name}.txt").read_text(encoding="utf-8"), name)
        if not os.access(path, os.F_OK):
            raise InputError(path, f"no such file or example{suggest(name, example_names())}")
        return cls(read_text(path, MOST_BYTES, "a script"), path.stem, path)

    def statements(self) -> list[Statement]:
        statements = []
        for number, line in enumerate(self.text.splitlines(), start=1):
            if not (text := line.partition("#")[0].strip().lower()):
                continue
            match = _STATEMENT.fullmatch(text)
            if not match or not match["words"].split():
                raise self.error("expected a line such as 'ann: sit' or 'at 30 ann: sit'", number)
            verb, *words = match["words"].split()
            statements.append(
                Statement(number, match["who"], verb, tuple(words), match["at"], bool(match["then"]))
            )
        return statements

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(self.path or self.name, cause, line)


def example_names() -> list[str]:
    return sorted(entry.name.removesuffix(".txt") for entry in _EXAMPLES.iterdir())
