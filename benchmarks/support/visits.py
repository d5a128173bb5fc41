"""Simulated clinical visits: what perception saw in their depth pictures, and the truth.

A visit takes over a CPU minute to film and perceive, so it is cached under a digest of the code that does so.
Setting HOMEBODY_BENCHMARK_DIGEST to an earlier digest serves that code's visits, and makes none.
"""

import ast
import hashlib
import os
import pickle
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import pandas as pd

import homebody
from benchmarks.support.clips import CACHE
from homebody.core.frame import Frame
from homebody.core.observations import Observations
from homebody.pipeline.perceive import perceive
from homebody.pipeline.settings import PerceptionSettings
from homebody.room import Room
from homebody.simulation.protocol import participant
from homebody.simulation.simulation import Simulation
from homebody.sources import Source
from homebody.sources.part import Part, Shot

HELD_OUT = range(2000, 2019)  # for scoring only: nothing is looked at, tuned or fitted on these
DEVELOPMENT = (10, 1000, 1005)  # for writing and fitting rules
WITH_POSE = HELD_OUT[:4]  # joints nearly double the cost of a visit
PROCESSES = 2
EARLIER_DIGEST = os.environ.get("HOMEBODY_BENCHMARK_DIGEST")
# The code between a seed and its observations.
_DECISIVE = (
    *("simulation/**/*.py", "body/*.py", "core/camera.py", "core/detection.py", "room/room.py"),
    *("people/*.py", "people/depth/*.py", "people/tracking/*.py", "calibration/floor.py"),
    *("pipeline/perceive.py", "pipeline/recorder.py", "sources/source.py", "sources/timing.py"),
    *("networks/perceptron.py", "models/depth_*.npz", "pose/*.py", "models/pose_library.npz"),
)


@dataclass(frozen=True)
class Visit:
    name: str
    room: Room
    observations: Observations
    truth: pd.DataFrame  # recording, person, activity, start_s, end_s; person 1 is the participant


def visits(seeds: Sequence[int]) -> list[Visit]:
    """Such as `visits(DEVELOPMENT)`. Those that the cache lacks are made first."""
    folder = CACHE / "visits" / (EARLIER_DIGEST or code_digest())
    paths = {seed: folder / f"{seed}.pickle" for seed in seeds}
    if missing := [seed for seed, path in paths.items() if not path.exists()]:
        if EARLIER_DIGEST:
            raise SystemExit(f"{folder} lacks the seeds {missing}")
        print(f"Filming and perceiving {len(missing)} visits into {folder}", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor(PROCESSES) as pool:
            list(pool.map(_store, missing, [paths[seed] for seed in missing]))
    return [pickle.loads(path.read_bytes()) for path in paths.values()]


@cache
def code_digest() -> str:
    """Comments and layout do not count."""
    package = Path(homebody.__file__).parent
    files = sorted(path for pattern in _DECISIVE for path in package.glob(pattern))
    digest = hashlib.sha256()
    for path in files:
        content = path.read_bytes()
        digest.update(ast.dump(ast.parse(content)).encode() if path.suffix == ".py" else content)
    return digest.hexdigest()[:12]


def observe(simulation: Simulation, pose: bool) -> Visit:
    """Perception is given the depth pictures and the room file, and nothing else."""
    observations = perceive(
        Source([_DepthCamera(simulation)]), PerceptionSettings(pose=pose), simulation.room
    )
    return Visit(simulation.name, simulation.room, observations, simulation.truth)


def _store(seed: int, path: Path) -> None:
    unfinished = path.with_suffix(f".{os.getpid()}")
    unfinished.write_bytes(pickle.dumps(observe(Simulation(participant(seed)), seed in WITH_POSE)))
    unfinished.replace(path)


class _DepthCamera(Part):
    """The frames that a lossless video of the simulation would hold."""

    has_colour, has_depth, files = False, True, ()

    def __init__(self, simulation: Simulation) -> None:
        lens = simulation.camera.intrinsics
        self.path, self.size = Path(simulation.name), (lens.width, lens.height)
        self.step_s, self.expected_duration_s = 1 / simulation.rate_hz, simulation.duration_s
        self._frames = partial(simulation.frames, colour=False)

    def shots(self, faults: list[str]) -> Iterator[Shot]:
        return map(_shot, self._frames())

    def shots_near(self, times_s: Sequence[float]) -> Iterator[Shot]:
        return map(_shot, self._frames(times_s))

    def shots_from(self, time_s: float) -> Iterator[Shot]:
        return (shot for shot in self.shots([]) if shot.time_s >= time_s)


def _shot(frame: Frame) -> Shot:
    return Shot(frame.time_s, lambda size: (None, frame.depth_mm))
