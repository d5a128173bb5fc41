"""RTSP and HTTP cameras."""

import errno
import math
import time
from collections.abc import Iterator
from functools import partial

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from homebody.sources.container import DEPTH_FORMATS
from homebody.sources.display import Display
from homebody.sources.part import MAX_PIXELS, Pictures, Size
from homebody.sources.streams.capture import CONNECT_S, SILENCE_S, Capture, Shape, StreamError

OPTIONS = {
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "protocol_whitelist": "rtp,tcp,tls,http,https",  # so that no playlist can name a local file
    "http_proxy": "none",  # or FFmpeg would fetch the pictures through the environment's
    "analyzeduration": "500000",
    "max_pixels": str(MAX_PIXELS),
}
JITTER_S = 1.0  # the longest that a frame is taken to have been on its way
BACKLOG_S = 5.0  # of frames waiting in the network's buffers, at which a new connection drops them
DRIFT = 0.01  # by which a camera's clock may be slow


class Stamper:
    """Times by our clock, spaced as the camera's timestamps say as far as their arrival allows."""

    def __init__(self) -> None:
        self._time_s = self._arrived_s = -math.inf
        self._stamp_s: float | None = None
        self.backlog_s = 0.0

    def tell(self, stamp_s: float | None, arrived_s: float) -> float:
        time_s = arrived_s
        if stamp_s is not None and self._stamp_s is not None and stamp_s > self._stamp_s:
            step_s = stamp_s - self._stamp_s
            time_s = min(max(self._time_s + step_s * (1 + DRIFT), arrived_s - JITTER_S), arrived_s)
            self.backlog_s = max(self.backlog_s + (arrived_s - self._arrived_s) * (1 - DRIFT) - step_s, 0.0)
        self._time_s, self._stamp_s, self._arrived_s = max(time_s, self._time_s + 1e-3), stamp_s, arrived_s
        return self._time_s


def network_captures(url: str) -> Iterator[Capture]:
    try:
        with av.open(url, options=OPTIONS, timeout=(CONNECT_S, SILENCE_S)) as stream:
            if not stream.streams.video:
                raise StreamError("the stream has no video")
            yield from _decode(stream)
    except av.ExitError:
        raise StreamError("no picture came in time") from None
    except av.FFmpegError as error:  # whose own text ends with the address
        raise StreamError(
            "the stream ended" if error.errno == errno.EIO else str(error.strerror).lower()
        ) from None
    raise StreamError("the stream ended")


def _decode(container: InputContainer) -> Iterator[Capture]:
    track, stamper, scaler = container.streams.video[0], Stamper(), VideoReformatter()
    timed = "jpeg" not in container.format.name  # FFmpeg makes up the times of a string of pictures
    pictured_s = time.monotonic() + CONNECT_S
    for packet in container.demux(track):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            frames = []  # until the next keyframe
        for frame in frames:
            pictured_s, display = time.monotonic(), Display(track, frame)
            shape = Shape(display.size, frame.format.name in DEPTH_FORMATS)
            time_s = stamper.tell(frame.time if timed else None, pictured_s)
            yield Capture(time_s, shape, partial(_read, frame, display, scaler))
        if time.monotonic() - pictured_s > CONNECT_S:
            raise StreamError("its pictures cannot be decoded")
        if stamper.backlog_s > BACKLOG_S:
            raise StreamError("its pictures come later and later; try its smaller stream")


def _read(frame: av.VideoFrame, display: Display, scaler: VideoReformatter, size: Size) -> Pictures:
    pixels = display.show(frame, size, scaler)
    return (None, pixels) if frame.format.name in DEPTH_FORMATS else (pixels, None)
