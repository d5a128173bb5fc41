"""Drawn colour rooms, and a stand-in for the neural detector that knows people and pets by their colours."""

import cv2
import numpy as np

from homebody.core.frame import Frame
from homebody.detectors.objects import KINDS, Objects
from homebody.people.colour import ColourPersonDetector
from homebody.people.tracking import Tracker
from tests.videos import room_picture

WIDTH, HEIGHT = 320, 240
ROOM = room_picture(WIDTH, HEIGHT)
BLUE, RED, GINGER, GREEN = (20, 40, 200), (200, 20, 30), (230, 140, 0), (10, 150, 30)
NOISE = np.random.default_rng(0).normal(0, 2, (7, HEIGHT, WIDTH, 3)).astype(np.float32)


def standing(x, colour=BLUE, feet=0.85, height=0.55):
    return (x - 0.05, feet - height, x + 0.05, feet), colour


def lying(x, colour=BLUE):
    return (x - 0.2, 0.75, x + 0.2, 0.87), colour


def between(first, second, share):
    share = min(max(share, 0), 1)
    return tuple(np.add(first[0], share * np.subtract(second[0], first[0]))), first[1]


def draw(things, light=1.0, index=0, room=ROOM):
    picture = room.copy()
    for box, colour in things:
        x0, y0, x1, y1 = np.rint(np.multiply(box, (WIDTH, HEIGHT, WIDTH, HEIGHT))).astype(int).tolist()
        cv2.rectangle(picture, (x0, y0), (x1, y1), colour, cv2.FILLED)
        for y in range(y0, y1, 12):  # stripes that move with the thing, as folds do
            cv2.line(picture, (x0, y), (x1, min(y + 20, y1)), [0.7 * value for value in colour], 3)
    return (picture * light + NOISE[index % len(NOISE)]).clip(0, 255).astype(np.uint8)


class KeyedDetector:
    """Like the real one, it misses those who lie, unless the picture is turned and `finds_turned` is set."""

    def __init__(self, finds_turned=False):
        self.looks, self.finds_turned = 0, finds_turned

    def detect(self, rgb, size):
        self.looks += 1
        hues = rgb / (np.linalg.norm(rgb.astype(np.float32), axis=-1, keepdims=True) + 1e-6)
        rows = []
        for colour, kind in ((BLUE, "person"), (RED, "person"), (GINGER, "cat")):
            mask = cv2.medianBlur((hues @ (colour / np.linalg.norm(colour)) > 0.985).astype(np.uint8), 5)
            for x, y, width, height, area in cv2.connectedComponentsWithStats(mask)[2][1:]:
                upright = height > width and (
                    self.finds_turned or _is_upright(rgb[y : y + height, x : x + width])
                )
                if area > 60 and (upright or kind == "cat"):
                    rows.append((x, y, x + width, y + height, KINDS.index(kind)))
        rows = np.array(rows).reshape(-1, 5)
        return Objects(rows[:, :4].astype(float), np.full(len(rows), 0.99), rows[:, 4].astype(int))


def _is_upright(patch):
    """Whether the stripes cross the body as they do on somebody who stands in an unturned picture."""
    grey = patch.sum(axis=-1, dtype=float)
    return np.abs(np.diff(grey, axis=0)).mean() > np.abs(np.diff(grey, axis=1)).mean()


def follow(scene, duration_s, rate_hz=10, detector=None, samples=12):
    """Each person's {time: detection}. `scene(time_s)` gives things, or (things, light)."""

    def frame(index):
        shown = scene(index / rate_hz)
        things, light = shown if isinstance(shown, tuple) else (shown, 1.0)
        return Frame(index / rate_hz, index, draw(things, light, index))

    count = round(duration_s * rate_hz)
    ahead = [frame(int(index)) for index in np.linspace(0, count - 1, samples)]
    finder, tracker, points = (
        ColourPersonDetector(detector or KeyedDetector(), ahead),
        Tracker(WIDTH / HEIGHT),
        [],
    )
    for index in range(count):
        points += tracker.update(index, index / rate_hz, finder.update(frame(index)))
    people = {}
    for point in sorted([*points, *tracker.flush()], key=lambda point: point.instant):
        people.setdefault(point.person, {})[round(point.instant / rate_hz, 2)] = point.detection
    return people
