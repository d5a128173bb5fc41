"""A sparse covariance from reconstruction weights, and GP regression under it by conjugate gradients."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from homebody.actions.evidence import MOST_SAMPLES, weigh_evidence

OWN_WEIGHTS = (0.3, 0.6, 1.0)
CLUMP = 12  # samples
NOISES = np.logspace(-1.25, 0.5, 8)  # less would change little, and slow the solves
TOLERANCE = 5e-3  # of a solve's residual, as a share of its right-hand side
MOST_STEPS = 200


@dataclass(frozen=True)
class Covariance:
    """`amplitude` (F Fᵀ + `noise` I), which is symmetric and positive definite whatever F is.

    A row of the `factor` F is a sample's reconstruction weights and a weight for itself, at unit length. Two
    samples covary only if one helps to reconstruct the other, or they share a helper.
    """

    factor: csr_array
    noise: float
    amplitude: float

    @classmethod
    def fit(cls, weights: csr_array, targets: np.ndarray, rng: np.random.Generator) -> Covariance:
        """A sample's own weight, the noise and the amplitude are those with the greatest evidence."""
        few, options = _clumps(weights, rng), []
        for own in OWN_WEIGHTS:
            rows = weights + own * eye_array(len(targets))
            factor = csr_array(diags_array(1 / np.sqrt(rows.power(2).sum(axis=1))) @ rows)
            evidence = weigh_evidence((factor[few] @ factor[few].T).toarray(), targets[few], NOISES)
            options.append((evidence.log, cls(factor, evidence.noise, evidence.amplitude)))
        return max(options, key=lambda option: option[0])[1]

    def denoise(self, targets: np.ndarray, observed: np.ndarray | float = 1.0) -> np.ndarray:
        """The posterior mean at every sample, from each column's `observed` targets."""
        return self._signal(self._solve(targets, observed))

    def doubt(self, weights: csr_array) -> np.ndarray:
        """The posterior variance of each weighted sum of the samples' values, in units of the amplitude."""
        columns = weights.T.toarray()
        return self.noise * (columns * self.denoise(columns)).sum(axis=0).clip(0)

    def _signal(self, columns: np.ndarray) -> np.ndarray:
        return self.factor @ (self.factor.T @ columns)

    def _solve(self, columns: np.ndarray, observed: np.ndarray | float) -> np.ndarray:
        """All columns at once, so that the factor is read once a step. F Fᵀ is never formed."""
        residual = columns * observed
        solution, direction = np.zeros_like(residual), residual.copy()
        energy = np.einsum("ij,ij->j", residual, residual)
        enough = TOLERANCE**2 * energy
        for _ in range(MOST_STEPS):
            if not (going := energy > enough).any():
                break
            image = self._signal(direction) * observed + self.noise * direction
            step = going * energy / (np.einsum("ij,ij->j", direction, image) + 1e-300)
            solution += step * direction
            residual -= step * image
            earlier, energy = energy, np.einsum("ij,ij->j", residual, residual)
            direction = residual + energy / (earlier + 1e-300) * direction
        return solution


def _clumps(weights: csr_array, rng: np.random.Generator) -> np.ndarray:
    """Samples with their chief helpers: in a scattered few, hardly any two would covary."""
    few: set[int] = set()
    for sample in rng.permutation(weights.shape[0]):
        own = slice(*weights.indptr[sample : sample + 2])
        few |= {sample, *weights.indices[own][np.argsort(-weights.data[own])[: CLUMP - 1]]}
        if len(few) >= MOST_SAMPLES:
            break
    return np.array(sorted(few))
