"""The steps of a coarse-to-fine search: a grid of heads over a whole picture, then closer looks at a few."""

from collections.abc import Iterator

import numpy as np

from homebody.detectors.stationary.channels import CELL_PX, integrate
from homebody.detectors.stationary.classifier import Classifier
from homebody.detectors.stationary.compiling import compiled
from homebody.detectors.stationary.view import SIZE, Pyramid, Samples, View, make_poses

SMALLEST_HEAD_PX = 24
SIZE_STEP = 2 ** (1 / 3)
STRIDE_CELLS = 2
INSET = 1 / 3  # head widths: how near a head's centre may come to the picture's edge
STANDARD_AREA_PX = 640 * 480
PROPOSALS = 90  # in a picture of the standard area
LEAST_AREA_SHARE = 0.7  # a small picture gets the looks of one this large
SIZE_WEIGHT = 0.8
SAME_PROPOSAL = 0.2, 1.3  # nearer than this many head widths, and within this ratio of sizes
BODY_STEP = 0.5  # head widths


def grids(view: View, pyramid: Pyramid) -> Iterator[tuple[Samples, np.ndarray]]:
    """For each size of head, samples all over the picture, and their poses."""
    extent = np.array(pyramid.shape[::-1])
    size = float(SMALLEST_HEAD_PX)
    while size <= extent.min() * SIZE_STEP:
        step = size / view.head_px  # the picture's pixels to one of the view's
        stride = STRIDE_CELLS * CELL_PX * step
        counts = ((extent - 2 * INSET * size) // stride).astype(int) + 1
        first = (extent - (counts - 1) * stride) / 2
        left, top = first - 0.5 - (view.radius_cells * CELL_PX - 0.5) * step
        width, height = ((counts - 1) * STRIDE_CELLS + 2 * view.radius_cells) * CELL_PX
        scaled = pyramid.resampled(np.array([[step, 0, left], [0, step, top]]), (width, height))
        rows, columns = np.divmod(np.arange(counts.prod()), counts[0])
        spots = np.zeros((len(rows), 5), np.int32)
        spots[:, 1], spots[:, 2] = (view.radius_cells + STRIDE_CELLS * along for along in (columns, rows))
        poses = make_poses(first[0] + columns * stride, first[1] + rows * stride, size)
        yield Samples(integrate(scaled[None], None, view.signed), spots), poses
        size *= SIZE_STEP


def propose(classifier: Classifier, pyramid: Pyramid) -> np.ndarray:
    """The best few poses of the grids, best first."""
    all_poses, all_scores = [np.empty((0, 6))], [np.empty(0)]
    for samples, poses in grids(classifier.view, pyramid):
        scores = classifier.score(samples)
        alive = np.flatnonzero(scores > -np.inf)
        all_poses.append(poses[alive])
        all_scores.append(scores[alive])
    poses, scores = np.concatenate(all_poses), np.concatenate(all_scores)
    kept = distinct(poses, scores + size_prior(poses), *SAME_PROPOSAL, share_for(pyramid, PROPOSALS))
    return poses[kept]


def size_prior(poses: np.ndarray) -> np.ndarray:
    """Every octave of size is as likely, and a grid has far fewer large poses, so each is likelier."""
    return SIZE_WEIGHT * np.log(poses[:, SIZE] / SMALLEST_HEAD_PX)


def share_for(pyramid: Pyramid, count: int) -> int:
    """From a count for the standard area to one for this picture."""
    return round(count * max(pyramid.shape[0] * pyramid.shape[1] / STANDARD_AREA_PX, LEAST_AREA_SHARE))


def head_scores(classifier: Classifier, pyramid: Pyramid, poses: np.ndarray) -> np.ndarray:
    view = classifier.view
    return classifier.score(view.samples(view.cut(pyramid, poses)), False) if len(poses) else np.empty(0)


@compiled
def distinct(poses: np.ndarray, scores: np.ndarray, reach: float, ratio: float, most: int) -> np.ndarray:
    """The best rows, without any that is within `reach` widths and a `ratio` of sizes of a better one."""
    kept, count = np.empty(most, np.int64), 0
    for row in np.argsort(-scores):
        if count == most:
            break
        for other in kept[:count]:
            larger, smaller = (
                max(poses[row, SIZE], poses[other, SIZE]),
                min(poses[row, SIZE], poses[other, SIZE]),
            )
            apart = (poses[row, 0] - poses[other, 0]) ** 2 + (poses[row, 1] - poses[other, 1]) ** 2
            if apart < (reach * larger) ** 2 and larger < ratio * smaller:
                break
        else:
            kept[count] = row
            count += 1
    return kept[:count]


def body_offsets(view: View) -> np.ndarray:
    """Every place of the body that is tried, as (m, 2) head widths from the head."""
    steps = np.arange(-view.body_reach, view.body_reach + BODY_STEP / 2, BODY_STEP)
    offsets = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    return offsets[np.hypot(*offsets.T) <= view.body_reach + BODY_STEP / 2]


def with_every_body(view: View, patches: np.ndarray) -> Samples:
    offsets = body_offsets(view)
    return view.samples(patches, bodies=np.broadcast_to(offsets, (len(patches), *offsets.shape)))


def body_scores(classifier: Classifier, pyramid: Pyramid, poses: np.ndarray) -> np.ndarray:
    """(poses, body offsets)."""
    view = classifier.view
    if not len(poses):
        return np.empty((0, len(body_offsets(view))))
    return classifier.score(with_every_body(view, view.cut(pyramid, poses)), False).reshape(len(poses), -1)


def near(poses: np.ndarray, marks: np.ndarray, reach: float, ratio: float) -> np.ndarray:
    """(poses, marks): whether the centre is within `reach` of the mark's widths, and the size in `ratio`."""
    x, y, size = poses[:, : SIZE + 1].T[..., None]
    close = np.hypot(x - marks[:, 0], y - marks[:, 1]) <= reach * marks[:, SIZE]
    return close & (size <= ratio * marks[:, SIZE]) & (marks[:, SIZE] <= ratio * size)
