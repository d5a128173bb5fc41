"""Folders of pictures: colour, 16-bit depth, or a series of each."""

from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from homebody.core.errors import InputError
from homebody.sources.indexed import Fetch, IndexedPart
from homebody.sources.listing import list_pictures, paired_folders, read_stamps_s, split_series
from homebody.sources.part import USUAL_STEP_S, Size, UnreadableError, check_size, resize_colour, resize_depth

TUM_LIST = "depth.txt"
TUM_MARK = b"rgbd_dataset_freiburg"  # in that list's heading
TUM_UNITS_PER_MM = 5


@dataclass(frozen=True)
class Series:
    files: list[Path]
    stamps_s: np.ndarray
    timed: bool
    size: Size
    is_depth: bool


class FolderPart(IndexedPart):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._series = choose_series(path)
        lead = self._series[0]
        self.size, self.timed = lead.size, lead.timed
        self.files = tuple(file for series in self._series for file in series.files)
        self._units_per_mm = 1
        tum_list = lead.files[0].absolute().parent.parent / TUM_LIST
        if lead.is_depth and tum_list.is_file() and TUM_MARK in tum_list.read_bytes():
            self._units_per_mm = TUM_UNITS_PER_MM
            self.files += (tum_list,)
        elif lead.is_depth and lead.timed and lead.files[0].parent != path:
            raise InputError(
                path,
                "is laid out like a TUM recording, whose depth may be in fifths of a millimetre; "
                "give its depth folder if that holds millimetres, or else its colour folder",
            )
        super().__init__([series.stamps_s for series in self._series], lead.is_depth)

    def _open(self) -> AbstractContextManager[Fetch]:
        return nullcontext(self._fetch)

    def _fetch(self, series: int, index: int, size: Size) -> np.ndarray:
        pixels = read_picture(self._series[series].files[index])
        if is_depth(pixels) != self._series[series].is_depth:
            raise UnreadableError
        if is_depth(pixels):
            return resize_depth(pixels, size) // self._units_per_mm
        if pixels.dtype != np.uint8:
            pixels = (pixels >> 8).astype(np.uint8)
        conversion = cv2.COLOR_GRAY2RGB if pixels.ndim == 2 else cv2.COLOR_BGR2RGB
        return cv2.cvtColor(resize_colour(pixels, size), conversion)


def choose_series(folder: Path) -> list[Series]:
    """The leading series, then the colour that goes with it if it is depth."""
    runs = [run for place in paired_folders(folder) or [folder] for run in split_series(list_pictures(place))]
    if not runs[0]:
        raise InputError(folder, "is a folder with no pictures or recordings of its own")
    if len(runs[0]) == 1:
        raise InputError(folder, "holds a single picture, not a recording")
    found = sorted((describe_series(run) for run in runs), key=lambda series: not series.is_depth)
    if len(found) == 1:
        return found
    if [series.is_depth for series in found] != [True, False]:
        names = " and ".join(series.files[0].name for series in found[:2])
        raise InputError(
            folder, f"holds several series of pictures, such as {names}; give each its own folder"
        )
    depth, colour = found
    in_step = depth.timed == colour.timed and (depth.timed or len(depth.files) == len(colour.files))
    return found if in_step and depth.size == colour.size else [depth]


def describe_series(files: list[Path]) -> Series:
    stamps_s = read_stamps_s(files)
    timed = stamps_s is not None
    if stamps_s is None:
        stamps_s = np.arange(len(files)) * USUAL_STEP_S
    order = np.argsort(stamps_s, kind="stable")
    files = [files[index] for index in order]
    for file in files:
        with suppress(UnreadableError):
            pixels = read_picture(file)
            check_size(file, pixels.shape[1], pixels.shape[0])
            return Series(files, stamps_s[order], timed, (pixels.shape[1], pixels.shape[0]), is_depth(pixels))
    raise InputError(files[0].parent, "holds no picture that can be read as colour or as 16-bit depth")


def read_picture(path: Path) -> np.ndarray:
    """Grey or BGR, of 8 or 16 bits, turned as its EXIF tag says."""
    try:
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    except (OSError, cv2.error) as error:
        raise UnreadableError from error
    if pixels is None or pixels.dtype not in (np.uint8, np.uint16):
        raise UnreadableError
    return pixels


def is_depth(pixels: np.ndarray) -> bool:
    return pixels.ndim == 2 and pixels.dtype == np.uint16
