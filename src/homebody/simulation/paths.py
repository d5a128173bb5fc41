"""Routes across the floor that keep clear of furniture and of other people."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from homebody.simulation.home import Home
from homebody.simulation.script import ScriptError

CELL_M = 0.08
SQUEEZE_M = 0.13  # nobody passes closer to furniture than this
COMFORT_M = 0.45  # and nobody minds it beyond this
PERSON_RADIUS_M = 0.28
_MOVES = ((0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1))
_SMOOTHING_M = 0.16
_NO_CELL = -9999  # what SciPy gives as the cell before the first


def plan_route(
    home: Home, start: np.ndarray, end: np.ndarray, people: Sequence[np.ndarray] = ()
) -> np.ndarray:
    """Closely spaced floor points (n, 2) from `start` to `end`. `people` are places to keep away from."""
    cells, first, second, lengths_m = _lattice(home.width_m, home.depth_m)
    clearance_m = home.clearance_m(cells)
    free = clearance_m > SQUEEZE_M
    for xy in people:
        clearance_m = np.minimum(clearance_m, np.linalg.norm(cells - xy, axis=1) - PERSON_RADIUS_M)
    cost = 1 + 30 * np.maximum(1 - clearance_m / COMFORT_M, 0) ** 3
    usable = free[first] & free[second]
    weights = lengths_m * (cost[first] + cost[second])
    graph = csr_array((weights[usable], (first[usable], second[usable])), shape=(len(cells),) * 2)
    source, cell = (
        int(np.where(free, np.linalg.norm(cells - xy, axis=1), np.inf).argmin()) for xy in (start, end)
    )
    distances, previous = dijkstra(graph, directed=False, indices=[source], return_predecessors=True)
    if np.isinf(distances[0, cell]):
        raise ScriptError(f"furniture blocks every way to {end[0]:.1f} {end[1]:.1f}")
    between = []
    while (cell := int(previous[0, cell])) not in (source, _NO_CELL):
        between.append(cells[cell])
    return rounded(np.array([start, *between[::-1], end]))


def rounded(corners: np.ndarray) -> np.ndarray:
    """A line through points with its corners eased, and its ends where they were."""
    points = resampled(corners, max(round(length_m(corners) / CELL_M), 1))
    margin = 8
    padded = np.pad(points, ((margin, margin), (0, 0)), mode="reflect", reflect_type="odd")
    return gaussian_filter1d(padded, _SMOOTHING_M / CELL_M, axis=0)[margin:-margin]


def length_m(points: np.ndarray) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def resampled(points: np.ndarray, steps: int) -> np.ndarray:
    """`steps` + 1 points, evenly spaced along a line."""
    along_m = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    wanted_m = np.linspace(0, along_m[-1], steps + 1)
    return np.stack([np.interp(wanted_m, along_m, points[:, axis]) for axis in range(2)], axis=1)


@cache
def _lattice(width_m: float, depth_m: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Cell centres, and the two ends and the length of each link between them."""
    columns, rows = int(width_m / CELL_M), int(depth_m / CELL_M)
    column, row = np.divmod(np.arange(columns * rows), rows)
    cells = (np.stack([column, row], axis=1) + 0.5) * CELL_M
    starts = [np.flatnonzero((column + x < columns) & (row + y >= 0) & (row + y < rows)) for x, y in _MOVES]
    first = np.concatenate(starts)
    second = np.concatenate([start + x * rows + y for start, (x, y) in zip(starts, _MOVES, strict=True)])
    return cells, first, second, np.linalg.norm(cells[first] - cells[second], axis=1)
