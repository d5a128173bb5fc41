"""The clips of `ist-piv`, and the people that the depth finder and the tracker give in them."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from homebody.calibration.floor import fit_floor
from homebody.core.camera import Intrinsics, Mount
from homebody.core.frame import Frame
from homebody.people.depth import DepthFinder, far_background
from homebody.people.tracking import Tracker, TrackPoint
from homebody.room.file import load_room
from homebody.sources import open_source

FPS = 20.0
SAMPLE_STEP = 6
MOST_PEOPLE = 6


@dataclass(frozen=True, slots=True)
class Clip:
    frames: list[Frame]
    lens: Intrinsics
    mount: Mount

    @classmethod
    def load(cls, data: Path, name: str) -> Self:
        frames = list(open_source([data / "ist-piv" / name], FPS).frames())
        lens = load_room(data / "ist-piv/room.toml").camera.intrinsics(640, 480)
        mount = fit_floor(far_background(frames[::SAMPLE_STEP]), lens)
        assert mount
        return cls(frames, lens, mount)


def track(clip: Clip) -> tuple[list[TrackPoint], float]:
    """Each person at each instant, and the CPU seconds that the frames took."""
    finder = DepthFinder(clip.lens, clip.frames[::SAMPLE_STEP], clip.mount)
    tracker = Tracker(clip.lens.width / clip.lens.height, clip.lens)
    started_s, points = time.process_time(), []
    for frame in clip.frames:
        points += tracker.update(frame.index, frame.time_s, finder.update(frame))
    points += tracker.flush()
    return points, time.process_time() - started_s


def count_errors(clip: Clip, truth: pd.DataFrame) -> np.ndarray:
    """By how many people each labelled frame is off."""
    counts = np.bincount([point.instant for point in track(clip)[0]], minlength=len(clip.frames))
    return _errors(counts[truth.frame - 1], truth)


def best_constant_errors(truth: pd.DataFrame) -> np.ndarray:
    return min((_errors(np.full(len(truth), count), truth) for count in range(MOST_PEOPLE + 1)), key=np.mean)


def _errors(counts: np.ndarray, truth: pd.DataFrame) -> np.ndarray:
    return np.abs(counts - np.clip(counts, truth.people_min.to_numpy(), truth.people_max.to_numpy()))
