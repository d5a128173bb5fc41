"""A person who follows a script, and the record of what they did."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from homebody.body.flesh import Outfit
from homebody.body.keyframes import Keyframes
from homebody.body.pose import Pose, solve
from homebody.body.skeleton import RIGHT, Build
from homebody.simulation import postures
from homebody.simulation.furniture import Piece
from homebody.simulation.spot import Spot
from homebody.simulation.world import LONG_AGO_S, World

_SLOWEST_STIR_HZ, _STIR_RANGE = 0.03, 15.0
_JUMP_S = 0.001
_STIR_WAVES = 5
_STIR_DEG = np.array([1.2, 2.0, 3.5, 7.0])  # bend, twist, nod and turn
_STIR_PELVIS_M = 0.007


class Span(NamedTuple):
    name: str
    start_s: float
    end_s: float


@dataclass(eq=False)
class Actor:
    """Actions append keyframes at `clock_s`, and leave the other fields as they are at that time."""

    name: str
    number: int
    world: World
    rng: np.random.Generator
    build: Build
    outfit: Outfit
    pace: float  # 1 walks at 0.9 m/s; everything else that the person does keeps step
    hand: int = RIGHT
    clock_s: float = LONG_AGO_S
    spot: Spot = field(default_factory=lambda: Spot(0, 0))  # of the feet; seated or lying, of the hips
    seat: Piece | None = None
    rise: Callable[[], None] | None = None  # how to get back on the feet, when not on them
    held: dict[int, tuple[float, float, float]] = field(
        default_factory=dict
    )  # hands that stay where they are
    states: list[tuple[float, tuple[str, ...]]] = field(default_factory=list)  # none means out of the room
    activities: list[Span] = field(default_factory=list)
    props: list[tuple[Span, int]] = field(default_factory=list)  # with the hand that holds each

    def __post_init__(self) -> None:
        self.rest = self.pose = postures.standing(self.build, self.spot)
        self.keys = Keyframes(self.clock_s, self.pose.to_vector())
        self._stir_hz = _SLOWEST_STIR_HZ * _STIR_RANGE ** self.rng.random((6, _STIR_WAVES))
        self._stir_phases = self.rng.uniform(0, 2 * np.pi, (6, _STIR_WAVES))
        self.mark()

    @property
    def state(self) -> tuple[str, ...]:
        return self.states[-1][1]

    def mark(self, *state: str) -> None:
        """From now on the body is in these states, named as the product's activities are."""
        self.states.append((self.clock_s, state))

    def move(self, for_s: float, pose: Pose) -> None:
        for side, place in self.held.items():
            pose = pose.with_hand(side, place)
        self.clock_s += for_s
        self.pose = pose
        self.keys.add(self.clock_s, pose.to_vector())

    def ease(self, usual_s: float, pose: Pose) -> None:
        """Move at this person's pace, never quite the same twice."""
        self.move(usual_s / self.pace * self.rng.lognormal(0, 0.1), pose)

    def settle(self, usual_s: float, pose: Pose) -> None:
        """Ease into the pose that gestures will start from and return to."""
        self.ease(usual_s, pose)
        self.rest = pose

    def hold(self, for_s: float) -> None:
        if for_s > 0:
            self.move(for_s, self.pose)

    def appear(self, spot: Spot) -> None:
        self.spot, self.rest = spot, postures.standing(self.build, spot)
        self.hold(_JUMP_S)
        self.move(_JUMP_S, self.rest)
        self.mark("standing")

    @contextmanager
    def doing(self, activity: str) -> Iterator[None]:
        start_s = self.clock_s
        yield
        self.activities.append(Span(activity, start_s, self.clock_s))

    @contextmanager
    def holding(self, prop: str, side: int) -> Iterator[None]:
        start_s = self.clock_s
        yield
        self.props.append((Span(prop, start_s, self.clock_s), side))

    def in_states(self, times_s: np.ndarray, wanted: Callable[[tuple[str, ...]], bool]) -> np.ndarray:
        starts_s, states = zip(*self.states, strict=True)
        return np.array([wanted(state) for state in states])[np.searchsorted(starts_s, times_s, "right") - 1]

    def places(self, times_s: np.ndarray) -> np.ndarray:
        """The floor points (n, 2) beneath the pelvis."""
        return self.keys.at(times_s)[:, :2]

    def joints(self, times_s: np.ndarray) -> np.ndarray:
        """The keyframed pose, stirred a little as a living body is, as joints (n, len(Joint), 3)."""
        pose = Pose.from_vectors(self.keys.at(times_s))
        waves = np.sin(2 * np.pi * times_s[:, None, None] * self._stir_hz + self._stir_phases)
        stir = waves.sum(axis=-1) * np.sqrt(2 / _STIR_WAVES) * np.asarray(pose.sway)[:, None]
        bend, twist, nod, turn = (stir[:, :4] * _STIR_DEG).T
        pose.pelvis[:, :2] += stir[:, 4:] * _STIR_PELVIS_M
        pose = replace(pose, bend_deg=pose.bend_deg + bend, twist_deg=pose.twist_deg + twist)
        return solve(replace(pose, nod_deg=pose.nod_deg + nod, turn_deg=pose.turn_deg + turn), self.build)
