"""A cat or a dog: how it moves and what it looks like."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from homebody.body.keyframes import Keyframes
from homebody.body.solids import BALL, Surface, solid
from homebody.simulation import paths
from homebody.simulation.grammar import XY, Seconds
from homebody.simulation.spot import Spot, bearing_deg
from homebody.simulation.world import World

SHOULDER_HEIGHTS_M = {"cat": 0.25, "dog": 0.52}
_SPEED_MPS = 0.7
_BODY = (  # centres and radii in shoulder heights: trunk, chest, neck, head, muzzle, ears, tail
    ((-0.05, 0, 0.76), (0.62, 0.2, 0.22)),
    ((0.3, 0, 0.75), (0.3, 0.21, 0.26)),
    ((0.56, 0, 0.95), (0.17, 0.13, 0.22)),
    ((0.7, 0, 1.12), (0.19, 0.16, 0.16)),
    ((0.88, 0, 1.07), (0.12, 0.08, 0.07)),
    ((0.65, 0.1, 1.29), (0.04, 0.05, 0.09)),
    ((0.65, -0.1, 1.29), (0.04, 0.05, 0.09)),
    ((-0.85, 0, 0.85), (0.3, 0.045, 0.045)),
)
_LEGS = ((0.38, 0.12, 1), (0.38, -0.12, -1), (-0.45, 0.12, -1), (-0.45, -0.12, 1))  # and the phase of each


@dataclass(eq=False)
class Pet:
    world: World
    rng: np.random.Generator
    size_m: float
    fur: Surface
    spot: Spot
    clock_s: float = 0.0
    travelled_m: float = 0.0
    lying: float = 0.0

    def __post_init__(self) -> None:
        self.keys = Keyframes(self.clock_s, self._state())

    def _state(self) -> np.ndarray:
        return np.array([self.spot.x, self.spot.y, self.spot.heading_deg, self.travelled_m, self.lying])

    def hold(self, for_s: float) -> None:
        """Let time pass, arriving at the present state by its end."""
        if for_s > 0:
            self.clock_s += for_s
            self.keys.add(self.clock_s, self._state())

    def solids(self, times_s: np.ndarray) -> np.ndarray:
        """Rows (n, count, SOLID_SIZE)."""
        return np.array([self._solids(Spot(*state[:3]), *state[3:]) for state in self.keys.at(times_s)])

    def _solids(self, spot: Spot, travelled_m: float, lying: float) -> np.ndarray:
        swing = 0.2 * np.sin(2 * np.pi * travelled_m / (1.4 * self.size_m)) * (1 - lying)
        parts = [((x, y, z - 0.53 * lying), radii) for (x, y, z), radii in _BODY]
        for x, y, phase in _LEGS:
            radii = (0.08 + 0.22 * lying, 0.07, 0.38 - 0.31 * lying)
            parts.append(((x + phase * swing + 0.25 * lying, y * (1 + lying), radii[2]), radii))
        centres, sizes = np.array(parts).transpose(1, 0, 2) * self.size_m
        return solid(BALL, centres @ spot.axes.T + spot.point(), spot.axes * sizes[:, None], self.fur)


def go(pet: Pet, to: XY) -> None:
    people = [actor.spot.xy for actor in pet.world.actors]
    route = paths.plan_route(pet.world.home, pet.spot.xy, pet.world.home.spot(to).xy, people)
    pet.lying = 0.0
    pet.hold(0.6)
    speed_mps = _SPEED_MPS * pet.rng.lognormal(0, 0.3)
    for xy in paths.resampled(route, int(paths.length_m(route) / 0.25) + 1)[1:]:
        spot = Spot(xy[0], xy[1], bearing_deg(xy - pet.spot.xy))
        step_m, turn_deg = pet.spot.distance_m(spot), pet.spot.turn_to(spot)
        pet.spot, pet.travelled_m = pet.spot.towards(spot, 1.0), pet.travelled_m + step_m
        pet.hold(step_m / speed_mps + abs(turn_deg) / 300)


def lie(pet: Pet, for_s: Seconds = 0.0) -> None:
    pet.lying = 1.0
    pet.hold(1.0)
    pet.hold(for_s)


def wait(pet: Pet, for_s: Seconds) -> None:
    pet.hold(for_s)


def potter(pet: Pet, for_s: Seconds) -> Iterator[None]:
    end_s, home = pet.clock_s + for_s, pet.world.home
    while pet.clock_s < end_s:
        places = pet.rng.random((30, 2)) * 2 * home.centre
        x, y = places[np.minimum(home.clearance_m(places), 0.5).argmax()]
        go(pet, (x, y))
        if pet.rng.random() < 0.4:
            lie(pet, min(pet.rng.uniform(5, 60), end_s - pet.clock_s))
        else:
            pet.hold(pet.rng.exponential(3.0))
        yield
