"""Whatever the pictures and the detector give, the colour path gives sound observations and facts."""

import numpy as np
import pytest

from homebody.calibration.survey import room_edges
from homebody.core.frame import Frame
from homebody.core.observations import Observations, Scene
from homebody.detectors.objects import KINDS, Objects
from homebody.people.colour import ColourPersonDetector
from homebody.people.tracking import Tracker
from homebody.pipeline.reason import Reasoner
from homebody.pipeline.recorder import Recorder
from homebody.room import Room


class WildDetector:
    def __init__(self, rng):
        self.rng = rng

    def detect(self, rgb, size):
        corners = np.sort(self.rng.uniform(-0.3, 1.3, (3, 2, 2)).clip(0, 1), axis=1).reshape(3, 4)
        scores = np.eye(len(KINDS))[self.rng.choice([0, 0, 0, 1, 5], 3)] * self.rng.choice([0.8, 0.95, 1.0])
        return Objects.from_scores(corners * np.tile(rgb.shape[1::-1], 2), scores)


def wild_frames(rng, width, height):
    picture, time_s = rng.integers(0, 255, (height, width, 3), np.uint8), 0.0
    for index in range(40):
        picture = picture.copy()
        x, y = rng.integers(width), rng.integers(height)
        picture[y : y + rng.integers(height), x : x + rng.integers(width) // 2] = rng.integers(0, 255, 3)
        if rng.random() < 0.1:
            picture = np.roll(picture, 9, axis=1) // rng.integers(1, 9, dtype=np.uint8)
        yield Frame(time_s, index, picture)
        time_s += rng.choice([0.02, 0.1, 0.1, 1.0])


@pytest.mark.parametrize("size", [(16, 16), (640, 24), (30, 400), (320, 240), (360, 640)], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_wild_input_gives_sound_results(size, seed):
    rng = np.random.default_rng(seed)
    frames = list(wild_frames(rng, *size))
    finder, tracker, recorder = (
        ColourPersonDetector(WildDetector(rng), frames[::9]),
        Tracker(size[0] / size[1]),
        Recorder(),
    )
    for frame in frames:
        instant = recorder.add_instant(frame, "", 0.0)
        recorder.add_points(tracker.update(instant, frame.time_s, finder.update(frame)))
    recorder.add_points(tracker.flush())
    edges = room_edges([frame.colour for frame in frames[::9]])
    scene = Scene("colour", *size, frames[-1].time_s + 0.1, furniture=finder.furniture, edges=edges)
    observations = Observations(scene, *recorder.tables())
    assert (observations.people.x1 > observations.people.x0).all()
    assert Reasoner(Room(), []).reason(observations).events.probability.between(0, 1).all()
