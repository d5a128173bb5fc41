"""Real AdaBoost with the paper's weighting by sampling.

There are far too many negative poses to hold. So each round scores them all with the trees so far, draws some
in proportion to their boosting weights, which also mines the hard ones, and adds trees fitted to those.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from homebody.detectors.stationary.classifier import Classifier
from homebody.detectors.stationary.features import CHANNEL, FAMILY, draw_features, responses
from homebody.detectors.stationary.trees import LEVELS, grow_tree, leaves_of, quantise
from homebody.detectors.stationary.view import Samples, View

# The samples of one picture, or of one batch. It is called each round, and may vary them each time.
type Source = Callable[[np.random.Generator], Iterable[Samples]]

SPARE_DRAWS = 2  # each source offers this many times its share of the negatives
SMOOTHING = 1e-3  # of a class's weight, added to each leaf
HEAVIEST = 30.0  # times the mean weight, so that a wrong mark cannot take over


@dataclass(frozen=True, slots=True)
class Schedule:
    rounds: tuple[int, ...] = (8, 24, 64, 128, 256)  # the trees that each adds
    depth: int = 2
    shrinkage: float = 0.3
    features: int = 3000  # drawn afresh each round
    features_per_tree: int = 400
    negatives: int = 6000  # drawn each round
    samples_per_tree: int = 1500  # of each class
    loss_per_round: float = 0.004  # the share of positives that early rejection may cost


@dataclass(frozen=True, slots=True)
class _Drawn:
    levels: np.ndarray  # (samples, features)
    scores: np.ndarray
    weights: np.ndarray


def train_classifier(
    view: View,
    positives: Sequence[Source],
    negatives: Sequence[Source],
    schedule: Schedule,
    rng: np.random.Generator,
    on_round: Callable[[], None] = lambda: None,
) -> Classifier:
    classifier = Classifier.empty(view, schedule.depth)
    for trees in schedule.rounds:
        features = draw_features(view, schedule.features, rng)
        features = features[np.lexsort((features[:, CHANNEL], features[:, FAMILY]))]  # for branch prediction
        values, scores = _all_positives(classifier, positives, features, rng)
        low, high = np.quantile(values[:: len(values) // 500 + 1], [0.005, 0.995], axis=0).astype(np.float32)
        step = np.maximum(high - low, 1e-4) / (LEVELS - 2)
        scale = low - step, step
        hard = _draw_negatives(classifier, negatives, features, scale, schedule.negatives, rng)
        if hard is not None:
            marked = _Drawn(quantise(values, *scale), scores, np.exp(scores.min() - scores))
            chosen, cuts, leaves, floors = _boost(marked, hard, trees, schedule, rng)
            thresholds = (scale[0][chosen] + cuts * step[chosen]).astype(np.float32)
            classifier += Classifier(view, features[chosen.ravel()], thresholds, leaves, floors)
        on_round()
    return classifier


def draw_by_weight(
    weights: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """At most `count` rows in order, and new weights that keep every weighted sum unbiased.

    This is Duffield, Lund and Thorup's priority sampling: no row is drawn twice, and the heavy ones always.
    """
    rows = np.flatnonzero(weights)
    if len(rows) <= count:
        return rows, weights[rows]
    priorities = weights[rows] / (1 - rng.random(len(rows)))
    order = np.argpartition(-priorities, count)
    rows = np.sort(rows[order[:count]])
    return rows, np.maximum(weights[rows], priorities[order[count]])


def _all_positives(
    classifier: Classifier, sources: Sequence[Source], features: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    values, scores = [], []
    for samples in (samples for source in sources for samples in source(rng)):
        values.append(responses(samples, features))
        scores.append(classifier.score(samples, reject_early=False))
    return np.concatenate(values), np.concatenate(scores).astype(float)


def _draw_negatives(
    classifier: Classifier,
    sources: Sequence[Source],
    features: np.ndarray,
    scale: tuple[np.ndarray, np.ndarray],
    count: int,
    rng: np.random.Generator,
) -> _Drawn | None:
    """None if every one is rejected already."""
    offered = []
    for source in sources:
        if not (batches := list(source(rng))):
            continue
        scores = np.concatenate([classifier.score(samples) for samples in batches]).astype(float)
        rows, weights = draw_by_weight(np.exp(scores), SPARE_DRAWS * count // len(sources) + 1, rng)
        starts = np.cumsum([0, *map(len, batches)])
        values = [
            responses(samples[rows[(rows >= start) & (rows < start + len(samples))] - start], features)
            for samples, start in zip(batches, starts, strict=False)
        ]
        offered.append((quantise(np.concatenate(values), *scale), scores[rows], weights))
    if not any(len(scores) for _, scores, _ in offered):
        return None
    levels, scores, weights = map(np.concatenate, zip(*offered, strict=True))
    rows, weights = draw_by_weight(weights, count, rng)
    return _Drawn(levels[rows], scores[rows], weights)


def _boost(
    marked: _Drawn, hard: _Drawn, trees: int, schedule: Schedule, rng: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """Each new tree's features, cuts, leaves and floor. The two classes always weigh the same."""
    levels = np.ascontiguousarray(np.concatenate([marked.levels, hard.levels]).T)
    split = len(marked.scores)
    weights = _balanced(marked.weights), _balanced(hard.weights)
    running, alive = marked.scores.copy(), np.ones(split, bool)
    grown = []
    for tree in range(trees):
        (ones, one_weights), (others, other_weights) = (
            draw_by_weight(side, schedule.samples_per_tree, rng) for side in weights
        )
        rows = np.concatenate([ones, others + split]).astype(np.uint32)
        drawn_weights = np.concatenate([one_weights, other_weights]).astype(np.float32)
        tried = rng.choice(len(levels), min(schedule.features_per_tree, len(levels)), replace=False)
        features, cuts = grow_tree(levels, tried, rows, rows < split, drawn_weights, schedule.depth)
        reached = np.split(leaves_of(levels, features, cuts), [split])
        good, bad = (np.bincount(reached[side], weights[side], len(cuts) + 1) + SMOOTHING for side in (0, 1))
        leaves = schedule.shrinkage * np.log(good / bad) / 2
        gains = leaves[reached[0]]
        weights = _balanced(weights[0] * np.exp(-gains)), _balanced(weights[1] * np.exp(leaves[reached[1]]))
        running += gains
        spare = int(schedule.loss_per_round * split * (tree + 1) / trees) - np.count_nonzero(~alive)
        floor = np.partition(running[alive], spare)[spare] - 1e-4
        alive &= running >= floor
        grown.append((features, cuts, leaves.astype(np.float32), np.float32(floor)))
    return tuple(map(np.array, zip(*grown, strict=True)))


def _balanced(weights: np.ndarray) -> np.ndarray:
    capped = np.minimum(weights, HEAVIEST * weights.mean())
    return capped / capped.sum()
