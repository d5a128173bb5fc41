"""The poster's hierarchy: first the group, then the stage within it, each by kernel ridge regression."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cache
from importlib.resources import files
from typing import Self

import numpy as np

from homebody.room.stages.features import Features

GROUPS = {
    "I": ("sky+bkg+gnd", "gnd+bkg", "sky+gnd", "gnd"),
    "II": ("gnd+diagBkg", "diagBkg"),
    "III": ("box", "1 side-wall"),
    "IV": ("corner",),
    "V": ("tab+pers+bkg", "pers+bkg"),
    "none": ("no depth",),
}
STAGES = tuple(stage for stages in GROUPS.values() for stage in stages)
MEMBERS = np.array([[stage in stages for stages in GROUPS.values()] for stage in STAGES])
MODEL = "stages.npz"
MODELS = {"plain": ("weibull", "lines", "vanishing"), "dino": ("weibull", "lines", "vanishing", "dino")}
CUE_WEIGHTS = {"weibull": 1.0, "lines": 2.0, "vanishing": 1.0}  # in the distance between two pictures
FALL_OFF = 0.4  # of a similarity, with the squared distance
DINO_WEIGHT = 0.6
RIDGE = 0.2
GROUP_SHARPNESS, STAGE_SHARPNESS = 7.0, 5.0  # from a regression's scores to log odds


@dataclass(frozen=True)
class StageClassifier:
    """A picture and its mirror image get the same answer."""

    scales: np.ndarray  # of the features other than DINOv2's
    centres: np.ndarray  # the training pictures' features, scaled
    weights: np.ndarray  # of the similarity to each centre, for each group and then each stage
    dino_weights: np.ndarray  # likewise, of DINOv2's features; it has no rows where they are not used
    biases: np.ndarray

    @classmethod
    def fit(cls, pictures: Sequence[Features], stages: Sequence[str]) -> Self:
        cues = {cue: np.array([each[cue] for each in pictures]) for cue in pictures[0]}
        tokens = cues.pop("dino", np.zeros((len(pictures), 2, 0))).mean(axis=1)
        total = sum(CUE_WEIGHTS[cue] for cue in cues)
        scales = np.hstack(
            [
                np.sqrt(CUE_WEIGHTS[cue] / total / values.shape[-1]) / (values.std(axis=(0, 1)) + 1e-6)
                for cue, values in cues.items()
            ]
        )
        scaled = np.dstack(list(cues.values())) * scales
        offsets = tokens - tokens.mean(axis=0)
        gain = DINO_WEIGHT * len(tokens) / max(np.square(offsets).sum(), 1)
        kernel = _similarities(scaled, scaled[:, 0]) + gain * offsets @ offsets.T + 1
        in_stage = np.array(stages)[:, None] == STAGES
        in_group = in_stage @ MEMBERS
        weights = np.zeros((len(stages), len(STAGES)))
        for inside, members in zip(in_group.T, MEMBERS.T, strict=True):
            own = np.ix_(inside, members)
            weights[own] = _regress(kernel[np.ix_(inside, inside)], in_stage[own])
        weights = np.hstack([GROUP_SHARPNESS * _regress(kernel, in_group), STAGE_SHARPNESS * weights])
        dino_weights = gain * offsets.T @ weights
        biases = weights.sum(axis=0) - tokens.mean(axis=0) @ dino_weights
        return cls(scales, scaled[:, 0], weights, dino_weights, biases)

    def predict_proba(self, picture: Features) -> np.ndarray:
        """In the order of `STAGES`. The picture has the cues that were fitted to, in their order."""
        scaled = np.hstack([values for cue, values in picture.items() if cue != "dino"]) * self.scales
        scores = _similarities(scaled[None], self.centres)[0] @ self.weights + self.biases
        if len(self.dino_weights):
            scores += picture["dino"].mean(axis=0) @ self.dino_weights
        groups, stages = np.split(np.exp(scores - scores.max()), [len(GROUPS)])
        return stages * (MEMBERS @ (groups / groups.sum() / (stages @ MEMBERS)))

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        """As `shipped` reads them."""
        return {f"{name}_{field}": values.astype(np.float32) for field, values in asdict(self).items()}


@cache
def shipped(name: str) -> StageClassifier:
    with files("homebody").joinpath("models", MODEL).open("rb") as file:
        arrays = np.load(file)
        return StageClassifier(*(arrays[f"{name}_{field.name}"] for field in fields(StageClassifier)))


def _similarities(pairs: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Of each picture and its mirror image (n, 2, features) to each centre, as the mean of the two."""
    distances = (
        np.square(pairs).sum(axis=-1)[..., None] - 2 * pairs @ centres.T + np.square(centres).sum(axis=1)
    )
    return np.exp(-FALL_OFF * distances.astype(float)).mean(axis=1)


def _regress(kernel: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each class weighs the same, however few pictures it has."""
    counts = classes.sum(axis=0)
    return np.linalg.solve(kernel + RIDGE * np.diag(classes @ counts / counts.mean()), classes)
