"""Everything that a script sets up: the room, the camera, and who and what is in it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.simulation.home import Home
from homebody.simulation.spot import Spot

if TYPE_CHECKING:
    from homebody.simulation.actor import Actor
    from homebody.simulation.pets import Pet

LONG_AGO_S = -600.0  # people take their first places from here on, before the recording begins


class Effect(NamedTuple):
    """Something that happens to the picture, and how strongly. The latest of a name wins."""

    name: str
    start_s: float
    end_s: float
    level: float = 1.0


@dataclass(eq=False)
class World:
    seed: int = 0
    home: Home = field(default_factory=Home)
    camera: Camera = field(
        default_factory=lambda: Camera(Intrinsics.from_field_of_view(320, 240), Mount(2.4, 27.0, 0.0))
    )
    camera_spot: Spot = field(default_factory=lambda: Spot(0.15, 0.15, 42.0))
    rate_hz: float = 10.0
    duration_s: float | None = None  # by default, until everybody has finished
    noise: float = 1.0  # of the sensors, against a real one's
    actors: list[Actor] = field(default_factory=list)
    pets: list[Pet] = field(default_factory=list)
    names: dict[str, object] = field(default_factory=dict)
    effects: list[Effect] = field(default_factory=list)
    coats: list[tuple[float, Spot]] = field(default_factory=list)  # when each is let go, and where it lands

    def rng(self, name: str) -> np.random.Generator:
        """A stream for each named thing, so that adding one to a script does not change the others."""
        return np.random.default_rng([self.seed, *name.encode()])

    def effect(self, name: str, time_s: float) -> Effect | None:
        active = (each for each in self.effects if each.name == name and each.start_s <= time_s < each.end_s)
        return max(active, key=lambda each: each.start_s, default=None)

    def to_room(self, points_m: np.ndarray) -> np.ndarray:
        """From the script's coordinates to the product's, which start from the floor beneath the camera."""
        return (points_m - self.camera_spot.point()) @ self.camera_spot.moved(turn_deg=-90).axes

    def to_camera(self, points_m: np.ndarray) -> np.ndarray:
        return self.camera.mount.to_camera(self.to_room(points_m))

    def project(self, points_m: np.ndarray) -> np.ndarray:
        """Picture units (..., 2); NaN behind the camera."""
        points_m = self.to_camera(points_m)
        return self.camera.intrinsics.project(np.where(points_m[..., 2:] > 0, points_m, np.nan))

    def in_view(self, points_m: np.ndarray) -> np.ndarray:
        return (np.abs(self.project(points_m) - 0.5) <= 0.5).all(axis=-1)
