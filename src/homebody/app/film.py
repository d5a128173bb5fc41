"""A recording's frames as JPEG and its sound as WAV, made when asked for and never stored.

Every source takes this one path, so the page shows the very frames that were analysed, at their times.
"""

import io
import json
import struct
import wave
from threading import Lock

import av
import cv2
import numpy as np

from homebody.core.errors import InputError
from homebody.report.false_colour import FalseColour
from homebody.sources import open_source
from homebody.sources.container import open_container
from homebody.sources.playback import Playback
from homebody.sources.video import VideoPart
from homebody.study import Recording

MAX_SIDE = 960
JPEG_QUALITY = 80
SOUND_RATE_HZ = 22_050
SOUND_LEAD_S = 0.5  # a decoder needs the packets before the first that is wanted


class Film:
    """Raises `InputError` if the recording is no longer where it was."""

    def __init__(self, recording: Recording, times_s: np.ndarray) -> None:
        if not recording.paths:
            raise InputError(recording.name, "was watched live, and no picture is ever kept")
        scene, source = (
            recording.scene,
            open_source(recording.paths, json.loads(recording.perception).get("fps")),
        )
        if (source.width, source.height) != (scene.width, scene.height) or not len(times_s):
            raise InputError(recording.paths[0], "is not the recording that was analysed")
        self._playback, self._turn = Playback(source, times_s, MAX_SIDE), Lock()
        self._ends_s = np.append(times_s[1:], max(scene.duration_s, times_s[-1]))
        self._false_colour, self._latest = FalseColour(), (-1, b"")
        self._straightening = None
        if scene.distortion:
            size = source.fit(MAX_SIDE)
            centres = np.stack(np.meshgrid(*((np.arange(side) + 0.5) / side for side in size)), axis=-1)
            self._straightening = (scene.distortion.bend(centres) * size - 0.5).astype(np.float32)
        self._jpeg(0)  # which sets the range of the false colours
        self.has_sound = (
            not source.fps and isinstance(source.parts[0], VideoPart) and _has_sound(source.parts[0])
        )

    def frames(self, start_s: float, end_s: float, count: int) -> bytes:
        """About `count` at most: a JSON index after its length, then each picture, empty if damaged."""
        playback = self._playback
        first, last = playback.index_at(start_s), playback.index_at(end_s)
        indices = range(first, last + 1, max(1, round((last - first) / count)))
        stops = [*indices[1:], last + 1]
        with self._turn:
            pictures = [self._jpeg(index) for index in indices]
        listed = [
            {
                "time_s": playback.times_s[index],
                "end_s": self._ends_s[index],
                "shown_until_s": self._ends_s[stop - 1],
                "bytes": len(picture),
            }
            for index, stop, picture in zip(indices, stops, pictures, strict=True)
        ]
        index_text = json.dumps(listed).encode()
        return b"".join([struct.pack(">I", len(index_text)), index_text, *pictures])

    def sound(self, start_s: float, end_s: float) -> bytes:
        playback, samples = self._playback, np.zeros(round((end_s - start_s) * SOUND_RATE_HZ), np.int16)
        with self._turn:
            parts = {playback.part_at(playback.index_at(time_s)) for time_s in (start_s, end_s)}
        for number, first in sorted(parts):
            if isinstance(part := playback.source.parts[number], VideoPart):
                _fill(samples, part, start_s - playback.times_s[first])
        with wave.open(file := io.BytesIO(), "wb") as writer:
            writer.setparams((1, samples.itemsize, SOUND_RATE_HZ, len(samples), "NONE", ""))
            writer.writeframes(samples.tobytes())
        return file.getvalue()

    def _jpeg(self, index: int) -> bytes:
        if index != self._latest[0]:  # each stretch begins with the last one's last frame
            colour, depth_mm = self._playback.read(index) or (None, None)
            picture = colour if depth_mm is None else self._false_colour.paint(depth_mm)
            self._latest = index, b"" if picture is None else self._encode(picture)
        return self._latest[1]

    def _encode(self, rgb: np.ndarray) -> bytes:
        if self._straightening is not None:
            rgb = cv2.remap(rgb, *cv2.split(self._straightening), cv2.INTER_LINEAR)  # type: ignore[call-overload]
        bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
        return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def _has_sound(part: VideoPart) -> bool:
    with open_container(part.path) as container:
        return any(stream.cctx for stream in container.streams.audio)


def _fill(samples: np.ndarray, part: VideoPart, start_s: float) -> None:
    """With the part's sound from this long after its first frame. Where it has none, they stay silent."""
    with open_container(part.path) as container:
        video, streams = container.streams.video[0], [s for s in container.streams.audio if s.cctx]
        origin_s = float((video.start_time or 0) * (video.time_base or 0))
        resampler = av.AudioResampler("s16", "mono", SOUND_RATE_HZ)
        try:
            if start_s > SOUND_LEAD_S:
                container.seek(round((origin_s + start_s - SOUND_LEAD_S) * av.time_base))
            place = None
            for frame in container.decode(streams[0]) if streams else ():
                if place is None:
                    place = round(((frame.time or 0.0) - origin_s - start_s) * SOUND_RATE_HZ)
                for piece in (each.to_ndarray()[0] for each in resampler.resample(frame)):
                    wanted = piece[max(-place, 0) : max(len(samples) - place, 0)]
                    samples[max(place, 0) :][: len(wanted)] = wanted
                    place += len(piece)
                if place >= len(samples):
                    return
        except av.FFmpegError:
            return  # damaged sound must not stop the picture
