"""Video files: colour, 16-bit depth, or both."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from homebody.sources.azure_kinect import read_rig
from homebody.sources.container import choose_tracks, open_container
from homebody.sources.part import MAX_COLOUR_LAG_S, Part, Pictures, Shot, Size
from homebody.sources.reel import Reel, Still
from homebody.sources.rig import Rig, combine


class VideoPart(Part):
    """Depth, where there is any, leads: each of its frames takes the colour frame nearest in time."""

    def __init__(self, path: Path) -> None:
        self.path, self.files = path, (path,)
        with open_container(path) as container:
            colour, depth = choose_tracks(path, container)
            self._rig: Rig | None = read_rig(path, container, colour, depth) if depth else None
            tracks = [container.streams.video.index(stream) for stream in (depth, colour) if stream]
        self._lead = Reel(path, tracks[0])
        self._colour = Reel(path, tracks[1]) if len(tracks) > 1 else None
        self.size = self._lead.display.size
        if self._colour and not self._rig and self._colour.display.size != self.size:
            self._colour = None  # nothing says how its pixels lie on the depth's
        self.has_depth = depth is not None
        self.has_colour = depth is None or self._colour is not None
        self.intrinsics = self._rig.intrinsics if self._rig else None
        self.timed, self.step_s = self._lead.timed, self._lead.step_s
        self.expected_duration_s = self._lead.duration_s
        self._colour_delay_s = self._colour.origin_s - self._lead.origin_s if self._colour else 0.0

    def shots(self, faults: list[str]) -> Iterator[Shot]:
        with self._colour.follow() if self._colour else nullcontext() as colour_at:
            for lead in self._lead.play(faults):
                time_s = lead.time_s - self._colour_delay_s
                colour = colour_at(time_s) if colour_at else None
                in_time = colour and abs(colour.time_s - time_s) <= MAX_COLOUR_LAG_S
                yield Shot(lead.time_s, partial(self._read, lead, colour if in_time else None))

    def shots_near(self, times_s: Sequence[float]) -> Iterator[Shot]:
        for lead in self._lead.stills_near(times_s):
            yield Shot(lead.time_s, partial(self._read, lead, None))

    def shots_from(self, time_s: float) -> Iterator[Shot]:
        for lead in self._lead.stills_from(time_s):
            yield Shot(lead.time_s, partial(self._read, lead, None))

    def _read(self, lead: Still, colour: Still | None, size: Size) -> Pictures:
        if not self.has_depth:
            return lead.show(size), None
        return combine(lead.show, colour.show if colour else None, self._rig, size)
