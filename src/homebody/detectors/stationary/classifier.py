"""One level's classifier, shared by all poses: a sum of shallow trees that gives up early on poor ones."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from homebody.detectors.stationary.compiling import compiled, kernel
from homebody.detectors.stationary.features import COLUMNS, Steps, respond, within_view
from homebody.detectors.stationary.view import Samples, View

_ARRAYS = {"features": np.int16, "thresholds": np.float32, "leaves": np.float32, "floors": np.float32}


@dataclass(frozen=True, slots=True)
class Classifier:
    """The trees are complete, with node i above nodes 2i + 1 and 2i + 2."""

    view: View
    features: np.ndarray  # (trees × nodes, COLUMNS)
    thresholds: np.ndarray  # (trees, nodes)
    leaves: np.ndarray  # (trees, nodes + 1)
    floors: np.ndarray  # (trees,): a pose is rejected once its running score is under the floor

    @classmethod
    def empty(cls, view: View, depth: int) -> Self:
        nodes = 2**depth - 1
        shapes = (0, COLUMNS), (0, nodes), (0, nodes + 1), (0,)
        return cls(view, *map(np.empty, shapes, _ARRAYS.values(), strict=True))

    def __len__(self) -> int:
        return len(self.leaves)

    def __add__(self, later: Self) -> Self:
        joined = (np.concatenate([getattr(self, name), getattr(later, name)]) for name in _ARRAYS)
        return type(self)(self.view, *joined)

    def score(self, samples: Samples, reject_early: bool = True) -> np.ndarray:
        """Higher for likelier poses, and minus infinity for those rejected early."""
        floors = self.floors if reject_early else np.full_like(self.floors, -np.inf)
        return _score(*samples.flat, samples.block, self.features, self.thresholds, self.leaves, floors)

    def to_arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        arrays = {prefix + name: getattr(self, name) for name in _ARRAYS}
        return arrays | {f"{prefix}view": np.array(astuple(self.view), float)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str = "") -> Self:
        """Raises KeyError or ValueError unless they are what `to_arrays` gives."""
        head_px, reach, body_reach, signed, extra_channels = arrays[f"{prefix}view"].tolist()
        if not (8 <= head_px <= 128 and 0 < reach <= 8 and 0 <= body_reach <= 8):
            raise ValueError("its view is out of range")
        view = View(int(head_px), reach, body_reach, bool(signed), int(extra_channels))
        features, thresholds, leaves, floors = (
            np.ascontiguousarray(arrays[prefix + name], kind) for name, kind in _ARRAYS.items()
        )
        trees, nodes = thresholds.shape
        shapes = (trees * nodes, COLUMNS), (trees, nodes + 1), (trees,)
        if (features.shape, leaves.shape, floors.shape) != shapes or not within_view(features, view):
            raise ValueError("its arrays do not fit together")
        return cls(view, features, thresholds, leaves, floors)


@compiled
def _score(
    sums: np.ndarray,
    steps: Steps,
    places: np.ndarray,
    block: int,
    features: np.ndarray,
    thresholds: np.ndarray,
    leaves: np.ndarray,
    floors: np.ndarray,
) -> np.ndarray:
    scores = np.zeros(len(places), np.float32)
    rows = np.empty((leaves.shape[1] * 2 - 1, block), np.uint32)
    counts, values = np.empty(len(rows), np.int64), np.empty(block, np.float32)
    for start in range(0, len(places), block):
        counts[0] = min(block, len(places) - start)
        rows[0, : counts[0]] = np.arange(start, start + counts[0])
        _descend(sums, steps, places, features, thresholds, leaves, floors, rows, counts, values, scores)
    return scores


@kernel
def _descend(
    sums: np.ndarray,
    steps: Steps,
    places: np.ndarray,
    features: np.ndarray,
    thresholds: np.ndarray,
    leaves: np.ndarray,
    floors: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    values: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Send the samples in `rows[0]` down each tree together. `rows[i]` holds those that reach node i."""
    trees, nodes = thresholds.shape
    for tree in range(trees):
        for node in range(nodes):
            here, left, right = rows[node, : counts[node]], rows[2 * node + 1], rows[2 * node + 2]
            respond(sums, steps, places, here, features[tree * nodes + node], values)
            lefts, threshold = np.uint64(0), thresholds[tree, node]
            for n in range(len(here)):  # written to both sides and counted on one, which needs no branch
                left[lefts] = right[np.uint64(n) - lefts] = here[n]
                lefts += np.uint64(values[n] < threshold)
            counts[2 * node + 1], counts[2 * node + 2] = lefts, len(here) - np.int64(lefts)
        for leaf in range(nodes + 1):
            gain = leaves[tree, leaf]
            for row in rows[nodes + leaf, : counts[nodes + leaf]]:
                scores[row] += gain
        floor = floors[tree]
        if floor > -np.inf:
            alive = np.uint64(0)
            for row in rows[0, : counts[0]]:
                rows[0, alive] = row
                alive += np.uint64(scores[row] >= floor)
                scores[row] = scores[row] if scores[row] >= floor else -np.inf
            counts[0] = alive
            if not alive:
                return
