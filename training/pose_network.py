"""Fitting the network that turns a sight's descriptor into a key and its readings."""

from itertools import pairwise

import numpy as np

from homebody.pose.library import ERROR_VALUES, POSE_VALUES, READINGS, Readings

COMPONENTS, WIDTHS, KEY_SIZE = 400, (416, 352, 320), 96
WHITENING = 0.3  # the power of each component's variance that it is divided by
UNIT = 0.15  # statures, in which the network's poses are about 1
BATCH, DECAY, WARM_UP = 512, 0.05, 0.03
RATE, LATER_RATE = 3e-3, 2e-3
SAMPLE_EVERY, TURN_EVERY = 8, 128  # steps between looks at a layer's inputs, and between new axes
LOSERS_SHARES = (
    0.1,
    0.02,
)  # of the pull, on each reading but the nearest: at first, and from a third of the way
SIDE_WEIGHT = 0.1  # of the errors and chances in the loss, against the poses


def fit(
    descriptors: np.ndarray,
    poses: np.ndarray,
    epochs: int,
    rng: np.random.Generator,
    start: tuple[np.ndarray, ...] | None = None,
) -> tuple[np.ndarray, ...]:
    """The layers of a `PoseLibrary`, fitted afresh or carrying on from the layers `start`."""
    sample = descriptors[:: len(descriptors) // 15_000 + 1].astype(np.float32)
    projection = _components(sample)
    inputs = np.concatenate(
        [_apply(projection, part.astype(np.float32)) for part in np.array_split(descriptors, 50)]
    )
    targets = poses / np.float32(UNIT)
    layers = _reopened(start, projection, sample) if start else _fresh(targets, rng)
    rate = LATER_RATE if start else RATE
    descents = [_Descent(layer, turns=depth > 0) for depth, layer in enumerate(layers)]
    batches = len(inputs) // BATCH
    for epoch in range(epochs):
        errors = []
        for step, rows in enumerate(rng.permutation(len(inputs))[: batches * BATCH].reshape(-1, BATCH)):
            done = (epoch + step / batches) / epochs
            share = float(np.interp(1 if start else done, (0, 1 / 3), LOSERS_SHARES))
            passes, error = _back_propagate(layers, inputs[rows], targets[rows], share)
            for descent, (values, slope) in zip(descents, passes, strict=True):
                descent.step(values, slope, rate * min(done / WARM_UP + 0.01, 1 - done))
            errors.append(error)
        print(
            f"epoch {epoch + 1}: the nearest reading is off by {UNIT * np.mean(errors):.4f} statures",
            flush=True,
        )
    return _finished(projection, layers)


def _fresh(targets: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    sizes = (COMPONENTS, *WIDTHS, KEY_SIZE, POSE_VALUES + ERROR_VALUES + READINGS)
    layers = [
        np.vstack([rng.normal(0, before**-0.5, (before, after)), np.zeros(after)]).astype(np.float32)
        for before, after in pairwise(sizes)
    ]
    layers[-1] *= 0.3
    layers[-1][-1, :POSE_VALUES] = np.tile(targets.mean(axis=0).ravel(), READINGS)
    return layers


def _reopened(stored: tuple[np.ndarray, ...], projection: np.ndarray, sample: np.ndarray) -> list[np.ndarray]:
    """Undoes `_finished`, as nearly as this projection of the descriptors `sample` allows."""
    folded, *middle, to_key, to_readings = (layer.copy() for layer in stored)
    inputs = np.column_stack([_apply(projection, sample), np.ones(len(sample), np.float32)])
    first = np.linalg.solve(inputs.T @ inputs, inputs.T @ _apply(folded, sample))
    to_readings[:, :POSE_VALUES] /= UNIT
    to_readings[-1, POSE_VALUES : POSE_VALUES + ERROR_VALUES] -= np.log(UNIT)
    balance = np.sqrt(np.linalg.norm(to_readings[:-1], axis=1) / np.linalg.norm(to_key, axis=0))
    to_readings[:-1] /= balance[:, None]
    return [first, *middle, to_key * balance, to_readings]


def _apply(layer: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values @ layer[:-1] + layer[-1]


def _components(sample: np.ndarray) -> np.ndarray:
    """A layer that gives the main components, partly whitened, on which descent is much faster."""
    mean = sample.mean(axis=0)
    variances, axes = np.linalg.eigh((sample - mean).T @ (sample - mean) / len(sample))
    variances, axes = variances[-COMPONENTS:], axes[:, -COMPONENTS:]
    weights = axes * variances**-WHITENING / np.sqrt(np.mean(variances ** (1 - 2 * WHITENING)))
    return np.vstack([weights, -mean @ weights])


def _back_propagate(
    layers: list[np.ndarray], inputs: np.ndarray, targets: np.ndarray, losers_share: float
) -> tuple[list[tuple[np.ndarray, np.ndarray]], float]:
    """Each layer's inputs and the loss's slope at its outputs; and the nearest reading's mean distance.

    The loss is that distance, and the likelihood of that reading's errors and of its being the nearest.
    """
    values = [inputs]
    for depth, layer in enumerate(layers):
        output = _apply(layer, values[-1])
        values.append(np.maximum(output, 0, out=output) if depth < len(WIDTHS) else output)
    readings = Readings.unpack(values.pop())
    misses = readings.poses - targets[:, None]
    distances = np.sqrt(np.einsum("nkrc,nkrc->nkr", misses, misses) + 1e-4)
    means = distances.mean(axis=-1)
    nearest = (means.argmin(axis=1)[:, None] == np.arange(READINGS)).astype(np.float32)
    pulls = (losers_share + (1 - READINGS * losers_share) * nearest)[..., None] / distances.shape[-1]
    parts = (
        misses * (pulls / distances)[..., None],
        SIDE_WEIGHT * nearest[..., None] / distances.shape[-1] * (1 - distances / readings.errors).clip(-5),
        SIDE_WEIGHT * (readings.chances - nearest),
    )
    slope = np.hstack([part.reshape(len(inputs), -1) for part in parts])
    passes = []
    for depth in reversed(range(len(layers))):
        passes.append((values[depth], slope))
        if depth:
            slope = slope @ layers[depth][:-1].T
            slope *= (values[depth] > 0) | (depth > len(WIDTHS))
    return passes[::-1], float(means.min(axis=1).mean())


class _Descent:
    """AdamW for one layer, along the main axes of that layer's inputs, which needs far fewer steps."""

    def __init__(self, layer: np.ndarray, turns: bool) -> None:
        self._layer, self._turns, self._steps = layer, turns, 0
        self._mean, self._square = np.zeros_like(layer), np.zeros_like(layer)
        self._axes = np.eye(len(layer), dtype=np.float32)
        self._moments = np.zeros_like(self._axes)

    def step(self, inputs: np.ndarray, slope: np.ndarray, rate: float) -> None:
        gradient = np.vstack([inputs.T @ slope, slope.sum(axis=0)])
        if self._turns:
            self._turn(inputs)
            gradient = self._axes.T @ gradient
        self._steps += 1
        self._mean *= 0.9
        self._mean += gradient  # ten times the mean, and a hundred times the mean square: the factors cancel
        self._square *= 0.99
        self._square += np.square(gradient, out=gradient)
        change = self._mean / (np.sqrt(self._square) + 1e-6)
        change *= rate * (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        self._layer[:-1] *= 1 - rate * DECAY
        self._layer -= self._axes @ change if self._turns else change

    def _turn(self, inputs: np.ndarray) -> None:
        if self._steps % SAMPLE_EVERY == 0:
            padded = np.hstack([inputs, np.ones_like(inputs[:, :1])])
            self._moments = 0.85 * self._moments + padded.T @ padded
        if self._steps % min(TURN_EVERY, SAMPLE_EVERY * 2 ** (self._steps // 30 + 1)) == 0:
            axes = np.linalg.eigh(self._moments)[1]
            change = axes.T @ self._axes
            self._axes, self._mean, self._square = axes, change @ self._mean, change**2 @ self._square


def _finished(projection: np.ndarray, layers: list[np.ndarray]) -> tuple[np.ndarray, ...]:
    """In statures, with the projection folded in, and the key turned to have the distances of poses."""
    first, *middle, to_key, to_readings = layers
    to_readings[:, :POSE_VALUES] *= UNIT
    to_readings[-1, POSE_VALUES : POSE_VALUES + ERROR_VALUES] += np.log(UNIT)
    axes, effects, _ = np.linalg.svd(to_readings[:-1, :POSE_VALUES], full_matrices=False)
    to_readings[:-1] = (axes / effects).T @ to_readings[:-1]
    folded = np.vstack([projection[:-1] @ first[:-1], _apply(first, projection[-1])])
    stored = (folded, *middle, to_key @ (axes * effects), to_readings)
    return tuple(layer.astype(np.float16).astype(np.float32) for layer in stored)
