"""From the paths that a user gives to recordings."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from homebody.core.errors import InputError
from homebody.sources.folder import FolderPart
from homebody.sources.listing import list_folder, list_pictures, paired_folders
from homebody.sources.part import Part
from homebody.sources.source import Source
from homebody.sources.video import VideoPart

BAG_MAGIC = b"#ROSBAG"
RECORDING_SUFFIXES = {
    *(
        ".mp4",
        ".m4v",
        ".mov",
        ".mkv",
        ".webm",
        ".avi",
        ".wmv",
        ".asf",
        ".flv",
        ".ogv",
        ".3gp",
        ".nut",
        ".mxf",
    ),
    *(".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".vob", ".dv", ".dav", ".y4m"),
    *(".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg", ".bag"),
}
STUDY_FILES = ("report.html", "events.csv")


def open_source(paths: Sequence[Path], fps: float | None = None) -> Source:
    """One recording. Several paths are its parts, in order. `fps` takes the place of its timestamps."""
    if fps is not None and not 0 < fps < math.inf:
        raise InputError(paths[0], f"the frame rate must be above zero, not {fps:g}")
    return Source([open_part(path) for path in paths], fps)


def open_part(path: Path) -> Part:
    try:
        if path.is_dir():
            return FolderPart(path)
        if not path.is_file():
            raise InputError(path, "is not an ordinary file" if path.exists() else "no such file or folder")
        with path.open("rb") as file:
            magic = file.read(len(BAG_MAGIC))
        if not magic:
            raise InputError(path, "is empty")
        if magic != BAG_MAGIC:
            return VideoPart(path)
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}") from error
    from homebody.sources.realsense import BagPart  # slow to import

    return BagPart(path)


def expand_inputs(paths: Iterable[Path]) -> list[Path]:
    """A folder of pictures is one recording. Any other folder stands for the recordings in and below it.

    A path that yields nothing is kept, so that opening it says what is wrong.
    """
    return [found for path in paths for found in list(find_recordings(path, set())) or [path]]


def find_recordings(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if not folder.is_dir() or folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    try:
        entries, paired = list_folder(folder), paired_folders(folder)
    except OSError:
        yield folder
        return
    videos = {path for path in entries if path.suffix.lower() in RECORDING_SUFFIXES and not path.is_dir()}
    # Cameras and players leave a thumbnail beside each video.
    if paired or len(list_pictures(folder)) > len(videos) + 1:
        yield folder
    for path in entries:
        if path in videos:
            yield path
        elif path not in paired and path.is_dir() and not is_study(path):
            yield from find_recordings(path, visited)


def is_study(folder: Path) -> bool:
    """A study's annotated videos are results, not recordings."""
    return all((folder / name).is_file() for name in STUDY_FILES)
