"""Growing one shallow tree on quantised responses, from weighted histograms."""

import numpy as np

from homebody.detectors.stationary.compiling import compiled, inlined

LEVELS = 32


def quantise(values: np.ndarray, low: np.ndarray, step: np.ndarray) -> np.ndarray:
    """Level k holds the responses from `low + k * step` up to the next level."""
    return ((values - low) / step).clip(0, LEVELS - 1).astype(np.uint8)


@compiled
def grow_tree(
    levels: np.ndarray,
    tried: np.ndarray,
    rows: np.ndarray,
    positive: np.ndarray,
    weights: np.ndarray,
    depth: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's feature, among `tried`, and the lowest level that it sends to the right.

    `levels` is (features, samples). `rows` picks the samples that `positive` and `weights` describe.
    """
    features, cuts = np.full(2**depth - 1, tried[0]), np.ones(2**depth - 1, np.int64)
    node_of = np.zeros(len(rows), np.int64)  # counted within the layer
    for layer in range(depth):
        width = 2**layer
        starts = ((2 * node_of + positive) * LEVELS).astype(np.uint32)
        histograms = np.empty(width * 2 * LEVELS, np.float32)
        best = np.full(width, -1.0)
        for feature in tried:
            histograms[:] = 0
            values = levels[feature]
            for sample in range(len(rows)):
                histograms[starts[sample] + values[rows[sample]]] += weights[sample]
            for node in range(width):
                gain, cut = _best_cut(histograms, node * 2 * LEVELS)
                if gain > best[node]:
                    best[node], features[width - 1 + node], cuts[width - 1 + node] = gain, feature, cut
        for sample in range(len(rows)):
            node = width - 1 + node_of[sample]
            node_of[sample] = 2 * node_of[sample] + (levels[features[node], rows[sample]] >= cuts[node])
    return features, cuts


@inlined
def _best_cut(histograms: np.ndarray, start: int) -> tuple[float, int]:
    """By the squared error of the labels. The negatives' histogram is at `start`, then the positives'."""
    weight, balance = 0.0, 0.0
    for level in range(start, start + LEVELS):
        weight += histograms[level + LEVELS] + histograms[level]
        balance += histograms[level + LEVELS] - histograms[level]
    left_weight, left_balance, best, best_cut = 0.0, 0.0, -1.0, 1
    for cut in range(1, LEVELS):
        negatives, positives = histograms[start + cut - 1], histograms[start + cut - 1 + LEVELS]
        left_weight += positives + negatives
        left_balance += positives - negatives
        right_weight, right_balance = weight - left_weight, balance - left_balance
        gain = left_balance**2 / (left_weight + 1e-6) + right_balance**2 / (right_weight + 1e-6)
        if gain > best:
            best, best_cut = gain, cut
    return best, best_cut


@compiled
def leaves_of(levels: np.ndarray, features: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    leaves = np.empty(levels.shape[1], np.int64)
    for sample in range(len(leaves)):
        node = 0
        while node < len(cuts):
            node = 2 * node + 1 + (levels[features[node], sample] >= cuts[node])
        leaves[sample] = node - len(cuts)
    return leaves
