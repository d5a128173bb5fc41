"""Depth pictures of `depth_rooms`, through sensors of several kinds, with the truth about each person."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from homebody.body.render import Canvas
from homebody.body.skeleton import SHOULDERS, Joint
from homebody.body.solids import transformed
from homebody.core.camera import Camera, Intrinsics
from homebody.simulation.sensors import DepthSensor
from homebody.simulation.world import World
from training.depth_people import head_centre_m
from training.depth_rooms import Room, watched

TRAINING, DEVELOPMENT, SCORED = range(100_000), range(100_000, 200_000), range(200_000, 300_000)  # seeds
HEAD_RADIUS_M = 0.07  # of the disc in which a head's pixels are counted
HEAD_SHOWN, SHOULDERS_SHOWN, READ = 0.5, 1 / 3, 0.5  # the least shares, for somebody who counts as visible
ONE_TO_FIVE = range(1, 6)
NOISES = (0.5, 1.0, 1.4)
FATTENED, SMOOTHED, SMEARED = 0.35, 0.5, 0.12  # shares of the sensors
_BLOTCH_PIXELS = 12
_DISC = np.array([(x, y, 0) for x in range(-2, 3) for y in range(-2, 3) if x * x + y * y < 6]) / 2


@dataclass(frozen=True, slots=True)
class Person:
    head_m: np.ndarray  # its centre, in room metres
    torso_m: np.ndarray
    head_shown: float  # the share that is inside the picture with nothing else before it
    shoulders_shown: float  # the same, of the shoulders and upper chest
    head_read: float  # the share of what shows of the head that gives a reading
    shoulders_read: float

    @property
    def visible(self) -> bool:
        shown = self.head_shown >= HEAD_SHOWN and self.shoulders_shown >= SHOULDERS_SHOWN
        return bool(shown and min(self.head_read, self.shoulders_read) >= READ)


class Snapshot:
    """`labels` gives each pixel's place in `people`, counted from 1."""

    def __init__(self, rng: np.random.Generator, room: Room, world: World) -> None:
        self._first_index = int(rng.integers(2**31))
        self.camera: Camera = world.camera
        self._sensor = _sensor(self.camera.intrinsics, rng.choice(NOISES))
        self._fattened, self._smoothed, self._smeared = rng.random(3) < (FATTENED, SMOOTHED, SMEARED)
        shift = world.to_camera(np.zeros(3))
        turn = (world.to_camera(np.eye(3)) - shift).T
        self._empty = Canvas.blank(self.camera.intrinsics)
        self._empty.draw(transformed(np.concatenate(room.things[::-1]), turn, shift))
        self._peopled = self._empty.copy()
        for body in room.bodies:
            self._peopled.draw(transformed(body, turn, shift))
        self._blotches = _blotches(rng, self._empty.echo.shape)
        self.labels, self.depth_mm = self._peopled.labels, self.read(0)
        self.people = [self._person(number, world.to_room(at)) for number, at in enumerate(room.joints_m, 1)]

    def read(self, index: int, empty: bool = False) -> np.ndarray:
        """Millimetres, with other noise for each `index`; `empty` leaves the people out."""
        canvas = self._empty if empty else self._peopled
        depth_m, echo = canvas.depth_m, canvas.echo
        if self._fattened:  # a sensor that matches windows gives a near thing the pixels around it
            depth_m, echo = cv2.erode(depth_m, np.ones((2, 2))), cv2.blur(echo, (2, 2))
        canvas = replace(canvas, depth_m=depth_m, echo=echo * self._blotches)
        depth_mm = self._sensor.read(canvas, self._first_index + index)
        if self._smoothed:
            depth_mm = cv2.medianBlur(depth_mm, 3)
        if self._smeared:  # as by a time-of-flight sensor, or by compression
            whole = cv2.erode(depth_mm, np.ones((2, 2))) > 0
            depth_mm = np.where(whole, cv2.blur(depth_mm, (2, 2)), depth_mm)
        return depth_mm

    def _person(self, number: int, joints_m: np.ndarray) -> Person:
        head_m, spine_m = head_centre_m(joints_m), joints_m[Joint.WAIST] - joints_m[Joint.NECK]
        disc_m = head_m + HEAD_RADIUS_M * _DISC @ self.camera.mount.axes.T
        shoulders_m = np.linspace(*joints_m[SHOULDERS], 5)
        chest_m = np.concatenate([shoulders_m + share * spine_m for share in (0, 0.25, 0.5)])
        (head, head_read), (chest, chest_read) = self._shares(number, disc_m), self._shares(number, chest_m)
        return Person(head_m, joints_m[Joint.NECK] + 0.6 * spine_m, head, chest, head_read, chest_read)

    def _shares(self, number: int, points_m: np.ndarray) -> tuple[float, float]:
        xy = self.camera.project(points_m)
        columns, rows = (xy[((xy >= 0) & (xy < 1)).all(axis=1)] * self.labels.shape[::-1]).astype(int).T
        shown = self.labels[rows, columns] == number
        read = shown & (self.depth_mm[rows, columns] > 0)
        return shown.sum() / len(xy), read.sum() / max(shown.sum(), 1)


def snapshots(seed: int, people: range = ONE_TO_FIVE) -> Iterator[Snapshot]:
    """One room without end: first from the camera that it was arranged for, then from others."""
    rng = np.random.default_rng(seed)
    room = Room(rng, people)
    world = room.world
    while True:
        yield Snapshot(rng, room, world)
        aims_m = [joints_m[Joint.PELVIS, :2] for joints_m in room.joints_m] or [world.home.centre]
        world = watched(rng, world.home, aims_m[rng.integers(len(aims_m))])


@cache
def _sensor(lens: Intrinsics, noise: float) -> DepthSensor:
    return DepthSensor(lens, np.random.default_rng(0), noise)


def _blotches(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Factors for the echo: real surfaces lose their readings in patches, not pixel by pixel."""
    coarse = rng.standard_normal((shape[0] // _BLOTCH_PIXELS, shape[1] // _BLOTCH_PIXELS), np.float32)
    return np.exp(cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC) * rng.uniform(0, 0.7))
