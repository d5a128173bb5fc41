"""Whatever `--room` may name: a room file, Frigate's configuration or a LabelMe drawing."""

import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np

from homebody.core.errors import InputError
from homebody.core.text import read_text
from homebody.formats.frigate import Frigate
from homebody.formats.labelme import read_labelme
from homebody.formats.zone_names import kind_named_by, zone_name
from homebody.room import Room, Zone
from homebody.room.checks import MAX_CORNERS, MAX_ZONES, TOO_MANY, polygon_fault
from homebody.room.file import MAX_FILE_BYTES, load_room
from homebody.room.room import as_polygon, free_name

type Drawn = tuple[str, np.ndarray, int | None]  # a label, corners in picture units, and the file's line


def read_room(path: str | PathLike[str], camera: str | None = None) -> Room:
    """`camera` chooses among those of a Frigate file. Raises `InputError`."""
    path = Path(path)
    program = format_of(path)
    if program == "Frigate":
        zones = Frigate(_read(path), path).zones(camera)
        return _room(zones, path, "this camera has no zones")
    if camera is not None:
        raise InputError(path, "--camera chooses among the cameras of a Frigate file, which this is not")
    if program == "LabelMe":
        return _room(_shapes(path), path, "has no polygon, rectangle or circle")
    return load_room(path)


def format_of(path: Path) -> Literal["TOML", "Frigate", "LabelMe"]:
    """By its content where it can, since a copy may be called `config.yml.bak` or `zones.txt`."""
    suffix = path.suffix.lower()
    if suffix == ".json" and path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        return "LabelMe"  # with its photograph
    text = _read(path)
    if suffix in (".yml", ".yaml") or re.search(r'^cameras\s*:|"cameras"\s*:', text, re.MULTILINE):
        return "Frigate"
    return "LabelMe" if suffix == ".json" or text.lstrip().startswith("{") else "TOML"


def _read(path: Path) -> str:
    return read_text(path, MAX_FILE_BYTES, "a room file")


def _shapes(path: Path) -> Iterator[Drawn]:
    drawing = read_labelme(path)
    if not (drawing.width and drawing.height):
        raise InputError(path, "needs imageWidth and imageHeight, the size of the picture that was drawn on")
    for shape in drawing.shapes:
        if (outline := shape.outline()) is not None:
            yield shape.label, outline / (drawing.width, drawing.height), None


def _room(drawn: Iterable[Drawn], path: Path, if_none: str) -> Room:
    zones: dict[str, Zone] = {}
    for label, corners, line in drawn:
        name = free_name(zone_name(label), zones)
        if len(zones) >= MAX_ZONES or len(corners) > MAX_CORNERS:
            raise InputError(path, TOO_MANY, line)
        if fault := polygon_fault(corners):
            raise InputError(path, f"the polygon of zone '{name}' {fault}", line)
        zones[name] = Zone(kind=kind_named_by(label), polygon=as_polygon(corners))
    if not zones:
        raise InputError(path, if_none)
    return Room(zones=zones)
