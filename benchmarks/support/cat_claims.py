"""Fleuret and Geman's three claims, each as a pair of classifiers that differ in one thing.

All learn from the cats whose body is marked, on one schedule. All but the full search judge the same poses.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from homebody.detectors.stationary.boosting import Source, train_classifier
from homebody.detectors.stationary.classifier import Classifier
from homebody.detectors.stationary.examples import Example, Pictures, positive_samples
from homebody.detectors.stationary.hierarchy import Hierarchy, one_each
from homebody.detectors.stationary.search import STANDARD_AREA_PX, grids, size_prior, with_every_body
from homebody.detectors.stationary.training import RECIPE, mistakes
from homebody.detectors.stationary.validation import Curve, Search
from homebody.detectors.stationary.view import Pyramid, Samples

LEVEL = RECIPE.body
VIEW, ONE_PART = LEVEL.view, replace(LEVEL.view, body_reach=0.0)
COPIES, SCENES, MINED_SCENES = 10, 60, 200
POSE_CELLS = 6  # the body to the left, beneath or to the right; level with the head or low
FULL_SEARCH_STEP = 5  # it is too slow for every picture

type Scorer = Callable[[Samples], np.ndarray]


def claims(
    hierarchy: Hierarchy, training: Pictures, cats: Sequence[Example], rooms: Sequence[Example], rate: float
) -> dict[str, float]:
    rng, bodies = np.random.default_rng(0), [each for each in training.close_ups() if each.has_bodies]
    positives = [partial(positive_samples, VIEW, each, LEVEL.jitter, COPIES) for each in bodies]
    negatives = [mistakes(VIEW, hierarchy.grid, training, MINED_SCENES, rng)] * SCENES

    def fit(change: Callable[[Samples], Samples], view=VIEW) -> Scorer:
        sides = ([_changed(source, change) for source in side] for side in (positives, negatives))
        return partial(
            Classifier.score, train_classifier(view, *sides, LEVEL.schedule, rng), reject_early=False
        )

    joint, head, body = fit(lambda samples: samples), fit(_at_head, ONE_PART), fit(_at_body, ONE_PART)
    fragments = [fit(partial(_in_cell, cell)) for cell in range(POSE_CELLS)]

    def one_per_pose(samples: Samples) -> np.ndarray:
        scores, cells = np.empty(len(samples)), _cells(samples)
        for cell, fragment in enumerate(fragments):
            scores[cells == cell] = fragment(samples[cells == cell])
        return scores

    finalists = {id(each.grey): hierarchy.finalists(Pyramid(each.grey)) for each in (*cats, *rooms)}
    scorers = {
        "head_and_body": joint,
        "head_alone": head,
        "head_plus_separate_body": lambda samples: head(samples) + body(_at_body(samples)),
        "one_classifier_per_pose": one_per_pose,
    }
    figures = {"claims_training_marks": len(bodies)}
    for name, scorer in scorers.items():
        curve = Curve.of(lambda grey, f=scorer: _judged(f, Pyramid(grey), finalists[id(grey)]), cats, rooms)
        figures[f"{name}_found"] = curve.found_share(curve.least_score_at(rate))

    def folded(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pyramid = Pyramid(grey)
        return _judged(joint, pyramid, hierarchy.finalists(pyramid))

    few = cats[::FULL_SEARCH_STEP], rooms[::FULL_SEARCH_STEP]
    figures |= {"search_heads": sum(len(cat.marks) for cat in few[0]), "search_rooms": len(few[1])}
    for name, search in (("hierarchy", folded), ("full_search", partial(_everywhere, joint))):
        figures[f"{name}_found"], figures[f"{name}_cpu_ms"] = _timed(search, *few, rate)
    return figures


def _changed(source: Source, change: Callable[[Samples], Samples]) -> Source:
    return lambda rng: map(change, source(rng))


def _at_head(samples: Samples) -> Samples:
    return Samples(samples.sums, np.unique(samples.spots * np.int32([1, 1, 1, 0, 0]), axis=0))


def _at_body(samples: Samples) -> Samples:
    spots = samples.spots.copy()
    spots[:, 1:3] += spots[:, 3:]
    return Samples(samples.sums, spots)


def _cells(samples: Samples) -> np.ndarray:
    right, down = samples.spots[:, 3:].T / VIEW.cells(1)
    return 2 * np.digitize(right, (-0.6, 0.6)) + (down > 0.7)


def _in_cell(cell: int, samples: Samples) -> Samples:
    return samples[_cells(samples) == cell]


def _judged(scorer: Scorer, pyramid: Pyramid, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not len(poses):
        return poses, np.empty(0)
    scores = scorer(with_every_body(VIEW, VIEW.cut(pyramid, poses))).reshape(len(poses), -1).max(axis=1)
    return one_each(poses, scores + size_prior(poses))


def _everywhere(scorer: Scorer, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    side = 4 * VIEW.radius_cells
    offsets = with_every_body(VIEW, np.zeros((1, side, side), np.uint8)).spots * np.int32([0, 0, 0, 1, 1])
    all_poses, all_scores = [], []
    for samples, poses in grids(VIEW, Pyramid(grey)):
        scores = scorer(Samples(samples.sums, (samples.spots[:, None] + offsets).reshape(-1, 5)))
        all_poses.append(poses)
        all_scores.append(scores.reshape(len(poses), -1).max(axis=1) + size_prior(poses))
    return one_each(np.concatenate(all_poses), np.concatenate(all_scores))


def _timed(
    search: Search, cats: Sequence[Example], rooms: Sequence[Example], rate: float
) -> tuple[float, float]:
    """The share found, and CPU milliseconds for each 640×480."""
    start_s = time.process_time()
    curve = Curve.of(search, cats, rooms)
    area = sum(each.grey.size for each in (*cats, *rooms)) / STANDARD_AREA_PX
    return curve.found_share(curve.least_score_at(rate)), 1000 * (time.process_time() - start_s) / area
