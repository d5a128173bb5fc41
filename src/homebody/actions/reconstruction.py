"""Each sample as a sparse combination of others: l1 finds which, and a local approximation weighs them."""

# mypy: allow-untyped-decorators

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.sparse import csr_array, vstack

TOLERANCE = 0.5  # of the penalty
TIE = 1e-4  # likewise. An exchange leaves its pair level, and rounding must not choose between them
LEAST_SPREAD = 0.05  # of a typical candidate's distance
MOST_EXCHANGES = 300
DISTANCES_AT_ONCE = 1_000_000


@dataclass(frozen=True, slots=True)
class HeatKernel:
    """exp(-|x - x'|² / `width`), as in the paper's equation 2, and the share of noise that goes with it."""

    width: float
    noise: float


def squared_distances(queries: np.ndarray, samples: np.ndarray) -> np.ndarray:
    distances = (-2 * queries) @ samples.T
    distances += np.einsum("ij,ij->i", samples, samples)
    distances += np.einsum("ij,ij->i", queries, queries)[:, None]
    return np.maximum(distances, 0, out=distances)


class Dictionary:
    """The samples that others are reconstructed from, in the feature space of a heat kernel."""

    def __init__(self, samples: np.ndarray, kernel: HeatKernel) -> None:
        self.samples, self.kernel = samples, kernel
        self._compact = samples  # at the same distances from each other, in no more dimensions than needed
        if samples.shape[1] > len(samples):
            variances, axes = np.linalg.eigh(samples @ samples.T)
            self._compact = np.ascontiguousarray(axes * np.sqrt(variances.clip(0)))

    def reconstruct(
        self, queries: np.ndarray, candidates: int, sparsity: float, groups: np.ndarray | None = None
    ) -> tuple[csr_array, np.ndarray]:
        """A row of weights over the samples for each query, and the share of its variance that they leave.

        With `groups` the queries are the samples, and each is reconstructed from groups other than its own.
        """
        rows, parts = max(1, DISTANCES_AT_ONCE // len(self.samples)), []
        for first in range(0, len(queries), rows):
            distances = squared_distances(queries[first : first + rows], self.samples)
            if groups is not None:
                distances[groups[first : first + rows, None] == groups] = np.inf
            parts.append(self._reconstruct(distances, min(candidates, len(self.samples)), sparsity))
        weights, unexplained = zip(*parts, strict=True)
        return csr_array(vstack(weights)), np.concatenate(unexplained)

    def _reconstruct(
        self, distances: np.ndarray, count: int, sparsity: float
    ) -> tuple[csr_array, np.ndarray]:
        nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
        nearest = np.take_along_axis(nearest, np.take_along_axis(distances, nearest, 1).argsort(axis=1), 1)
        near, kernel = np.take_along_axis(distances, nearest, 1), self.kernel
        weights, unexplained = _weigh(self._compact, nearest, near, kernel.width, kernel.noise, sparsity)
        rows, columns = np.nonzero(weights)
        return csr_array(
            (weights[rows, columns], (rows, nearest[rows, columns])), distances.shape
        ), unexplained


@njit(cache=True, nogil=True)
def _weigh(
    samples: np.ndarray,
    nearest: np.ndarray,
    distances: np.ndarray,
    width: float,
    noise: float,
    sparsity: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The penalty shrinks weights unevenly, so those that it keeps are set afresh by a GP on them alone."""
    weights, unexplained = np.zeros(nearest.shape), np.empty(len(nearest))
    gram = np.empty((nearest.shape[1], nearest.shape[1]))
    for query in range(len(nearest)):
        count = max(np.isfinite(distances[query]).sum(), 1)
        near, toward = samples[nearest[query, :count]], np.exp(-distances[query, :count] / width)
        # In many dimensions all are about as far as each other, so the penalty goes by how they differ.
        typical = toward[count // 2]
        penalty = sparsity * max(toward[count // 16] - typical, LEAST_SPREAD * (1 - typical)) + 1e-9
        chosen = np.flatnonzero(_least_l1(near, toward, width, noise, penalty, gram))
        local, explained = _local_weights(gram, toward, chosen)
        for place, each in enumerate(chosen):
            weights[query, each] = local[place]
        unexplained[query] = max(1 - explained, 0.0)
    return weights, unexplained


@njit(cache=True, fastmath=True)
def _local_weights(gram: np.ndarray, toward: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, float]:
    """G⁻¹ toward on the chosen, and towardᵀ G⁻¹ toward. At this size plain loops outrun LAPACK."""
    size = len(chosen)
    lower = np.empty((size + 1, size))  # the last row becomes L⁻¹ toward
    for row in range(size + 1):
        for column in range(min(row + 1, size)):
            rest = gram[chosen[row], chosen[column]] if row < size else toward[chosen[column]]
            for earlier in range(column):
                rest -= lower[row, earlier] * lower[column, earlier]
            lower[row, column] = np.sqrt(rest) if row == column else rest / lower[column, column]
    weights, explained = lower[size], 0.0
    for row in range(size):
        explained += weights[row] ** 2
    for row in range(size - 1, -1, -1):
        weights[row] /= lower[row, row]
        for earlier in range(row):
            weights[earlier] -= weights[row] * lower[row, earlier]
    return weights, explained


@njit(cache=True, fastmath=True)
def _least_l1(
    near: np.ndarray, toward: np.ndarray, width: float, noise: float, penalty: float, gram: np.ndarray
) -> np.ndarray:
    """Minimise ½ aᵀ G a - aᵀ toward + penalty |a|₁ with a summing to one, by moving weight between pairs.

    The rows of G, the candidates' covariance with noise, are filled in `gram` as they are first needed.
    """
    weights, filled = np.zeros(len(near)), np.zeros(len(near), np.bool_)
    _fill_row(gram, filled, 0, near, width, noise)
    weights[0], slopes = 1.0, toward.copy()
    for each in range(len(near)):
        slopes[each] = gram[0, each] - toward[each]
    for _ in range(MOST_EXCHANGES):
        taker, giver, cheapest, dearest = 0, 0, 1e30, -1e30
        for each in range(len(near)):
            cost = slopes[each] + (penalty if weights[each] >= 0 else -penalty)
            saving = slopes[each] + (penalty if weights[each] > 0 else -penalty)
            if cost < cheapest - TIE * penalty:
                taker, cheapest = each, cost
            if saving > dearest + TIE * penalty:
                giver, dearest = each, saving
        if dearest - cheapest < TOLERANCE * penalty:
            break
        _fill_row(gram, filled, taker, near, width, noise)
        _fill_row(gram, filled, giver, near, width, noise)
        step = (dearest - cheapest) / (gram[taker, taker] + gram[giver, giver] - 2 * gram[taker, giver])
        if weights[taker] < 0:  # the penalty's slope changes at zero
            step = min(step, -weights[taker])
        if weights[giver] > 0:
            step = min(step, weights[giver])
        weights[taker] += step
        weights[giver] -= step
        for each in range(len(near)):
            slopes[each] += step * (gram[taker, each] - gram[giver, each])
    return weights


@njit(cache=True, fastmath=True)
def _fill_row(
    gram: np.ndarray, filled: np.ndarray, row: int, near: np.ndarray, width: float, noise: float
) -> None:
    if filled[row]:
        return
    for other in range(len(near)):
        if filled[other]:
            gram[row, other] = gram[other, row]
            continue
        distance = 0.0
        for axis in range(near.shape[1]):
            distance += (near[row, axis] - near[other, axis]) ** 2
        gram[row, other] = np.exp(-distance / width)
    gram[row, row] += noise
    filled[row] = True
