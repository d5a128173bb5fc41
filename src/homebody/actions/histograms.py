"""HOG, HOF and MBH: histograms of orientation in the tube around each trajectory."""

# mypy: allow-untyped-decorators

import cv2
import numpy as np
from numba import njit

from homebody.actions.flow import SHRINK

KINDS = ("hog", "hof", "mbh_x", "mbh_y")
DIRECTIONS = 8
STILL_BIN = len(KINDS) * DIRECTIONS  # HOF's ninth bin, which comes after all the directions
BINS = STILL_BIN + 1
BLOCK_PX = 2  # of flow; cells begin and end on whole blocks


def integral_histogram(grey: np.ndarray, flow: np.ndarray, still_px: float) -> np.ndarray:
    """Every bin's sum above and to the left of each block's corner: rows + 1 × columns + 1 × `BINS`."""
    flow_x, flow_y = cv2.split(flow)
    rows, columns = flow.shape[0] // BLOCK_PX, flow.shape[1] // BLOCK_PX
    sums = np.zeros((rows + 1, columns + 1, BINS), np.float32)
    speed, heading = cv2.cartToPolar(flow_x, flow_y)
    still = speed < still_px
    _vote(sums, 0, BLOCK_PX * SHRINK, *_gradient(grey))
    _vote(sums, DIRECTIONS, BLOCK_PX, speed * ~still, heading)
    _vote(sums, 2 * DIRECTIONS, BLOCK_PX, *_gradient(flow_x))
    _vote(sums, 3 * DIRECTIONS, BLOCK_PX, *_gradient(flow_y))
    sums[1:, 1:, STILL_BIN] = cv2.resize(
        still * np.float32(still_px * BLOCK_PX**2), (columns, rows), interpolation=cv2.INTER_AREA
    )
    return _integrate(sums)


def gradient_cells(picture: np.ndarray, cell_px: int, most: float) -> np.ndarray:
    """A still picture's HOG: rows × columns × `DIRECTIONS`. No edge counts for more than `most`."""
    strength, angle = _gradient(picture)
    sums = np.zeros((len(picture) // cell_px + 1, picture.shape[1] // cell_px + 1, DIRECTIONS), np.float32)
    _vote(sums, 0, cell_px, np.minimum(strength, most), angle)
    return sums[1:, 1:] / cell_px**2


def split_kinds(tubes: np.ndarray) -> dict[str, np.ndarray]:
    """From (n, parts, 2, 2, `BINS`), each kind's own bins as the roots of their shares."""
    kinds = {}
    for number, kind in enumerate(KINDS):
        bins = [*range(number * DIRECTIONS, (number + 1) * DIRECTIONS), *[STILL_BIN] * (kind == "hof")]
        own = np.maximum(tubes[..., bins], 0)
        kinds[kind] = np.sqrt(own / (own.sum(axis=(1, 2, 3, 4), keepdims=True) + 1e-6)).astype(np.float16)
    return kinds


def mirror_histograms(kind: str, histograms: np.ndarray) -> np.ndarray:
    """What the same movement gives in a mirror. Flow along x changes sign too, so its gradient turns over."""
    turn = 0 if kind == "mbh_x" else DIRECTIONS // 2
    bins = np.arange(histograms.shape[-1])
    bins[:DIRECTIONS] = (turn - bins[:DIRECTIONS]) % DIRECTIONS
    return histograms[:, :, :, ::-1][..., bins]


def _gradient(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    along_x, along_y = (cv2.Sobel(picture, cv2.CV_32F, dx, 1 - dx, ksize=1) for dx in (1, 0))
    return cv2.cartToPolar(along_x, along_y)


@njit(cache=True, fastmath=True)
def _vote(sums: np.ndarray, first_bin: int, block_px: int, strength: np.ndarray, angle: np.ndarray) -> None:
    """Each pixel shares its strength between the two nearest directions."""
    per_radian = np.float32(DIRECTIONS / (2 * np.pi))
    for y in range((sums.shape[0] - 1) * block_px):
        row = sums[y // block_px + 1]
        for column in range(sums.shape[1] - 1):
            for x in range(column * block_px, (column + 1) * block_px):
                position = angle[y, x] * per_radian
                lower = int(position)
                upper_share = strength[y, x] * (position - np.float32(lower))
                row[column + 1, first_bin + (lower & (DIRECTIONS - 1))] += strength[y, x] - upper_share
                row[column + 1, first_bin + ((lower + 1) & (DIRECTIONS - 1))] += upper_share


@njit(cache=True)
def _integrate(sums: np.ndarray) -> np.ndarray:
    """In double precision, since a faint cell is the difference of large totals."""
    totals = np.zeros(sums.shape)
    for row in range(1, sums.shape[0]):
        along = np.zeros(BINS)
        for column in range(1, sums.shape[1]):
            for number in range(BINS):
                along[number] += sums[row, column, number]
                totals[row, column, number] = totals[row - 1, column, number] + along[number]
    return totals


@njit(cache=True, fastmath=True)
def add_cells(
    tube: np.ndarray, totals: np.ndarray, point: np.ndarray, cell_px: int, shares: np.ndarray
) -> None:
    """Add the 2 × 2 cells around a point to each part of its tube, by that part's share of this step."""
    row, column = round(point[1] / BLOCK_PX), round(point[0] / BLOCK_PX)
    blocks, last_row, last_column = cell_px // BLOCK_PX, totals.shape[0] - 1, totals.shape[1] - 1
    for part in range(len(shares)):
        if shares[part] == 0:
            continue
        for down in range(2):
            top = min(max(row + (down - 1) * blocks, 0), last_row)
            bottom = min(max(row + down * blocks, 0), last_row)
            for across in range(2):
                left = min(max(column + (across - 1) * blocks, 0), last_column)
                right = min(max(column + across * blocks, 0), last_column)
                for number in range(BINS):
                    inside = totals[bottom, right, number] - totals[bottom, left, number]
                    inside -= totals[top, right, number] - totals[top, left, number]
                    tube[part, down, across, number] += shares[part] * inside
