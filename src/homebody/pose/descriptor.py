"""A sight as one vector: its fragments binned by place, direction and bend, its fill and its relief."""

import numpy as np

from homebody.pose.fragments import cosine_terms, directions
from homebody.pose.sight import WINDOW, Sight

GRID_ROWS, GRID_COLUMNS = 22, 18  # for the fill and the relief
CELLS = 6  # a side, for the fragments
HEADINGS = 8
FRAGMENT_BINS = HEADINGS + 3  # then convex, concave, and an occluder's edge
FULL_CELL = 4.0  # fragments
SLIGHT_RELIEF_M, RELIEF_UNIT = 0.075, 1.5
USUAL_SIZE_M, USUAL_HEIGHT_M = 0.4, 0.8
FOVEA = 0.55  # the width of the middle cells, against evenly spread ones

_GRID = GRID_ROWS * GRID_COLUMNS
FRAGMENTS = slice(0, CELLS**2 * FRAGMENT_BINS)
FILL = slice(FRAGMENTS.stop, FRAGMENTS.stop + _GRID)
ASPECT = FILL.stop
RELIEF = slice(ASPECT + 1, ASPECT + 1 + _GRID)  # this and all that follows is zero without depth
HAS_DEPTH = RELIEF.stop  # and then the silhouette's size
HAS_FLOOR = HAS_DEPTH + 2  # and then the view's slope and the silhouette's height
DESCRIPTOR_SIZE = HAS_FLOOR + 3


def describe(sight: Sight) -> np.ndarray:
    """(DESCRIPTOR_SIZE,) float32, mostly between -2 and 2."""
    vector = np.zeros(DESCRIPTOR_SIZE, np.float32)
    vector[FRAGMENTS] = _binned_fragments(sight).ravel()
    vector[FILL] = (_ROW_SHARES @ sight.fill @ _COLUMN_SHARES.T).ravel()
    vector[ASPECT] = 4 * np.log(sight.reach[0] / sight.reach[1])
    if sight.range_m is None:
        return vector
    vector[RELIEF] = compressed(_ROW_SHARES @ sight.relief_m @ _COLUMN_SHARES.T).ravel()
    vector[HAS_DEPTH:HAS_FLOOR] = 1, 4 * np.log(sight.size * sight.range_m / USUAL_SIZE_M)
    if sight.mount:
        rise = sight.axes[2] @ sight.mount.axes[2]
        height_m = sight.mount.height_m + rise * sight.range_m
        vector[HAS_FLOOR:] = 1, 4 * rise, 5 * (height_m - USUAL_HEIGHT_M)
    return vector.clip(-4, 4)


def compressed(relief_m: np.ndarray) -> np.ndarray:
    """So that an arm before the chest matters as much as the length of a lying body."""
    return np.arcsinh(relief_m / SLIGHT_RELIEF_M) / RELIEF_UNIT


def expanded_m(relief: np.ndarray) -> np.ndarray:
    return np.sinh(relief * RELIEF_UNIT) * SLIGHT_RELIEF_M


def _binned_fragments(sight: Sight) -> np.ndarray:
    """(CELLS, CELLS, FRAGMENT_BINS). A fragment is shared between neighbouring bins, so nothing jumps."""
    turns = directions(sight.fragments)[:, None] * (HEADINGS / (2 * np.pi)) - np.arange(HEADINGS)
    headings = 1 - np.abs((turns + HEADINGS / 2) % HEADINGS - HEADINGS / 2)
    bends = cosine_terms(sight.fragments, 1) / 2
    own = np.hstack([headings, bends, -bends]).clip(0, 2) * sight.visible[:, None]
    kinds = np.column_stack([own, ~sight.visible])
    across, down = _shares(sight.middles.T, CELLS)
    cells = (down[:, :, None] * across[:, None, :]).reshape(len(kinds), -1)
    return np.sqrt(cells.T @ kinds / FULL_CELL)


def _shares(places: np.ndarray, cells: int) -> np.ndarray:
    """How places (...) from -1 to 1 divide between cells (..., cells), which are narrower in the middle."""
    bent = np.arcsinh(places / FOVEA) / np.arcsinh(1 / FOVEA)
    steps = ((bent + 1) * (cells / 2) - 0.5).clip(0, cells - 1)
    return np.maximum(1 - np.abs(steps[..., None] - np.arange(cells)), 0)


def _averaging(cells: int) -> np.ndarray:
    shares = _shares((np.arange(WINDOW) + 0.5) * (2 / WINDOW) - 1, cells).T
    return (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)


_ROW_SHARES, _COLUMN_SHARES = _averaging(GRID_ROWS), _averaging(GRID_COLUMNS)
