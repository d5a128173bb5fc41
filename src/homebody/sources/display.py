"""From a decoded frame to the picture that a player would show: upright, in square pixels."""

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter
from av.video.stream import VideoStream

from homebody.sources.container import DEPTH_FORMATS
from homebody.sources.part import Size, UnreadableError, resize_depth


class Display:
    """Applies the display matrix, which can mirror as well as turn, and the pixels' aspect ratio."""

    def __init__(self, stream: VideoStream, first: av.VideoFrame) -> None:
        matrix = first.side_data.get("DISPLAYMATRIX")
        # The shown position is (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        across, down = (c, b) if self._transposed else (a, d)
        self._flips = [axis for axis, sign in enumerate((down, across)) if sign < 0]
        width = max(1, round(first.width * (stream.sample_aspect_ratio or 1)))
        self.size: Size = (first.height, width) if self._transposed else (width, first.height)

    def show(self, frame: av.VideoFrame, size: Size, scaler: VideoReformatter) -> np.ndarray:
        """RGB or millimetres. The scaler keeps its tables between calls of one size."""
        width, height = size[::-1] if self._transposed else size
        if frame.format.name in DEPTH_FORMATS:
            pixels = resize_depth(frame.to_ndarray(), (width, height))
        else:
            pixels = convert(frame, (width, height), scaler)
        if self._transposed:
            pixels = cv2.transpose(pixels)
        for axis in self._flips:
            pixels = cv2.flip(pixels, axis)
        return pixels


def convert(frame: av.VideoFrame, size: Size, scaler: VideoReformatter) -> np.ndarray:
    """By way of four bytes a pixel, which FFmpeg writes twice as fast as three."""
    try:
        rgba = scaler.reformat(frame, *size, "rgba", interpolation=Interpolation.AREA, threads=1)
    except av.FFmpegError as error:
        raise UnreadableError from error
    return cv2.cvtColor(rgba.to_ndarray(), cv2.COLOR_RGBA2RGB)
