"""The kinds of furniture, and one piece of it in a room."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from homebody.body.keyframes import Keyframes
from homebody.body.solids import BALL, BOX, TUBE, Surface, block, transformed
from homebody.simulation.spot import Spot

_WHITE = Surface((0.88, 0.88, 0.85), 0.8)
_BLACK = Surface((0.05, 0.05, 0.06), 0.02, 0.0)
_STEEL = Surface((0.6, 0.62, 0.65), 0.15, 0.0)
_LEAF = Surface((0.15, 0.42, 0.15), 0.7, 0.5)
_RED = Surface((0.65, 0.15, 0.12))
_BOOKS = Surface((0.4, 0.3, 0.45), 0.5, 0.8)
_COAT = Surface((0.3, 0.25, 0.2), 0.4, 0.2)


class Part(NamedTuple):
    """Extents as shares of the piece's size: from back to front, from right to left, from the floor up."""

    along: tuple[float, float] = (0, 1)
    across: tuple[float, float] = (0, 1)
    up: tuple[float, float] = (0, 1)
    surface: Surface | None = None  # the piece's own
    kind: int = BOX


class Model(NamedTuple):
    width_m: float
    depth_m: float
    height_m: float  # of the top that is sat, lain or worked on
    parts: tuple[Part, ...]
    seats: int = 0
    knee_room: bool = False
    soft: bool = False


def _legs(thickness: float) -> tuple[Part, ...]:
    ends = ((0.02, 0.02 + thickness), (0.98 - thickness, 0.98))
    return tuple(Part(along, across, (0, 0.95)) for along in ends for across in ends)


def _upholstered(arm: float) -> tuple[Part, ...]:
    arms = (Part((0, 0.95), across, (0, 1.4)) for across in ((0, arm), (1 - arm, 1)))
    return (Part(up=(0.08, 1)), Part((0, 0.24), up=(0, 2.0)), *arms)


_TABLE = (Part(up=(0.94, 1)), *_legs(0.055))
_CHAIR_POSTS = tuple(Part((0, 0.08), across, (1, 1.5)) for across in ((0.02, 0.11), (0.89, 0.98)))
_COUNTER_TOP = (
    Part(up=(0.96, 1), surface=_WHITE),
    Part((0.25, 0.52), (0.6, 0.72), (1, 1.25), _STEEL, TUBE),
    Part((0.1, 0.3), (0.3, 0.38), (1, 1.18), _RED, TUBE),
    Part((0, 0.5), up=(1.62, 2.3)),
)
_SHELVES = tuple(Part((0.1, 0.9), (0.06, 0.94), (low, low + 0.15), _BOOKS) for low in (0.05, 0.3, 0.55, 0.8))
_BOARDS = tuple(Part(up=(low, low + 0.02)) for low in (0.03, 0.28, 0.53, 0.78, 0.98))
_FOLIAGE = tuple(
    Part((x, x + 0.55), (y, y + 0.55), (z, z + 0.33), _LEAF, BALL)
    for x, y, z in ((0, 0.1, 0.35), (0.45, 0.3, 0.42), (0.15, 0.45, 0.55), (0.25, 0.1, 0.67))
)
SCREEN = Part((0.45, 0.55), (0.03, 0.97), (1.1, 2.25), _BLACK)

MODELS = {
    "table": Model(1.2, 0.8, 0.74, _TABLE, knee_room=True),
    "chair": Model(
        0.45, 0.45, 0.46, (Part(up=(0.9, 1)), Part((0, 0.08), up=(1.4, 1.95)), *_CHAIR_POSTS, *_legs(0.09)), 1
    ),
    "armchair": Model(0.82, 0.75, 0.45, _upholstered(0.17), seats=1, soft=True),
    "sofa": Model(1.95, 0.85, 0.44, _upholstered(0.08), seats=3, soft=True),
    "bed": Model(  # its front is a long side, with the pillow at its left end
        2.05,
        1.0,
        0.52,
        (
            Part(up=(0.15, 1)),
            Part(across=(0.98, 1), up=(0, 1.8)),
            Part((0.15, 0.85), (0.77, 0.98), (0.9, 1.16), _WHITE, BALL),
            *_legs(0.05),
        ),
        seats=3,
        soft=True,
    ),
    "counter": Model(1.4, 0.6, 0.9, (Part((0, 0.95), up=(0, 0.96)), *_COUNTER_TOP)),
    "telephone": Model(0.55, 0.4, 0.78, (*_TABLE, Part((0.3, 0.8), (0.3, 0.7), (1, 1.09), _BLACK))),
    "medicine_cabinet": Model(0.8, 0.45, 0.88, (Part(), Part((0, 0.45), (0.1, 0.9), (1.45, 2.05), _WHITE))),
    "tablet": Model(
        1.0, 0.6, 0.74, (*_TABLE, Part((0.55, 0.88), (0.37, 0.63), (1, 1.02), _BLACK)), knee_room=True
    ),
    "shelf": Model(
        0.9, 0.32, 1.8, (Part((0, 0.1)), Part(across=(0, 0.03)), Part(across=(0.97, 1)), *_BOARDS, *_SHELVES)
    ),
    "cupboard": Model(0.9, 0.5, 1.85, (Part(),)),
    "television": Model(1.1, 0.4, 0.55, (Part(), Part((0.4, 0.6), (0.4, 0.6), (1, 1.1), _BLACK), SCREEN)),
    "plant": Model(0.55, 0.55, 1.35, (Part((0.25, 0.75), (0.25, 0.75), (0, 0.36), kind=TUBE), *_FOLIAGE)),
    "coat_stand": Model(
        0.5,
        0.5,
        1.75,
        (
            Part((0.46, 0.54), (0.46, 0.54), kind=TUBE),
            Part((0.15, 0.85), (0.15, 0.85), (0, 0.02), kind=TUBE),
            Part((0.3, 0.85), (0.05, 0.95), (0.35, 0.95), _COAT, BALL),
        ),
    ),
    "rug": Model(2.0, 1.4, 0.012, (Part(),), soft=True),
}
DOOR_LEAF = Model(0.9, 0.04, 2.02, (Part(),))
STEP_OVER_M = 0.05


@dataclass(eq=False)
class Piece:
    """Its spot is its centre and the direction that its front faces, after every move planned so far."""

    name: str
    kind: str
    model: Model
    spot: Spot
    surface: Surface
    track: Keyframes = field(init=False)

    def __post_init__(self) -> None:
        self.track = Keyframes(0.0, self._placement())

    def move(self, start_s: float, end_s: float, spot: Spot) -> None:
        if start_s > self.track.times_s[-1]:
            self.track.add(start_s, self._placement())
        self.spot = self.spot.towards(spot, 1.0)
        self.track.add(end_s, self._placement())

    def _placement(self) -> np.ndarray:
        return np.array([self.spot.x, self.spot.y, self.spot.heading_deg])

    def front(self, gap_m: float = 0.0, left_m: float = 0.0) -> Spot:
        """A spot before the piece, with its back to it."""
        return self.spot.moved(self.model.depth_m / 2 + gap_m, left_m)

    def distance_m(self, xy: np.ndarray) -> np.ndarray:
        """From floor points (..., 2) to its footprint; negative inside."""
        beyond = np.abs(self.spot.local(xy)) - (self.model.depth_m / 2, self.model.width_m / 2)
        return np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0)

    def extent_m(self, part: Part) -> np.ndarray:
        """The two corners (2, 3) of a part, along the piece's own axes."""
        size = (self.model.depth_m, self.model.width_m, self.model.height_m)
        return (np.array([part.along, part.across, part.up]).T - (0.5, 0.5, 0.0)) * size

    def solids(self, spot: Spot) -> np.ndarray:
        rows = []
        for part in self.model.parts:
            low, high = self.extent_m(part)
            rows.append(block(low, high, part.surface or self.surface, part.kind))
        return transformed(np.array(rows), spot.axes, spot.point())
