"""Fit `homebody/models/depth_heads.npz` on simulated rooms: python -m training.depth_heads"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

import homebody
from homebody.detectors.stationary.boosting import Schedule, Source, train_classifier
from homebody.detectors.stationary.classifier import Classifier
from homebody.detectors.stationary.view import Samples, View
from homebody.people.depth.head_patches import HEAD_WIDTH_M, PLANES, cut_patches, upright_axes
from homebody.people.depth.heads import MODEL, TORSOS, HeadDetector, with_best_torsos, with_torsos
from training.depth_clutter import Random
from training.depth_examples import Picture, labelled, roughened
from training.depth_snapshots import ONE_TO_FIVE, TRAINING, snapshots

CALIBRATING_ROOMS, ROOMS = 150, 2400  # no level learns from the first
CROWD = range(5, 10)  # people, in every other room that is learnt from
VIEWS = 4  # of each room
HEAD_VIEW = View(head_px=8, reach=1.5, signed=True, extra_channels=PLANES)
TORSO_VIEW = View(head_px=11, reach=2.2, body_reach=1.2, signed=True, extra_channels=PLANES)
QUICK = Schedule(
    rounds=(16, 48, 80),
    depth=3,
    shrinkage=0.4,
    features=2000,
    features_per_tree=300,
    negatives=8000,
    samples_per_tree=2500,
    loss_per_round=0.002,
)
THOROUGH = Schedule(
    rounds=(60, *[160] * 6),
    depth=5,
    shrinkage=0.2,
    features=3000,
    features_per_tree=300,
    negatives=16000,
    samples_per_tree=5000,
    loss_per_round=0.0003,
)
TORSO_ROUNDS = 16, 48  # few, since they are run on every torso
HEAD_STEP, TORSO_STEP = 3, 5  # the small levels learn from one picture in so many
FLOOR_SLACK = 0.3  # early rejection is set on the training rooms, which score higher than others
SIZE_SD, STRETCH_SD, TURN_SD, SHIFT_M, FLOOR_SD_M = 0.045, 0.03, 0.07, 0.008, 0.04
PICTURES_TO_A_SOURCE = 50

# Samples from the relief and planes of patches, and from their true torsos if they are of people.
type Sampling = Callable[[np.ndarray, np.ndarray, np.ndarray | None], Samples]


def fit(pictures: list[Picture]) -> HeadDetector:
    rng = np.random.default_rng(0)
    calibrating, pictures = pictures[: CALIBRATING_ROOMS * VIEWS], pictures[CALIBRATING_ROOMS * VIEWS :]

    def alone(relief: np.ndarray, planes: np.ndarray, _: np.ndarray | None) -> Samples:
        return HEAD_VIEW.samples(relief, planes)

    def best(relief: np.ndarray, planes: np.ndarray, _: np.ndarray | None) -> Samples:
        return with_best_torsos(torso, relief, planes)[0]

    head = _level(HEAD_VIEW, alone, QUICK, pictures[::HEAD_STEP], rng)
    pictures = [_with_mistakes(picture, head) for picture in pictures]
    torso = _level(
        TORSO_VIEW,
        partial(with_torsos, TORSO_VIEW),
        replace(QUICK, rounds=TORSO_ROUNDS),
        pictures[::TORSO_STEP],
        rng,
    )
    whole = _level(TORSO_VIEW, best, THOROUGH, pictures, rng)
    return calibrated(HeadDetector(head, torso, whole, np.zeros(0)), calibrating)


def calibrated(detector: HeadDetector, pictures: list[Picture]) -> HeadDetector:
    scores, truth = [], []
    for picture in pictures:
        if len(heads_m := np.concatenate([picture.true_m, picture.false_m])):
            rows, levels, _ = detector.score(picture.depth_m, picture.camera, heads_m)
            scores.append(levels)
            truth.append(rows < len(picture.true_m))
    fitted = LogisticRegression().fit(np.concatenate(scores), np.concatenate(truth))
    return replace(detector, calibration=np.append(fitted.coef_, fitted.intercept_))


def _level(
    view: View, sampling: Sampling, schedule: Schedule, pictures: list[Picture], rng: Random
) -> Classifier:
    def sources(true: bool) -> list[Source]:
        firsts = range(0, len(pictures), PICTURES_TO_A_SOURCE)
        return [
            partial(_samples, view, sampling, pictures[at : at + PICTURES_TO_A_SOURCE], true) for at in firsts
        ]

    level = train_classifier(view, sources(True), sources(False), schedule, rng)
    return replace(level, floors=level.floors - FLOOR_SLACK)


def _with_mistakes(picture: Picture, head: Classifier) -> Picture:
    """Only the false heads that the first level lets through."""
    heads_m, camera = picture.false_m, picture.camera
    if not len(heads_m):
        return picture
    patches = cut_patches(picture.depth_m, camera, heads_m, upright_axes(heads_m, camera), head.view)
    return replace(picture, false_m=heads_m[head.score(head.view.samples(*patches)) > -np.inf])


def _samples(
    view: View, sampling: Sampling, pictures: list[Picture], true: bool, rng: Random
) -> Iterator[Samples]:
    """Each time mirrored, scaled and turned anew, over a floor that is fitted a little off."""
    cuts, places = [], []
    for picture in pictures:
        heads_m, mount = picture.true_m if true else picture.false_m, picture.camera.mount
        heads_m = heads_m + rng.normal(0, SHIFT_M, heads_m.shape)
        camera = replace(
            picture.camera, mount=replace(mount, height_m=rng.normal(mount.height_m, FLOOR_SD_M))
        )
        axes = _distortions(len(heads_m), rng) @ upright_axes(heads_m, camera)
        cuts.append(cut_patches(picture.depth_m, camera, heads_m, axes, view))
        if true:
            places.append(np.einsum("nij,nj->ni", axes, picture.torsos_m - heads_m) / HEAD_WIDTH_M)
    relief, planes = map(np.concatenate, zip(*cuts, strict=True))
    if len(relief):
        yield sampling(relief, planes, _nearest_torsos(np.concatenate(places)) if true else None)


def _nearest_torsos(places: np.ndarray) -> np.ndarray:
    return TORSOS[np.linalg.norm(TORSOS - places[:, None], axis=2).argmin(axis=1)]


def _distortions(count: int, rng: Random) -> np.ndarray:
    turns = rng.normal(0, TURN_SD, (count, 1, 1)) * np.array([[0, -1], [1, 0]]) + np.eye(2)
    scales = rng.lognormal(0, SIZE_SD, (count, 1, 1)) * rng.lognormal(0, STRETCH_SD, (count, 2, 1))
    scales[:, 0] *= rng.choice((-1, 1), (count, 1))
    return scales * turns


def room_pictures(seed: int) -> list[Picture]:
    rng = np.random.default_rng([seed, 1])
    views = islice(snapshots(seed, CROWD if seed >= CALIBRATING_ROOMS and seed % 2 else ONE_TO_FIVE), VIEWS)
    return [labelled(*roughened(each.depth_mm, each.camera, each.people, rng), each.people) for each in views]


def main() -> None:
    pictures = [picture for seed in TRAINING[:ROOMS] for picture in room_pictures(seed)]
    np.savez_compressed(Path(homebody.__file__).parent / "models" / MODEL, **fit(pictures).to_arrays())


if __name__ == "__main__":
    main()
