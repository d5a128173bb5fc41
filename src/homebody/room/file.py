"""Reading and writing `room.toml`. A mistake is refused with its line, never passed over."""

import json
import os
import re
import textwrap
from collections.abc import Callable, Collection, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from homebody.core.errors import suggest
from homebody.core.ontology import ZONE_KINDS
from homebody.core.text import read_text
from homebody.room.checks import Mistake, check_room, shape_at
from homebody.room.room import AUTO, Anchor, CameraSettings, Room, Scale, View, Zone
from homebody.room.toml_file import check_known, entries, parse_toml
from homebody.room.toml_lines import Place, normal_name

MAX_FILE_BYTES = 1_000_000
LINE_WIDTH = 110


def load_room(path: str | PathLike[str]) -> Room:
    """Raises `InputError` with the line and, for a misspelling, the nearest name."""
    path = Path(path)
    return parse_toml(read_typed_file(path), path, _build_room)


def read_typed_file(path: Path) -> str:
    return read_text(path, MAX_FILE_BYTES, "a room or rules file")


def format_room(room: Room, comments: Mapping[Place, str] | None = None) -> str:
    """TOML that `load_room` reads back as the same room. `comments` go above tables and beside keys."""
    tables: dict[Place, dict[str, Any]] = {
        ("camera",): room.camera.model_dump(exclude_none=True),
        ("scale",): room.scale.model_dump(exclude_none=True),
        **{("zones", name): zone.model_dump() for name, zone in room.zones.items()},
        ("occlusions",): room.occlusions,
        ("detectors",): {name: str(model) for name, model in room.detectors.items()},
        ("view",): room.view.model_dump(exclude_none=True),
    }
    parts = (_table(place, table, comments or {}) for place, table in {(): {}, **tables}.items())
    return "\n".join(filter(None, parts))


def _table(place: Place, table: dict[str, Any], comments: Mapping[Place, str]) -> str:
    lines = [f"# {line}".rstrip() for line in comments.get(place, "").splitlines()]
    lines += [f"[{'.'.join(map(_key, place))}]"] if table else []
    for key, value in table.items():
        remark = comments.get((*place, key))
        shown = _in_lines(value) if place == ("view",) else _value(value)
        lines.append(f"{_key(key)} = {shown}" + (f"  # {remark}" if remark else ""))
    return "".join(f"{line}\n" for line in lines)


def _in_lines(text: str) -> str:
    return '"""\n' + textwrap.fill(text, LINE_WIDTH) + '"""'


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _value(name)


def _value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _build_room(document: dict[str, Any], folder: Path) -> Room:
    tables = _known_keys(document, (), Room.model_fields)
    for name, table in (("camera", CameraSettings), ("scale", Scale), ("view", View)):
        tables[name] = _known_keys(tables.get(name, {}), (name,), table.model_fields)
    readers: dict[str, Callable[[str, Any], object]] = {
        "zones": _zone_keys,
        "occlusions": _occlusion,
        "detectors": partial(_model, folder=folder),
    }
    for name, read in readers.items():
        tables[name] = {key: read(key, entry) for key, entry in entries(tables.get(name, {}), (name,))}
    try:
        room = Room.model_validate(tables)
    except ValidationError as error:
        raise _explain(error.errors()[0]) from None
    check_room(room)
    return room


def _known_keys(table: object, place: Place, known: Collection[str]) -> dict[str, Any]:
    keys = dict(entries(table, place))
    for key, value in keys.items():
        here = (*place, key)
        if not place and key in CameraSettings.model_fields:
            raise Mistake(here, f"'{key}' belongs under a line [camera]")
        if not place and key in Scale.model_fields:
            raise Mistake(here, f"'{key}' belongs under a line [scale]")
        check_known(here, value, known)
        if isinstance(value, bool):
            raise Mistake(here, f"'{key}' cannot be true or false")
    return keys


def _zone_keys(name: str, table: object) -> dict[str, Any]:
    place = ("zones", name)
    if not re.fullmatch(r"\w+", name):
        raise Mistake(place, f"zone '{name}' needs a name of only letters, digits and _")
    keys = _known_keys(table, place, Zone.model_fields)
    for key, choices in (("kind", (*ZONE_KINDS, AUTO)), ("anchor", get_args(Anchor))):
        if key in keys:
            keys[key] = word = normal_name(str(keys[key]))
            if word not in choices:
                raise Mistake((*place, key), f"unknown {key} '{word}'{suggest(word, choices)}")
    return keys


def _occlusion(name: str, entry: object) -> object:
    """A polygon, or a table that holds one as a zone does."""
    if isinstance(entry, dict):
        return _known_keys(entry, ("occlusions", name), ["polygon"]).get("polygon")
    return entry


def _model(name: str, entry: object, folder: Path) -> Path:
    place = ("detectors", name)
    if not re.fullmatch(r"\w+", name):
        raise Mistake(place, f"detector '{name}' needs a name of only letters, digits and _")
    if not isinstance(entry, str) or not entry.isprintable():
        raise Mistake(place, f"'{name}' should be the path of a model, in quotes")
    if not os.access(model := folder / entry, os.R_OK):
        raise Mistake(place, f"the model of '{name}' is not at {model}")
    return model.resolve()


def _explain(error: ErrorDetails) -> Mistake:
    place = tuple(part for part in error["loc"] if isinstance(part, str))
    if place[-1] == "polygon" or place[0] == "occlusions":
        return Mistake(place, f"{shape_at(place)} needs a polygon of three or more [x, y] points")
    if place[-1] == "distortion":
        return Mistake(place, "distortion should be a list of numbers, as [k1, k2, p1, p2, k3]")
    if place[-1] == "between":
        return Mistake(place, "between should be two points on the floor, as [[x, y], [x, y]]")
    if place[-1] == "start_time":
        return Mistake(place, f"start_time should be a time of day such as \"21:30\", not '{error['input']}'")
    return Mistake(place, f"{error['msg'].replace('Input', place[-1])}, not {error['input']!r}")
