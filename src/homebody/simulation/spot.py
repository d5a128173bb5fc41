"""A place on the floor with a direction. Scripts measure from a corner of the room, in metres."""

import math
from dataclasses import dataclass

import numpy as np

UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, slots=True)
class Spot:
    x: float
    y: float
    heading_deg: float = 0.0  # 0 faces along x and 90 along y

    @property
    def xy(self) -> np.ndarray:
        return np.array([self.x, self.y])

    @property
    def axes(self) -> np.ndarray:
        """Columns are forward, left and up."""
        cos, sin = math.cos(math.radians(self.heading_deg)), math.sin(math.radians(self.heading_deg))
        return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])

    def direction(self, forward: float, left: float = 0.0, up: float = 0.0) -> np.ndarray:
        return self.axes @ (forward, left, up)

    def point(self, forward_m: float = 0.0, left_m: float = 0.0, up_m: float = 0.0) -> np.ndarray:
        return self.direction(forward_m, left_m, up_m) + np.array([self.x, self.y, 0.0])

    def moved(self, forward_m: float = 0.0, left_m: float = 0.0, turn_deg: float = 0.0) -> Spot:
        x, y, _ = self.point(forward_m, left_m)
        return Spot(x, y, self.heading_deg + turn_deg)

    def facing(self, xy: np.ndarray) -> Spot:
        return Spot(self.x, self.y, bearing_deg(xy[:2] - self.xy))

    def local(self, xy: np.ndarray) -> np.ndarray:
        """Floor points (..., 2) as distances forward and to the left."""
        return (xy - self.xy) @ self.axes[:2, :2]

    def distance_m(self, other: Spot) -> float:
        return math.hypot(other.x - self.x, other.y - self.y)

    def turn_to(self, other: Spot) -> float:
        """The shorter turn to another's heading, in degrees to the left."""
        return (other.heading_deg - self.heading_deg + 180) % 360 - 180

    def towards(self, other: Spot, share: float) -> Spot:
        x, y = self.xy + share * (other.xy - self.xy)
        return Spot(x, y, self.heading_deg + share * self.turn_to(other))


def bearing_deg(direction: np.ndarray) -> float:
    return math.degrees(math.atan2(direction[1], direction[0]))
