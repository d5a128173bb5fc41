"""What a folder holds, going by names alone."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}
COLOUR_FOLDERS = ("rgb", "color", "colour")
NUMBER = re.compile(r"(\d+)")
SECONDS = re.compile(r"\D*(\d+\.\d{3,}|\d{9,}\.\d+)\D*")  # as TUM names them: 1305031102.175304
EPOCH_TICKS = re.compile(r"\D*(1\d{9})(\d{3}|\d{6}|\d{9})\D*")  # milli-, micro- or nanoseconds since 1970


def natural_key(path: Path) -> tuple[list[int | str], str]:
    pieces = NUMBER.split(path.stem.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], path.name


def list_folder(folder: Path) -> list[Path]:
    """In natural order, without hidden entries such as `.DS_Store` and `._1.png`."""
    return sorted((path for path in folder.iterdir() if not path.name.startswith(".")), key=natural_key)


def list_pictures(folder: Path) -> list[Path]:
    return [path for path in list_folder(folder) if path.suffix.lower() in PICTURE_SUFFIXES]


def paired_folders(folder: Path) -> list[Path]:
    """The `depth` and `rgb` folders of a recording that is split in two, or nothing."""
    inside = {path.name.lower(): path for path in folder.iterdir() if path.is_dir()}
    pair = [inside.get("depth"), next((inside[name] for name in COLOUR_FOLDERS if name in inside), None)]
    found = [path for path in pair if path and list_pictures(path)]
    return found if len(found) == len(pair) else []


def split_series(pictures: list[Path]) -> list[list[Path]]:
    """Runs of pictures whose names differ only in their numbers. A stray such as `cover.jpg` is in none."""
    by_suffix = len({path.stem for path in pictures}) < len(pictures)  # 1.png beside 1.jpg
    runs = defaultdict(list)
    for path in pictures:
        runs[NUMBER.sub("0", (path.name if by_suffix else path.stem).casefold())].append(path)
    series = [run for run in runs.values() if len(run) > 1]
    return series if 2 * sum(map(len, series)) > len(pictures) else [pictures]


def read_stamps_s(pictures: list[Path]) -> np.ndarray | None:
    """The times in the pictures' names, if every name holds one."""
    for pattern in (SECONDS, EPOCH_TICKS):
        matches = [pattern.fullmatch(path.stem) for path in pictures]
        if all(matches):
            return np.array([float(".".join(match.groups())) for match in matches if match])
    return None
