"""A picture and the boxes that somebody drew on it, whichever tool saved them."""

import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from homebody.core.detection import Box
from homebody.core.errors import InputError
from homebody.sources.part import check_size

MAX_PICTURE_BYTES = 200_000_000


@dataclass(frozen=True, slots=True)
class Mark:
    label: str
    box: Box  # in pixels
    body: tuple[float, float] | None = None  # the middle of the body, where the box is a head
    crowd: bool = False  # the box holds several


@dataclass(frozen=True, slots=True)
class MarkedImage:
    path: Path  # goes on into the archive, for a picture that is in one
    read: Callable[[], bytes]
    marks: tuple[Mark, ...] = ()  # none for a picture that holds nothing sought
    size: tuple[int, int] | None = None  # the width and height that the marks refer to
    group: str | None = None  # shared by pictures of one place

    def grey(self) -> np.ndarray:
        """Turned as its EXIF tag says, which is how the marking tools show it."""
        try:
            grey = cv2.imdecode(np.frombuffer(self.read(), np.uint8), cv2.IMREAD_GRAYSCALE)
        except OSError as error:
            raise InputError(self.path, (error.strerror or "cannot be read").lower()) from None
        except cv2.error, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error:
            grey = None
        if grey is None:
            raise InputError(self.path, "cannot be read as a picture")
        check_size(self.path, *grey.shape[::-1])
        return grey


def file_reader(path: Path) -> Callable[[], bytes]:
    def read() -> bytes:
        _check_bytes(path, path.stat().st_size)
        return path.read_bytes()

    return read


def archive_reader(archive: zipfile.ZipFile, name: str) -> Callable[[], bytes]:
    def read() -> bytes:
        _check_bytes(Path(str(archive.filename), name), archive.getinfo(name).file_size)
        return archive.read(name)

    return read


def _check_bytes(path: Path, count: int) -> None:
    if count > MAX_PICTURE_BYTES:
        raise InputError(path, f"over {MAX_PICTURE_BYTES:,} bytes, too large for a picture")
