"""Short simulated clips of the clinical tests, drawn from a seed and filmed as a researcher would."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from homebody.core.frame import Frame
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from homebody.simulation.video import COLOUR, DEPTH, VideoWriter
from tests.hand_held import moved, tremor

VIEWS = ("side", "front", "oblique")
# The turn is beside the picture; so near that head and feet are cut off; followed by the camera; far from it.
TUG_VIEWS = ("turn_unseen", "close", "panned", "behind")
ACTIVITIES = {"tug": "tug", "chair-stand": "chair_stand", "gait": "gait"}
CHAIR = np.array([3.0, 5.5])  # it faces along x
COURSE_M = 4.0
LANDSCAPE, PORTRAIT = "426 240", "240 426"
PANNED_WIDTH, PAN_LAG_S = 240, 0.5
EXAMINER, FRAIL, TRIMMED, HAND_HELD = 0.6, 0.35, 0.35, 0.5  # how often each arises


@dataclass(frozen=True)
class Clip:
    name: str
    test: str
    view: str
    sensor: str
    seed: int
    simulation: Simulation
    shown_s: tuple[float, float]  # the part of the simulation that is filmed
    hand_held: bool

    def truth(self, activity: str | None = None) -> tuple[float, float]:
        """When the test, or a phase of it, starts and ends in the clip."""
        start_s, end_s = _span(self.simulation, activity or ACTIVITIES[self.test])
        return start_s - self.shown_s[0], end_s - self.shown_s[0]

    def marks(self) -> np.ndarray:
        """The ends of the course, where a researcher would click on them in the first picture."""
        ends_m = np.array([[*CHAIR, 0], [CHAIR[0] + COURSE_M, CHAIR[1], 0]])
        return self.simulation.world.project(ends_m).clip(0, 1)

    def film(self, path: Path) -> None:
        lens, colour = self.simulation.camera.intrinsics, self.sensor == "colour"
        times_s = np.arange(*self.shown_s, 1 / self.simulation.rate_hz)
        frames = self.simulation.frames(times_s, colour, not colour)
        if self.view == "panned":
            lens, frames = replace(lens, width=PANNED_WIDTH), self._panned(frames, times_s)
        writer = VideoWriter(path, [COLOUR if colour else DEPTH], lens, self.simulation.rate_hz)
        for index, frame in enumerate(_shaken(frames, self.seed) if self.hand_held else frames):
            writer.write(replace(frame, index=index))
        writer.close()

    def _panned(self, frames: Iterator[Frame], times_s: np.ndarray) -> Iterator[Frame]:
        """A window on the picture, which follows the participant."""
        world, width = self.simulation.world, self.simulation.camera.intrinsics.width
        places_m = np.column_stack([world.actors[0].places(times_s), np.ones(len(times_s))])
        middles = gaussian_filter1d(world.project(places_m)[:, 0], PAN_LAG_S * self.simulation.rate_hz)
        lefts = np.rint(middles * width - PANNED_WIDTH / 2).clip(0, width - PANNED_WIDTH).astype(int)
        for frame, left in zip(frames, lefts, strict=True):
            yield replace(frame, colour=frame.colour[:, left : left + PANNED_WIDTH].copy())


def draw_clip(test: str, view: str, sensor: str, seed: int) -> Clip:
    rng, name = np.random.default_rng(seed), f"{test}-{view}-{sensor}-{seed}"
    examined, frail, trimmed, held = rng.random(4) < (EXAMINER, FRAIL, TRIMMED, HAND_HELD)
    pace = rng.uniform(0.55, 0.8) if frail else rng.uniform(0.85, 1.4)
    lines = [f"seed {seed}", "room 10.5 7.5", "shelf at 5 7.3", "plant at 0.6 6.9", "cupboard at 0.3 4.4"]
    lines += [_camera(test, view, sensor, rng), *_participant(test, pace, frail, rng)]
    if examined:
        lines += _examiner(test, Simulation(Script("\n".join(lines), name)), pace, rng)
    simulation = Simulation(Script("\n".join(lines), name))
    start_s, end_s = _span(simulation, ACTIVITIES[test])
    margins_s = (0.3, 0.3) if trimmed and test != "gait" else rng.uniform(1.5, 2.0, 2)
    shown_s = round(start_s - margins_s[0], 1), min(end_s + margins_s[1], simulation.duration_s - 0.1)
    return Clip(name, test, view, sensor, seed, simulation, shown_s, bool(held))


def _span(simulation: Simulation, activity: str) -> tuple[float, float]:
    """By the script, since the truth leaves out what happens outside the picture."""
    return next(span[1:] for span in simulation.world.actors[0].activities if span.name == activity)


def _camera(test: str, view: str, sensor: str, rng: np.random.Generator) -> str:
    length_m = {"tug": 3.3, "chair-stand": 0.4, "gait": COURSE_M}[test]
    middle = CHAIR + np.array([0.6 if view == "turn_unseen" else length_m / 2, 0])
    bearing_deg, range_m = {
        "side": (-90, 2.9 + length_m * 0.45),
        "turn_unseen": (-90, 3.0),
        "panned": (-90, 3.8),
        "close": (0, length_m / 2 + 0.9),
        "behind": (-150, length_m / 2 + 2.4),
        "front": (0, length_m / 2 + (2.8 if test != "tug" else 2.0)),
        "oblique": (-45, 3.0 + length_m * 0.4),
    }[view]
    bearing = np.radians(bearing_deg + rng.uniform(-8, 8))
    range_m *= rng.uniform(0.97, 1.08)
    x, y = middle + range_m * np.array([np.cos(bearing), np.sin(bearing)])
    height_m = rng.uniform(1.9, 2.4) if view == "oblique" else rng.uniform(0.9, 1.55)
    pitch_deg = np.degrees(np.arctan2(height_m - 0.8, range_m)) + rng.uniform(-1, 2)
    size = "320 240" if sensor == "depth" else PORTRAIT if view in ("front", "close") else LANDSCAPE
    return (
        f"camera at {x:.2f} {y:.2f} height {height_m:.2f} facing {np.degrees(bearing) + 180:.1f} "
        f"pitch {pitch_deg:.1f} roll {rng.uniform(-2, 2):.1f} view {rng.uniform(70, 78):.0f} size {size}"
    )


def _participant(test: str, pace: float, frail: bool, rng: np.random.Generator) -> list[str]:
    x, y = CHAIR
    manner = f"pace {pace:.2f} stoop {rng.uniform(10, 25) if frail else rng.uniform(0, 10):.0f}"
    if test == "gait":
        walk = f"ann: gait from {x} {y} to {x + COURSE_M} {y}"
        return [f"person ann at {x - 0.6} {y} facing 0 {manner}", walk]
    pause = f" pause {rng.uniform(0.3, 1.5):.1f}" if frail else ""
    action = f"tug tries {rng.integers(1, 3) if frail else 1}" if test == "tug" else "chair_stands"
    return [f"chair at {x} {y} facing 0", f"person ann on chair {manner}", f"ann: {action}{pause}"]


def _examiner(test: str, alone: Simulation, pace: float, rng: np.random.Generator) -> list[str]:
    """Stands by the chair, or walks along a little behind the participant, on the far side."""
    x, y = CHAIR + np.array([rng.uniform(-0.7, 0.2), rng.uniform(0.8, 1.1)])
    lines, speed = [f"examiner nurse at {x:.2f} {y:.2f} facing 0"], f"speed {0.9 * pace:.2f}"
    if test == "chair-stand" or rng.random() < 0.4:
        return lines
    if test == "gait":
        return [
            *lines,
            f"at {_span(alone, 'gait')[0] + 0.5:.1f} nurse: go to {x + COURSE_M:.2f} {y:.2f} {speed}",
        ]
    return [
        *lines,
        f"at {_span(alone, 'tug_walk')[0] + 0.3:.1f} nurse: go to {x + 2.6:.2f} {y:.2f} {speed}",
        f"at {_span(alone, 'tug_return')[0]:.1f} nurse: go to {x:.2f} {y:.2f} {speed}",
    ]


def _shaken(frames: Iterator[Frame], seed: int) -> Iterator[Frame]:
    """The first picture stays where it is."""
    first = next(frames)
    yield first
    for frame in frames:
        shake = tremor(frame.time_s - first.time_s, seed=seed)
        picture = "depth_mm" if frame.colour is None else "colour"
        yield replace(frame, **{picture: moved(getattr(frame, picture), *shake)})
