"""Dense trajectories of a short clip: Wang, Kläser, Schmid and Liu, with the camera's movement taken out."""

# mypy: allow-untyped-decorators

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from homebody.actions import histograms
from homebody.actions.flow import camera_flow, dense_flows, shrink, textured

KINDS = ("shape", *histograms.KINDS)
LENGTH_S = 0.4
SHAPE_PARTS, TUBE_PARTS = 6, 3  # in time
# Lengths are in the flow's pixels.
GRID_PX = 3
CELLS_PX = (6, 8, 12, 16)  # each trajectory is described at one of these scales
STILL_PX_PER_S = 4.0
LEAST_TRAVEL_PX = 1.5
LARGEST_STEP_SHARE = 0.7  # of the whole path: more is a cut or a failure of the flow


@dataclass(frozen=True, slots=True)
class Trajectories:
    """`places` is (n, 2): where each was on average, in picture units. `descriptors` has each of `KINDS`."""

    places: np.ndarray
    descriptors: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.places)

    def first(self, count: int) -> Trajectories:
        return Trajectories(
            self.places[:count], {kind: own[:count] for kind, own in self.descriptors.items()}
        )

    def mirrored(self) -> Trajectories:
        """The same movement, with left and right exchanged."""
        own = self.descriptors
        mirrored = {kind: histograms.mirror_histograms(kind, own[kind]) for kind in histograms.KINDS}
        shapes = own["shape"] * np.array([-1, 1], np.float16)
        return Trajectories(np.abs(self.places - np.array([1, 0], np.float32)), {"shape": shapes, **mirrored})


def dense_trajectories(
    greys: Sequence[np.ndarray], rate_hz: float, most: int, moving_camera: bool = False
) -> Trajectories:
    """At `most` so many of the paths that textured points travel in `LENGTH_S`.

    They come in a random order. `greys` are two or more uint8 pictures of one size, 64 pixels or more.
    """
    small = [shrink(grey) for grey in greys]
    flows = np.stack(list(dense_flows(small)))
    usable = np.stack([textured(grey) for grey in small[:-1]])
    own_flows = flows
    if moving_camera:
        own_flows = np.stack([flow - camera_flow(flow, at) for flow, at in zip(flows, usable, strict=True)])
    steps = int(np.clip(round(LENGTH_S * rate_hz), 1, len(flows)))
    rng = np.random.default_rng(0)
    starts, seeds = _seed(usable[: len(flows) - steps + 1], rng)
    paths, moves = _follow(flows, own_flows, starts, seeds, steps)
    chosen = _choose(moves, most, rng)
    starts, paths, moves = starts[chosen], paths[chosen], moves[chosen]

    tubes = np.zeros((len(chosen), TUBE_PARTS, 2, 2, histograms.BINS), np.float32)
    cells_px, shares = rng.choice(CELLS_PX, len(chosen)), _shares(steps, TUBE_PARTS)
    for step in np.unique(starts[:, None] + np.arange(steps)):
        totals = histograms.integral_histogram(greys[step], own_flows[step], STILL_PX_PER_S / rate_hz)
        _add_step(tubes, totals, step - starts, paths, cells_px, shares)
    places = paths.mean(axis=1) / np.array(small[0].shape[::-1], np.float32)
    return Trajectories(places, {"shape": _shapes(moves), **histograms.split_kinds(tubes)})


def _seed(usable: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The step and the point at which each path starts, on a grid that shifts from step to step."""
    grid = np.zeros_like(usable)
    for step, (x, y) in enumerate(rng.integers(GRID_PX, size=(len(usable), 2))):
        grid[step, y::GRID_PX, x::GRID_PX] = True
    starts, ys, xs = np.nonzero(grid & usable)
    return starts, np.column_stack([xs, ys]).astype(np.float32)


@njit(cache=True)
def _follow(
    flows: np.ndarray, own_flows: np.ndarray, starts: np.ndarray, seeds: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each path's points, and its moves apart from the camera's. One that leaves the picture has no moves."""
    paths = np.zeros((len(seeds), steps, 2), np.float32)
    moves = np.zeros_like(paths)
    for path in range(len(seeds)):
        x, y = seeds[path, 0], seeds[path, 1]
        for age in range(steps):
            step, row, column = starts[path] + age, round(y), round(x)
            if not (0 <= row < flows.shape[1] and 0 <= column < flows.shape[2]):
                moves[path] = 0
                break
            paths[path, age, 0], paths[path, age, 1] = x, y
            for axis in range(2):
                moves[path, age, axis] = own_flows[step, row, column, axis]
            x, y = x + flows[step, row, column, 0], y + flows[step, row, column, 1]
    return paths, moves


def _choose(moves: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Paths that are neither still nor one jump. The longer are likelier, which favours limbs over noise."""
    reached = moves.cumsum(axis=1)
    travels_px = np.sqrt((reached[..., 0] ** 2 + reached[..., 1] ** 2).max(axis=1))
    sound = np.flatnonzero(travels_px > LEAST_TRAVEL_PX)
    if moves.shape[1] >= TUBE_PARTS:
        lengths = np.linalg.norm(moves[sound], axis=2)
        sound = sound[lengths.max(axis=1) < LARGEST_STEP_SHARE * lengths.sum(axis=1)]
    return sound[np.argsort(rng.exponential(size=len(sound)) / travels_px[sound])[:most]]


def _shares(steps: int, parts: int) -> np.ndarray:
    """How much of each step lies in each of so many equal parts, so that any frame rate gives one size."""
    ticks = np.eye(steps, dtype=np.float32).repeat(parts, axis=1)
    return ticks.reshape(steps, parts, steps).sum(axis=2) / parts


def _shapes(moves: np.ndarray) -> np.ndarray:
    parts = np.einsum("nsa,sp->npa", moves, _shares(moves.shape[1], SHAPE_PARTS))
    return (parts / np.linalg.norm(moves, axis=2).sum(axis=1)[:, None, None]).astype(np.float16)


@njit(cache=True)
def _add_step(
    tubes: np.ndarray,
    totals: np.ndarray,
    ages: np.ndarray,
    paths: np.ndarray,
    cells_px: np.ndarray,
    shares: np.ndarray,
) -> None:
    for path, age in enumerate(ages):
        if 0 <= age < len(shares):
            histograms.add_cells(tubes[path], totals, paths[path, age], cells_px[path], shares[age])
