"""Fragments matched in their order along the boundary, which the embedding's bag of fragments forgets.

Each place on an outline has fragments of several lengths. A query's places are matched to a stretch of each
stored outline by dynamic programming, so an open curve needs nothing that a closed one does not.
"""

from collections.abc import Sequence

import numpy as np

from homebody.pose.fragments import TANGENTS, Curve, cosine_terms, directions

LENGTH_SHARES = (0.1, 0.2, 0.4, 0.8)  # of the perimeter
TERMS = 4
PLACES, STRIDE = 96, 3  # round a stored outline; and how many of them lie between two of a query's
SLIP_COST = 0.02  # for the square of each place gained or lost between two fragments
MOST_SLIP = 2
SPAN_WEIGHT, DIRECTION_WEIGHT = 3.0, 0.7  # against a radian of bend


class ChainedShapes:
    def __init__(self, outlines: Sequence[Curve], oriented: bool) -> None:
        self._oriented = oriented
        if not oriented:
            outlines = [*outlines, *(Curve(each.points[::-1].conj(), closed=True) for each in outlines)]
        stored = [
            _features(each, each.spaced(each.length / PLACES), each.length, oriented) for each in outlines
        ]
        features = np.stack(stored, axis=-1).astype(np.float32)  # place, length, feature, shape
        flat = features.reshape(PLACES, -1, len(outlines))
        terms = np.concatenate([flat, (features**2).sum(axis=2), np.ones_like(flat[:, :1])], axis=1)
        self._terms = np.ascontiguousarray(terms.swapaxes(0, 1)).reshape(terms.shape[1], -1)

    def distances(self, curves: Sequence[Curve], perimeter: float) -> np.ndarray:
        """The mean cost of a fragment in each shape's best alignment, mirrored too unless oriented."""
        chains = [self._chain(curve, perimeter) for curve in curves]
        weight = sum(weight for _, weight in chains)
        costs = np.sum([cost for cost, _ in chains], axis=0) / weight if weight else chains[0][0] + np.inf
        return costs if self._oriented else costs.reshape(2, -1).min(axis=0)

    def _chain(self, curve: Curve, perimeter: float) -> tuple[np.ndarray, float]:
        middles = curve.spaced(perimeter * STRIDE / PLACES)
        features = _features(curve, middles, perimeter, self._oriented)
        defined = np.column_stack([curve.holds(middles, share * perimeter) for share in LENGTH_SHARES])
        features, defined = features[defined[:, 0]], defined[defined[:, 0]]
        shares = defined.mean(axis=1)
        weights = defined * (shares / len(LENGTH_SHARES))[:, None]
        # A squared distance is a dot product with a stored place's features, their squares and a 1.
        weighted = (features * weights[..., None]).reshape(
            len(features), len(self._terms) - len(LENGTH_SHARES) - 1
        )
        own = ((features**2).sum(axis=2) * weights).sum(axis=1) + 1e-4
        factors = np.column_stack([-2 * weighted, weights, own]).astype(np.float32)
        totals = np.zeros((PLACES, self._terms.shape[1] // PLACES), np.float32)
        for squares in factors @ self._terms:
            totals = _advanced(totals)
            totals += np.sqrt(squares, out=squares).reshape(totals.shape)
        return totals.min(axis=0), float(shares.sum())


def _advanced(totals: np.ndarray) -> np.ndarray:
    """The least cost of arriving at each place from a stride before it, give or take a slip."""
    ring = np.concatenate([totals[-STRIDE - MOST_SLIP :], totals])
    best = ring[MOST_SLIP : MOST_SLIP + PLACES].copy()
    for slip in range(1, MOST_SLIP + 1):
        np.minimum(ring[MOST_SLIP - slip :][:PLACES], ring[MOST_SLIP + slip :][:PLACES], out=totals)
        totals += SLIP_COST * slip**2
        np.minimum(best, totals, out=best)
    return best


def _features(curve: Curve, middles: np.ndarray, perimeter: float, oriented: bool) -> np.ndarray:
    """(places, lengths, features)"""
    by_length = []
    for share in LENGTH_SHARES:
        fragments = curve.fragments(middles, share * perimeter)
        span = np.abs(fragments[:, -1] - fragments[:, 0]) / (share * perimeter)
        columns = [cosine_terms(fragments, TERMS) / np.sqrt(TANGENTS), SPAN_WEIGHT * span]
        if oriented:
            columns += [DIRECTION_WEIGHT * wave(directions(fragments)) for wave in (np.sin, np.cos)]
        by_length.append(np.column_stack(columns))
    return np.stack(by_length, axis=1)
