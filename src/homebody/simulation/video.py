"""Writing frames as Matroska: lossless 16-bit depth, and H.264 colour."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from homebody.core.camera import Intrinsics
from homebody.core.frame import Frame

DEPTH, COLOUR = "DEPTH", "COLOR"  # the titles that Azure Kinect gives its tracks
_CODECS = {
    DEPTH: ("ffv1", "gray16le", {}),
    COLOUR: ("libx264", "yuv420p", {"preset": "ultrafast", "crf": "21", "g": "50"}),
}


class VideoWriter:
    def __init__(self, path: Path, tracks: Sequence[str], lens: Intrinsics, rate_hz: float) -> None:
        self._container = av.open(str(path), "w", "matroska", options={"fflags": "bitexact"})
        self._streams = {}
        for title in tracks:
            codec, pixels, options = _CODECS[title]
            stream = self._container.add_stream(codec, Fraction(rate_hz).limit_denominator(1001), options)
            assert isinstance(stream, av.VideoStream)
            stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = lens.width, lens.height, pixels
            stream.cctx.thread_count = 1  # the same bytes on any number of cores
            stream.metadata["title"] = title
            self._streams[title] = stream

    def write(self, frame: Frame) -> None:
        for title, stream in self._streams.items():
            pixels = frame.depth_mm if title == DEPTH else frame.colour
            assert pixels is not None
            if title == COLOUR:
                pixels = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420), np.uint8)
            picture = av.VideoFrame.from_ndarray(pixels, stream.cctx.pix_fmt or "")
            picture.pts = frame.index
            self._container.mux(stream.encode(picture))

    def close(self) -> None:
        with self._container:
            for stream in self._streams.values():
                self._container.mux(stream.encode(None))
