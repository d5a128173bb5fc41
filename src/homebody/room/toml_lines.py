"""Where a key stands in a TOML file, which `tomllib` does not tell."""

import tomllib
import unicodedata
from collections.abc import Iterator
from typing import Any

type Place = tuple[str, ...]  # the tables down to a key, each by its `normal_name`


def normal_name(written: str) -> str:
    """`Tea corner` and `tea-corner` are `tea_corner`, which is how a rule has to write it."""
    return "_".join(unicodedata.normalize("NFKC", written).lower().replace("-", " ").split())


def find_line(text: str, place: Place) -> int | None:
    """The first line that defines `place`, or else as much of it as is there."""
    best_line, best_depth = None, 0
    for line, defined in _definitions(text):
        if len(defined) > best_depth and defined == place[: len(defined)]:
            best_line, best_depth = line, len(defined)
    return best_line


def _definitions(text: str) -> Iterator[tuple[int, Place]]:
    """Each statement of a valid file is parsed by itself; one of several lines counts at its first."""
    table: Place = ()
    statement: list[str] = []
    for number, line in enumerate(text.split("\n"), start=1):
        statement.append(line)
        try:
            places = list(_places(tomllib.loads("\n".join(statement))))
        except tomllib.TOMLDecodeError:
            continue
        if statement[0].lstrip().startswith("["):
            table = places[-1]
        else:
            places = [table + place for place in places]
        yield from ((number - len(statement) + 1, place) for place in places)
        statement = []


def _places(table: dict[str, Any], above: Place = ()) -> Iterator[Place]:
    for key, value in table.items():
        yield (place := (*above, normal_name(key)))
        if isinstance(value, dict):
            yield from _places(value, place)
