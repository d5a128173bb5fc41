"""Finding marked pictures: JSON lines, COCO, LabelMe, or a folder of pictures with nothing in them."""

import zipfile
from base64 import b64decode
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from pydantic import BaseModel, FiniteFloat, PositiveInt

from homebody.core.errors import InputError
from homebody.core.text import read_text
from homebody.formats.json_file import parse_json, validated
from homebody.formats.labelme import Drawing, as_drawing
from homebody.formats.marks import Mark, MarkedImage, archive_reader, file_reader
from homebody.formats.sheet import read_sheet
from homebody.sources.listing import PICTURE_SUFFIXES

MAX_FILE_BYTES = 200_000_000
ARCHIVE, INDEX = "images.zip", "index.csv"
OTHER_TOOLS = (".xml", ".json", ".csv")  # their marked pictures must not pass for empty ones
BODY_LABELS = ("body", "belly")

type Four = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class _Line(BaseModel):
    image: str
    heads: list[Four] | None
    species: str = "object"
    body_centre: tuple[FiniteFloat, FiniteFloat] | None = None
    width: PositiveInt | None = None
    height: PositiveInt | None = None


class _CocoImage(BaseModel):
    id: int | str
    file_name: str
    width: PositiveInt | None = None
    height: PositiveInt | None = None


class _CocoAnnotation(BaseModel):
    image_id: int | str
    category_id: int | str
    bbox: Four
    iscrowd: bool = False


class _CocoCategory(BaseModel):
    id: int | str
    name: str


class _Coco(BaseModel):
    images: list[_CocoImage]
    annotations: list[_CocoAnnotation]
    categories: list[_CocoCategory]


def read_marked_images(path: Path) -> list[MarkedImage]:
    """Where a folder has files of marks, a picture that they leave out may hold anything, and is unused."""
    if not path.exists():
        raise InputError(path, "no such file or folder")
    files = _files_under(path) if path.is_dir() else [path]
    pictures = _Pictures()
    listed = [image for file in files for image in _read_marks(file, pictures, must=file == path)]
    if not listed and not any(file.suffix.lower() == ".jsonl" for file in files):
        listed = _empty_scenes(path, files, pictures)
    if not listed:
        raise InputError(path, "holds no pictures to learn from")
    return listed


def _files_under(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    return [file for file in files if not _is_hidden(file.relative_to(folder).as_posix())]


def _is_hidden(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in name.split("/"))


def _is_picture(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in PICTURE_SUFFIXES


class _Pictures:
    """Finds the pictures that files of marks name, and opens each archive once."""

    def __init__(self) -> None:
        self._archives: dict[Path, zipfile.ZipFile] = {}

    def archive(self, path: Path) -> zipfile.ZipFile:
        if path not in self._archives:
            try:
                self._archives[path] = zipfile.ZipFile(path)
            except zipfile.BadZipFile:
                raise InputError(path, "cannot be read as a zip archive") from None
        return self._archives[path]

    def find(self, listing: Path, name: str, line: int | None = None) -> tuple[Path, Callable[[], bytes]]:
        name, folder = name.replace("\\", "/"), listing.parent
        above, split = folder.absolute().parent, listing.stem.rpartition("_")[2]  # instances_train2017.json
        places = folder, folder / "images", above, above / "images", above / split, above / "images" / split
        for file in (place / part for part in (name, PurePosixPath(name).name) for place in places):
            if file.is_file():
                return file, file_reader(file)
            if (folder / ARCHIVE).is_file() and name in self.archive(folder / ARCHIVE).NameToInfo:
                return folder / ARCHIVE / name, archive_reader(self.archive(folder / ARCHIVE), name)
        raise InputError(listing, f"its picture '{name}' is not beside it, in images/ or in {ARCHIVE}", line)


def _read_marks(path: Path, pictures: _Pictures, must: bool) -> Iterator[MarkedImage]:
    """A file that is not of marks gives none, unless it `must` be one."""
    suffix = path.suffix.lower()
    text = read_text(path, MAX_FILE_BYTES, "a file of marks") if suffix in (".json", ".jsonl") else ""
    value = parse_json(text, path) if suffix == ".json" else None
    if suffix == ".jsonl":
        yield from _read_lines(text, path, pictures)
    elif isinstance(value, dict) and "shapes" in value:
        yield _read_drawing(value, path, pictures)
    elif isinstance(value, dict) and "annotations" in value:
        yield from _read_coco(validated(_Coco, value, path, "a COCO file"), path, pictures)
    elif must and not (_is_picture(path.name) or suffix == ".zip"):
        raise InputError(path, "is not a LabelMe, COCO or JSON lines file, nor a picture")


def _read_lines(text: str, path: Path, pictures: _Pictures) -> Iterator[MarkedImage]:
    for number, written in enumerate(text.split("\n"), 1):
        if not written.strip():
            continue
        line = validated(_Line, parse_json(written, path, number), path, "a marked picture", number)
        if line.heads is not None:
            body = line.body_centre if len(line.heads) == 1 else None
            marks = tuple(Mark(line.species, box, body) for box in line.heads)
            yield MarkedImage(*pictures.find(path, line.image, number), marks, _size(line))


def _read_coco(coco: _Coco, path: Path, pictures: _Pictures) -> Iterator[MarkedImage]:
    labels = {str(category.id): category.name for category in coco.categories}
    known, marks = {str(image.id) for image in coco.images}, defaultdict(list)
    for number, each in enumerate(coco.annotations):
        if str(each.category_id) not in labels or str(each.image_id) not in known:
            raise InputError(path, f"annotations[{number}] is of a category or an image that is not listed")
        x, y, width, height = each.bbox
        box = x, y, x + width, y + height
        marks[str(each.image_id)].append(Mark(labels[str(each.category_id)], box, crowd=each.iscrowd))
    for image in coco.images:
        yield MarkedImage(*pictures.find(path, image.file_name), tuple(marks[str(image.id)]), _size(image))


def _read_drawing(value: dict[str, Any], path: Path, pictures: _Pictures) -> MarkedImage:
    drawing = as_drawing(value, path)

    def held_picture() -> bytes:
        return b64decode(parse_json(read_text(path, MAX_FILE_BYTES, "a LabelMe file"), path)["imageData"])

    held = isinstance(value.get("imageData"), str) and value["imageData"]
    found = (path, held_picture) if held else pictures.find(path, drawing.image_path or "")
    return MarkedImage(*found, tuple(_drawn_marks(drawing, path)), _size(drawing))


def _drawn_marks(drawing: Drawing, path: Path) -> Iterator[Mark]:
    """A point named body belongs to the only box with its group number."""
    areas, bodies = [], {}
    for shape in drawing.shapes:
        if (outline := shape.outline()) is not None:
            areas.append((shape, outline))
        elif shape.label.strip().lower() in BODY_LABELS:
            bodies[shape.group_id] = shape.points[0]
    if drawing.shapes and not areas:
        raise InputError(path, "has only points or lines; draw a rectangle round each thing")
    groups = [shape.group_id for shape, _ in areas]
    for shape, outline in areas:
        x0, y0, x1, y1 = np.concatenate([outline.min(axis=0), outline.max(axis=0)]).tolist()
        body = bodies.get(shape.group_id) if groups.count(shape.group_id) == 1 else None
        yield Mark(shape.label, (x0, y0, x1, y1), body)


def _size(stated: _Line | _CocoImage | Drawing) -> tuple[int, int] | None:
    return (stated.width, stated.height) if stated.width and stated.height else None


def _empty_scenes(path: Path, files: list[Path], pictures: _Pictures) -> list[MarkedImage]:
    stems = {file.stem for file in files if _is_picture(file.name)}
    for file in files:
        is_yolo = file.suffix.lower() == ".txt" and file.stem in stems
        if is_yolo or (file.suffix.lower() in OTHER_TOOLS and file != path / INDEX):
            raise InputError(file, "looks like marks in a format that is not read; export COCO or LabelMe")
    if (index := path / INDEX) in files:
        sheet = read_sheet(index, {"image": ["image"], "house": ["house", "group"]}, ["image"])
        return [
            MarkedImage(*pictures.find(index, row["image"], line), group=row.get("house") or None)
            for line, row in sheet.rows
        ]
    loose = [MarkedImage(file, file_reader(file)) for file in files if _is_picture(file.name)]
    return loose or [
        MarkedImage(file / name, archive_reader(pictures.archive(file), name))
        for file in files
        if file.suffix.lower() == ".zip"
        for name in sorted(pictures.archive(file).namelist())
        if _is_picture(name) and not _is_hidden(name)
    ]
