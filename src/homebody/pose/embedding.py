"""Sets of fragments as vectors whose L1 distance approximates the earth mover's distance.

Section 2.2 of Howe's paper, after Grauman and Darrell, "Fast Contour Matching Using Approximate Earth Mover's
Distance": grids of five sizes cover a fixed region, and each cell counts its fragments times its side.
"""

from collections.abc import Sequence

import numpy as np

from homebody.pose.fragments import Curve, directions, smoothed_angles

LEVELS = 5
ANGLES = 4  # in a fragment's descriptor
LENGTH_SHARE = 0.25  # of the whole perimeter
FRAGMENTS = 400  # round a whole outline
ANGLE_LIMIT = 2 * np.pi
GRID_SHIFTS = np.random.default_rng(0).random(
    ANGLES + 2
)  # no border between cells should lie on a usual value

type Embedding = tuple[np.ndarray, np.ndarray]  # the occupied cells' numbers, and their weights


def embed(curves: Sequence[Curve], perimeter: float, oriented: bool) -> Embedding:
    """The weights sum to the share of the fragments that is wholly visible: 1 for a whole outline."""
    length = LENGTH_SHARE * perimeter
    parts = []
    for curve in curves:
        middles = curve.spaced(perimeter / FRAGMENTS)
        parts.append(curve.fragments(middles[curve.holds(middles, length)], length))
    fragments = np.concatenate(parts)
    features = smoothed_angles(fragments, ANGLES) / ANGLE_LIMIT
    if oriented:
        features = np.column_stack([features, np.sin(directions(fragments)), np.cos(directions(fragments))])
    places = (features.clip(-1, 1) + 1) / 2 + GRID_SHIFTS[: features.shape[1]]
    sides = 0.5 ** np.arange(1, LEVELS + 1)
    digits = (2 ** (LEVELS + 1) + 1) ** np.arange(features.shape[1])
    numbers = (places // sides[:, None, None]).astype(np.int64) @ digits * LEVELS + np.arange(LEVELS)[:, None]
    cells, counts = np.unique(numbers, return_counts=True)
    return cells, counts * sides[cells % LEVELS] / sides.sum() / FRAGMENTS


class EmbeddedShapes:
    """Whole outlines, with an inverted file from each cell to the shapes that occupy it."""

    def __init__(self, outlines: Sequence[Curve], oriented: bool) -> None:
        self._oriented, self._count = oriented, len(outlines)
        cells, weights = zip(*(embed([each], each.length, oriented) for each in outlines), strict=True)
        owners = np.repeat(np.arange(len(outlines)), [len(each) for each in cells])
        order = np.argsort(np.concatenate(cells), kind="stable")
        self._cells, self._weights = np.concatenate(cells)[order], np.concatenate(weights)[order]
        self._owners = owners[order]

    def distances(self, curves: Sequence[Curve], perimeter: float) -> np.ndarray:
        """|a - b| summed is a + b less twice what they share, so only the query's own cells are visited."""
        cells, weights = embed(curves, perimeter, self._oriented)
        firsts, stops = np.searchsorted(self._cells, [cells, cells + 1])
        counts = stops - firsts
        entries = np.repeat(stops - counts.cumsum(), counts) + np.arange(counts.sum())
        shared = np.minimum(self._weights[entries], np.repeat(weights, counts))
        return 1 + weights.sum() - 2 * np.bincount(self._owners[entries], shared, self._count)
