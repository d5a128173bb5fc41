"""Optical flow, and the part of it that the camera's own movement explains."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

SHRINK = 2  # flow is worked out on pictures this many times smaller
CAMERA_GRID_PX = 6
CAMERA_TOLERANCE_PX = 0.3
CAMERA_LEAST_POINTS = 20
TEXTURE_SHARE = 0.001  # of the picture's strongest corner


def shrink(grey: np.ndarray) -> np.ndarray:
    height, width = grey.shape
    return cv2.resize(grey, (width // SHRINK, height // SHRINK), interpolation=cv2.INTER_AREA)


def textured(grey: np.ndarray) -> np.ndarray:
    """Where flow can be measured: the smaller eigenvalue of the structure tensor is not negligible."""
    strength = cv2.cornerMinEigenVal(grey, 3)
    return strength > TEXTURE_SHARE * strength.max()


def dense_flows(greys: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """From each picture to the next, height × width × 2 in pixels, by dense inverse search."""
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    search.setFinestScale(0)
    search.setGradientDescentIterations(10)
    search.setVariationalRefinementIterations(1)
    for before, after in pairwise(greys):
        yield cv2.medianBlur(search.calc(before, after, None), 3)  # type: ignore[call-overload]


def camera_flow(flow: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """The affine flow that most of the `usable` pixels follow, outside the middle, where the actor is."""
    height, width = usable.shape
    start = CAMERA_GRID_PX // 2
    ys, xs = np.mgrid[start:height:CAMERA_GRID_PX, start:width:CAMERA_GRID_PX]
    around = usable[ys, xs] & ((np.abs(xs / width - 0.5) > 0.2) | (ys < 0.15 * height))
    if around.sum() < CAMERA_LEAST_POINTS:
        return np.zeros_like(flow)
    points = np.column_stack([xs[around], ys[around]]).astype(np.float32)
    moved = points + flow[ys[around], xs[around]]
    affine, _ = cv2.estimateAffine2D(points, moved, ransacReprojThreshold=CAMERA_TOLERANCE_PX, maxIters=100)
    if affine is None:
        return np.zeros_like(flow)
    per_x, per_y, shift = (affine - np.eye(2, 3)).T.astype(np.float32)
    along_row = np.arange(width, dtype=np.float32)[:, None] * per_x + shift
    down_column = np.tile(np.arange(height, dtype=np.float32)[:, None] * per_y, width)
    return (down_column + along_row.ravel()).reshape(flow.shape)
