"""One track of a video file as timed pictures: all of them in order, or a few by seeking."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from av.video.reformatter import VideoReformatter

from homebody.core.errors import InputError
from homebody.sources.container import has_timestamps, is_picture, open_container, stated_end_s
from homebody.sources.display import Display
from homebody.sources.part import NO_FRAMES, USUAL_STEP_S, Size, check_size
from homebody.sources.timing import Clock
from homebody.sources.track import Picture, Track

MAY_BE_INTRA = ("ffv1", "png")  # whether their frames decode alone is the encoder's choice
ENOUGH_KEYFRAMES = 8  # a sample with this many distinct keyframes decodes nothing else
SAMPLE_BUDGET = 400  # frames that a sample may decode between keyframes
END_TOLERANCE_S = 0.2
LONGEST_STEP_S = 2.0  # that the last frame is believed to have lasted unstated


class Still(NamedTuple):
    time_s: float  # from the track's first frame
    show: Callable[[Size], np.ndarray]


class Reel:
    def __init__(self, path: Path, index: int) -> None:
        self._path, self._index = path, index
        with open_container(path) as container:
            track = Track(container, index, on_demand=False, threaded=False)
            opening = list(islice(track.pictures(), 2))
            if not opening:
                raise InputError(path, NO_FRAMES)
            if len(opening) == 1 and is_picture(container):
                raise InputError(path, "is a single picture; give a video, or a folder of pictures")
            frames = [track.decode(picture) for picture in opening]
            self.display = Display(track.stream, frames[0])
            check_size(path, *self.display.size)
            codec = track.stream.cctx
            self._on_demand = codec.codec.intra_only or (codec.name in MAY_BE_INTRA and frames[-1].key_frame)
            self._stamped = has_timestamps(container)
            rate = self._stated_rate(track)
            self.timed = self._stamped or bool(rate)
            self.step_s = 1 / rate if rate else USUAL_STEP_S
            self.origin_s = opening[0].stamp_s or 0.0
            self._end_s = stated_end_s(container, track.stream)
        stated_s = self._end_s - self.origin_s
        self.duration_s = max(stated_s if self._end_s and stated_s > 0 else self._measure_s(), self.step_s)

    def _stated_rate(self, track: Track) -> float:
        if self._stamped:
            return float(track.stream.average_rate or track.stream.guessed_rate or 0)
        # FFmpeg assumes 25 for a bare stream, so only a rate in the stream's own headers counts.
        return 0.0 if self._on_demand else float(track.stream.cctx.framerate or 0)

    def _measure_s(self) -> float:
        with open_container(self._path) as container:
            track = Track(container, self._index, on_demand=True, threaded=False)
            count = track.count_to_end()
            return track.reached_s - self.origin_s if self._stamped else count * self.step_s

    def play(self, faults: list[str]) -> Iterator[Still]:
        with open_container(self._path) as container:
            track = Track(container, self._index, self._on_demand, threaded=True)
            time_s = step_s = 0.0
            for still in self._stills(track):
                time_s, step_s = still.time_s, still.time_s - time_s
                yield still
        if self._end_s - track.reached_s > END_TOLERANCE_S + min(step_s, LONGEST_STEP_S):
            faults.append(f"cut off: only {time_s:.1f} s of {self.duration_s:.1f} s could be read")
        elif track.damaged:
            faults.append("damaged or cut off: some of its frames are missing or incomplete")

    @contextmanager
    def follow(self) -> Iterator[Callable[[float], Still]]:
        """A function that gives the frame nearest to a time. The times must rise."""
        with open_container(self._path) as container:
            stills = self._stills(Track(container, self._index, self._on_demand, threaded=True))
            nearest, following = next(stills), next(stills, None)

            def advance(time_s: float) -> Still:
                nonlocal nearest, following
                while following and following.time_s - time_s < time_s - nearest.time_s:
                    nearest, following = following, next(stills, None)
                return nearest

            yield advance

    def _stills(self, track: Track) -> Iterator[Still]:
        clock, scaler = Clock(self.step_s), VideoReformatter()
        for picture in track.pictures():
            time_s = clock.tell(picture.stamp_s if self._stamped else None)
            yield Still(time_s, partial(self._show, track, picture, scaler))

    def stills_from(self, time_s: float) -> Iterator[Still]:
        """From a keyframe at about this time or before it or, where there is no seeking, from the start."""
        with open_container(self._path) as container:
            track, scaler = Track(container, self._index, self._on_demand, threaded=True), VideoReformatter()
            if not (time_s > 0 and self._stamped and track.seek(self.origin_s + time_s)):
                yield from self._stills(track)
                return
            for picture in track.pictures():
                stamp_s = math.nan if picture.stamp_s is None else picture.stamp_s
                yield Still(stamp_s - self.origin_s, partial(self._show, track, picture, scaler))

    def stills_near(self, times_s: Sequence[float]) -> Iterator[Still]:
        """Keyframes, where there are enough. Otherwise decodes on from them, within a budget."""
        groups = self._group_by_keyframe(times_s)
        if self._on_demand:
            reach_s = math.inf
        elif len(groups) >= min(ENOUGH_KEYFRAMES, len(times_s)):
            reach_s = 0.0
        else:
            reach_s = SAMPLE_BUDGET / len(groups) * self.step_s
        scaler, last_s = VideoReformatter(), -math.inf
        with open_container(self._path) as container:
            track = Track(container, self._index, self._on_demand, threaded=reach_s > 0)
            for key_s, group_s in groups.items():
                if key_s > 0:
                    track.seek(self.origin_s + group_s[0])
                if group_s[-1] - key_s > reach_s:
                    group_s = np.unique(np.linspace(key_s, key_s + reach_s, len(group_s))).tolist()
                for time_s, picture in self._pick(track, group_s):
                    if time_s > last_s:
                        last_s = time_s
                        yield Still(time_s, partial(self._show, track, picture, scaler))

    def _group_by_keyframe(self, times_s: Sequence[float]) -> dict[float, list[float]]:
        """The times that follow each keyframe. The first needs no seek, which could land after it."""
        groups: dict[float, list[float]] = {}
        key_s = 0.0
        with open_container(self._path) as container:
            track = Track(container, self._index, on_demand=True, threaded=False)
            for time_s in times_s:
                found_s = track.find_keyframe(self.origin_s + time_s) if self._stamped and time_s else None
                key_s = key_s if found_s is None else max(key_s, found_s - self.origin_s)
                groups.setdefault(key_s, []).append(time_s)
        return groups

    def _pick(self, track: Track, times_s: Sequence[float]) -> Iterator[tuple[float, Picture]]:
        waiting_s = list(times_s)
        time_s = -self.step_s
        for picture in track.pictures():
            stamp_s = picture.stamp_s if self._stamped else None
            time_s = time_s + self.step_s if stamp_s is None else stamp_s - self.origin_s
            if (reach_s := time_s + self.step_s / 2) >= waiting_s[0]:
                yield time_s, picture
                if not (waiting_s := [wanted_s for wanted_s in waiting_s if wanted_s > reach_s]):
                    return

    def _show(self, track: Track, picture: Picture, scaler: VideoReformatter, size: Size) -> np.ndarray:
        return self.display.show(track.decode(picture), size, scaler)
