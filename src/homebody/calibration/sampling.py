"""Candidate cameras, and adaptive importance sampling over them.

A candidate is a pitch, a roll and a focal length. Heights are tried on a ladder for each candidate, because
every cue that depends on the height does so through a plain change of scale.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from homebody.core.camera import Intrinsics
from homebody.room.stages.vanishing import focal_of, room_axes

DRAWS, ROUNDS = 160, 3  # for each guess, and then for each round that draws about the estimate so far
FREEDOM = 4  # degrees, of every Student's t here
LEAST_EFFECTIVE_DRAWS = 15
WIDENING = 1.3
LEAST_SLOPE = 0.01  # of a ray that meets the floor


@dataclass(frozen=True)
class Candidates:
    lens: Intrinsics  # for its size and principal point
    values: np.ndarray  # rows of pitch and roll in radians, and the logarithm of `vanishing.focal_of`

    @cached_property
    def _axes(self) -> np.ndarray:
        return room_axes(self.values[:, 0], self.values[:, 1])

    def rays(self, xy: np.ndarray) -> np.ndarray:
        """Through points (m, 2) of the picture, as (3, candidates, m): right, forward and up in the room."""
        on_picture = self.lens.rays(xy)[:, :2] * focal_of(self.lens)
        forward = self._axes[..., 2:] * np.exp(self.values[:, 2, None, None])
        return (self._axes[..., :2] @ on_picture.T + forward).swapaxes(0, 1)

    def slopes(self, xy: np.ndarray) -> np.ndarray:
        """How far each ray falls for each metre along the floor."""
        right, forward, up = self.rays(xy)
        return -up / np.sqrt(right**2 + forward**2 + 1e-12)

    def floor_spots(self, xy: np.ndarray) -> np.ndarray:
        """As complex numbers, in heights of the camera."""
        right, forward, up = self.rays(xy)
        return (right + 1j * forward) / np.maximum(-up, LEAST_SLOPE * np.hypot(right, forward))


@dataclass(frozen=True, slots=True)
class Belief:
    """About pitch, roll, log focal length and, once sampled, log height."""

    mean: np.ndarray
    covariance: np.ndarray


type Cue = Callable[[Candidates], np.ndarray]  # a log likelihood that broadcasts to (candidates, heights)


def log_student(squared_distance: np.ndarray, dimensions: int = 1) -> np.ndarray:
    """Less its normalising constant."""
    return -(FREEDOM + dimensions) / 2 * np.log1p(squared_distance / FREEDOM)


class Sampler:
    """`known` has the candidates' three values, with NaN for those that are sought."""

    def __init__(self, lens: Intrinsics, known: np.ndarray, log_heights: np.ndarray) -> None:
        self.lens, self.log_heights = lens, log_heights
        self._known, self._free = known, np.flatnonzero(np.isnan(known))

    def estimate(self, cues: Sequence[Cue], guesses: Sequence[Belief]) -> Belief:
        """The posterior's mean and covariance. The same cues always give the same."""
        random, proposals = np.random.default_rng(0), list(guesses)
        values = np.vstack([self._draw(guess, random) for guess in guesses])
        log_density = self._log_density(cues, values)
        for _ in range(ROUNDS):
            so_far = self._moments(values, _evened(self._log_weights(values, log_density, proposals)))
            proposals.append(Belief(so_far.mean, so_far.covariance * WIDENING))
            drawn = self._draw(proposals[-1], random)
            values, log_density = (
                np.vstack([values, drawn]),
                np.vstack([log_density, self._log_density(cues, drawn)]),
            )
        return self._moments(values, np.exp(self._log_weights(values, log_density, proposals)))

    def _log_density(self, cues: Sequence[Cue], values: np.ndarray) -> np.ndarray:
        candidates = Candidates(self.lens, values)
        return sum((cue(candidates) for cue in cues), np.zeros((len(values), len(self.log_heights))))

    def _root(self, belief: Belief) -> np.ndarray:
        return np.linalg.cholesky(
            belief.covariance[np.ix_(self._free, self._free)] + 1e-8 * np.eye(len(self._free))
        )

    def _draw(self, belief: Belief, random: np.random.Generator) -> np.ndarray:
        steps = random.standard_normal((DRAWS // 2, len(self._free)))
        steps /= np.sqrt(random.chisquare(FREEDOM, (len(steps), 1)) / FREEDOM)
        values = np.tile(self._known, (DRAWS, 1))
        values[:, self._free] = belief.mean[self._free] + np.vstack([steps, -steps]) @ self._root(belief).T
        return values.clip((-np.pi / 2, -np.pi, -5), (np.pi / 2, np.pi, 5))

    def _log_weights(
        self, values: np.ndarray, log_density: np.ndarray, proposals: list[Belief]
    ) -> np.ndarray:
        """Against the mixture of all proposals, which keeps a draw from a poor one from weighing too much."""
        drawn = np.zeros(len(values))
        for proposal in proposals:
            root = self._root(proposal)
            steps = (values[:, self._free] - proposal.mean[self._free]) @ np.linalg.inv(root).T
            drawn += np.exp(log_student((steps**2).sum(axis=1), len(root))) / np.diag(root).prod()
        log_weights = log_density - np.log(drawn)[:, None]
        return log_weights - log_weights.max()

    def _moments(self, values: np.ndarray, weights: np.ndarray) -> Belief:
        weights = weights / weights.sum()
        by_draw = weights.sum(axis=1)
        mean = np.append(by_draw @ values, weights.sum(axis=0) @ self.log_heights)
        offsets, rises = values - mean[:3], self.log_heights - mean[3]
        shared = (weights @ rises) @ offsets
        covariance = [
            [offsets.T * by_draw @ offsets, shared[:, None]],
            [shared, weights.sum(axis=0) @ rises**2],
        ]
        return Belief(mean, np.block(covariance))


def _evened(log_weights: np.ndarray) -> np.ndarray:
    """Flattened until enough draws count, so that one lucky draw does not capture the next round."""
    weights = np.exp(log_weights)
    by_draw = weights.sum(axis=1) + 1e-300
    evened = by_draw
    while evened.sum() ** 2 < LEAST_EFFECTIVE_DRAWS * (evened**2).sum():
        evened = evened**0.7
    return weights * (evened / by_draw)[:, None]
