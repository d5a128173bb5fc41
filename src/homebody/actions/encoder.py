"""From a glimpse to a short vector, by axes fitted to the taught recordings without their labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

from homebody.actions import fisher
from homebody.actions.glimpses import Glimpse
from homebody.actions.trajectories import Trajectories

WORDS = 8
AXES = 16  # of each block
ENOUGH_TRAJECTORIES = 30  # fewer may be noise, and count for less

type Vocabularies = dict[str, dict[str, fisher.Vocabulary]]  # by view and kind


@dataclass(frozen=True)
class Projection:
    """Onto principal axes, half whitened, with a variance of one in all: so each block has an equal say."""

    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray) -> Projection:
        centre = rows.mean(axis=0)
        _, lengths, found = randomized_svd(rows - centre, min(AXES, *rows.shape), random_state=0)
        deviations = lengths / np.sqrt(len(rows)) + 1e-6
        axes = np.zeros((rows.shape[1], AXES), np.float32)
        axes[:, : len(found)] = found.T / np.sqrt(deviations * deviations.sum()) * (deviations > 1e-4)
        return cls(centre, axes)

    def apply(self, values: np.ndarray) -> np.ndarray:
        """What was not measured counts as usual."""
        return np.nan_to_num(values - self.centre) @ self.axes


@dataclass(frozen=True)
class Encoder:
    vocabularies: Vocabularies
    projections: dict[str, Projection]  # by block

    @classmethod
    def fit(cls, glimpses: Sequence[Glimpse]) -> tuple[Encoder, np.ndarray]:
        """With the glimpses' own vectors. A block that some lack, or that is never measured, is left out."""
        vocabularies = {
            view: words
            for view in glimpses[0].trajectories
            if (words := fisher.fit_vocabularies([each.trajectories[view] for each in glimpses], WORDS))
        }
        described = [_blocks(glimpse, vocabularies) for glimpse in glimpses]
        projections, vectors = {}, []
        for name in sorted(set.intersection(*map(set, described))):
            rows = np.array([blocks[name] for blocks in described], np.float32)
            if (measured := np.isfinite(rows).all(axis=1)).any():
                projections[name] = Projection.fit(rows[measured])
                vectors.append(projections[name].apply(rows))
        return cls(vocabularies, projections), np.hstack(vectors)

    def encode(self, glimpse: Glimpse) -> np.ndarray:
        blocks = _blocks(glimpse, self.vocabularies)
        return np.concatenate([each.apply(blocks[name]) for name, each in self.projections.items()])

    def without(self, block: str) -> tuple[Encoder, np.ndarray]:
        """With which columns of a vector remain."""
        kept = {name: each for name, each in self.projections.items() if name != block}
        return Encoder(self.vocabularies, kept), np.repeat([name in kept for name in self.projections], AXES)


def _blocks(glimpse: Glimpse, vocabularies: Vocabularies) -> dict[str, np.ndarray]:
    return glimpse.measures | {
        f"{view}_trajectories": _fisher_vector(glimpse.trajectories[view], words)
        for view, words in vocabularies.items()
    }


def _fisher_vector(found: Trajectories, words: dict[str, fisher.Vocabulary]) -> np.ndarray:
    vector = np.concatenate([fisher.normalise(each) for each in fisher.encode(found, words).values()])
    return (vector * np.sqrt(min(len(found) / ENOUGH_TRAJECTORIES, 1))).astype(np.float32)
