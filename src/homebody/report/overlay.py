"""The recording with boxes, zones and activities drawn on: the only result that holds its pixels."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pandas as pd

from homebody.core.observations import Observations
from homebody.report.painter import Painter
from homebody.room import Room
from homebody.sources import Source

MIN_SIDE, MAX_SIDE = 640, 1280  # of the longer side: large enough to read, small enough to be quick
MAX_RATE_HZ = 30
TICK_S = Fraction(1, 1000)
_ENCODING = {"preset": "superfast", "crf": "24", "bf": "0"}  # without reordering, each frame keeps its length


def write_overlay(
    path: Path,
    source: Source,
    observations: Observations,
    events: pd.DataFrame,
    room: Room,
    progress: Callable[[float], None],
) -> None:
    """H.264 in MP4, each frame at its true time, so that a player's clock agrees with the events."""
    size = _even_size(source.width, source.height)
    painter = Painter(observations, events, room, size)
    end = round(observations.scene.duration_s / TICK_S)
    with av.open(str(path.absolute()), "w", format="mp4", options={"movflags": "+faststart"}) as output:
        stream = output.add_stream("libx264", rate=_typical_rate_hz(observations), options=_ENCODING)
        stream.cctx.width, stream.cctx.height = size
        stream.cctx.pix_fmt = "yuv420p"
        stream.time_base = stream.cctx.time_base = TICK_S

        def write(picture: av.VideoFrame | None) -> None:
            for packet in stream.encode(picture):
                packet.duration = max(1, end - (packet.pts or 0))  # the muxer shortens all but the last
                output.mux(packet)

        tick = -1
        for frame in source.frames(MAX_RATE_HZ, MAX_SIDE):
            picture = av.VideoFrame.from_ndarray(painter.paint(frame), "rgb24")
            picture.pts = tick = max(tick + 1, round(frame.time_s / TICK_S))
            picture.time_base = TICK_S
            write(picture)
            progress(frame.time_s)
        write(None)


def _even_size(width: int, height: int) -> tuple[int, int]:
    """Players need even sides."""
    longer = max(width, height)
    scale = min(max(longer, MIN_SIDE), MAX_SIDE) / longer
    return 2 * max(1, round(width * scale / 2)), 2 * max(1, round(height * scale / 2))


def _typical_rate_hz(observations: Observations) -> int:
    frames = len(observations.frame_times_s)
    return int(np.clip(round(frames / max(observations.scene.duration_s, float(TICK_S))), 1, MAX_RATE_HZ))
