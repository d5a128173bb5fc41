"""Opening a video file so that FFmpeg reads that file and nothing else, and choosing its tracks."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from av.video.stream import VideoStream

from homebody.core.errors import InputError
from homebody.sources.part import MAX_PIXELS, check_size

DEPTH_FORMATS = ("gray16le", "gray16be")
TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")  # FFmpeg draws some text files as a terminal would
INFRARED_TITLES = ("IR", "INFRARED")
READ_BYTES = 1 << 16


class VideoFile(FileIO):
    def seek(self, position: int, whence: int = 0, /) -> int:
        """FFmpeg tries impossible positions in a damaged file, and carries on if it is told of failure."""
        try:
            return super().seek(position, whence)
        except OSError:
            return -1


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    """FFmpeg is given the bytes and allowed no protocol, so a playlist can reach no other file or address."""
    options = {"protocol_whitelist": "none", "max_pixels": str(MAX_PIXELS)}
    with VideoFile(str(path)) as file:
        try:
            container = av.open(file, "r", options=options, buffer_size=READ_BYTES)
        except (av.FFmpegError, OSError) as error:
            raise InputError(path, explain_refusal(path)) from error
        with container:
            yield container


def explain_refusal(path: Path) -> str:
    with path.open("rb") as file:
        box_type = file.read(8)[4:]
    if box_type == b"ftyp":
        return "is an MP4 or MOV file without its index; it was probably cut off before the recording ended"
    return "is not a video that can be read"


def choose_tracks(path: Path, container: InputContainer) -> tuple[VideoStream | None, VideoStream | None]:
    """The colour track and the depth track. At least one is found."""
    videos = [
        stream
        for stream in container.streams.video
        if stream.cctx is not None and not stream.disposition & Disposition.attached_pic
    ]
    if not videos:
        raise InputError(path, "has no video track that can be read")
    if videos[0].cctx.name in TEXT_CODECS:
        raise InputError(path, "is text, not a video")
    for stream in videos:
        check_size(path, stream.cctx.width, stream.cctx.height)
    deep = [stream for stream in videos if stream.cctx.format and stream.cctx.format.name in DEPTH_FORMATS]
    depths = [stream for stream in deep if title_of(stream) not in INFRARED_TITLES]
    colours = [stream for stream in videos if stream not in deep]
    if not depths and not colours:
        raise InputError(path, "has only an infrared track, with neither depth nor colour")
    return (
        max(colours, key=lambda stream: stream.cctx.width * stream.cctx.height, default=None),
        max(depths, key=lambda stream: title_of(stream) == "DEPTH", default=None),
    )


def title_of(stream: VideoStream) -> str:
    return stream.metadata.get("title", "").upper()


def is_picture(container: InputContainer) -> bool:
    """Whether the file is one of FFmpeg's picture formats, which may also hold several end to end."""
    return container.format.name.endswith(("_pipe", "image2", "gif"))


def has_timestamps(container: InputContainer) -> bool:
    name = container.format.name
    bare = Flags.no_timestamps in Flags(container.format.flags) or name.endswith(("_pipe", "image2"))
    return not bare


def is_matroska(container: InputContainer) -> bool:
    return container.format.name.startswith("matroska")


def stated_end_s(container: InputContainer, stream: VideoStream) -> float:
    """Where the header says that the file ends, on the container's clock; 0 if FFmpeg could only guess."""
    tick_s = float(stream.time_base or 0)
    if container.format.name == "avi":
        return stream.frames * tick_s  # FFmpeg shortens `duration` to what is left
    if container.format.name.startswith("mov"):
        return ((stream.start_time or 0) + (stream.duration or 0)) * tick_s
    return (container.duration or 0) / av.time_base if is_matroska(container) else 0.0
