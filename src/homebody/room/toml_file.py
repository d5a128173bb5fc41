"""Reading a TOML file that a person typed. A mistake is refused with its line, never passed over."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from homebody.core.errors import InputError, suggest
from homebody.room.checks import Mistake
from homebody.room.toml_lines import Place, find_line, normal_name

NAMED_TABLES = ("zones", "cameras", "alerts")


def parse_toml[Built](text: str, path: Path, build: Callable[[dict[str, Any], Path], Built]) -> Built:
    """`build` is given the document and its folder, and may raise `Mistake`."""
    try:
        return build(tomllib.loads(text), path.parent)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).partition(" (at ")
        line = int(found[1]) if (found := re.match(r"line (\d+)", place)) else len(text.splitlines())
        raise InputError(path, f"not valid TOML: {cause[0].lower()}{cause[1:]}", line) from None
    except Mistake as mistake:
        raise InputError(path, mistake.cause, find_line(text, mistake.place)) from None


def entries(table: object, place: Place) -> Iterator[tuple[str, Any]]:
    """By their normal names."""
    if not isinstance(table, dict):
        example = f"{place[0]}.NAME" if place[0] in NAMED_TABLES else place[0]
        raise Mistake(place, f"'{place[-1]}' should be a table, under a line [{example}]")
    seen = set()
    for written, value in table.items():
        name = normal_name(written)
        if name in seen:
            raise Mistake((*place, name), f"'{name}' is given twice, in different spellings")
        seen.add(name)
        yield name, value


def check_known(place: Place, value: object, known: Collection[str]) -> None:
    if place[-1] not in known:
        what = "table" if isinstance(value, dict) else "key"
        raise Mistake(place, f"unknown {what} '{place[-1]}'{suggest(place[-1], known)}")
