"""Integral images of a picture's edges, grey levels and any further planes, over cells of 2×2 pixels.

Four channels share a 64-bit word, and are added at once. The running sums overflow from one into the next,
but that cancels out in a window, whose 256 cells of at most 255 always fit in 16 bits.
"""

from functools import cache
from typing import Any

import numpy as np

from homebody.detectors.stationary.compiling import compiled, inlined, kernel

CELL_PX = 2
LARGEST_WINDOW_CELLS = 16
BINS = 8  # of orientation, and of grey
SCALES = 3  # edges about 1, 2 and 4 pixels wide
# The channels, in order: BINS orientations at each scale, the grey histogram, then these.
GREY_BINS = SCALES * BINS
ALL_EDGES = GREY_BINS + BINS  # one for each scale
BRIGHTNESS = ALL_EDGES + SCALES
FIRST_EXTRA = BRIGHTNESS + 1
LANES, LANE_BITS = 4, 16  # channels in a word

STEEPEST = 127  # grey levels across an edge; more counts as this
NOISE_LEVELS = 1.0
STRONGEST_VOTE = 63  # four pixels vote in a cell
FLAT = STEEPEST * (2 * STEEPEST + 1) + STEEPEST  # the number of the gradient that is zero
EVEN_BYTES, EVERY_LANE = np.uint64(0x00FF_00FF_00FF_00FF), np.uint64(0x0001_0001_0001_0001)


def integrate(grey: np.ndarray, extra: np.ndarray | None, signed: bool) -> np.ndarray:
    """From uint8 pictures (n, h, w) and further planes (n, h, w, k) to sums (n, h/2 + 1, w/2 + 1, words).

    With `signed`, an edge from dark to light differs from one from light to dark.
    """
    count, height, width = grey.shape
    extra = np.empty((*grey.shape, 0), np.uint8) if extra is None else np.ascontiguousarray(extra)
    words = -(-(FIRST_EXTRA + extra.shape[-1]) // LANES)
    sums = np.empty((count, height // CELL_PX + 1, width // CELL_PX + 1, words), np.uint64)
    _integrate(np.ascontiguousarray(grey), extra, _edge_votes(signed), _grey_votes(), sums)
    return sums


@cache
def _edge_votes(signed: bool) -> np.ndarray:
    """For each gradient, a histogram of the two orientations that it lies between."""
    down, right = np.mgrid[-STEEPEST : STEEPEST + 1, -STEEPEST : STEEPEST + 1].reshape(2, -1)
    # The root keeps a few hard edges from drowning the faint ones.
    strength = np.sqrt(np.clip((np.hypot(down, right) - NOISE_LEVELS) / STEEPEST, 0, 1)) * STRONGEST_VOTE
    lower, onward = np.divmod(np.arctan2(down, right) / np.pi * (BINS / 2 if signed else BINS), 1)
    second = np.round(strength * onward)
    return _vote(lower, np.round(strength) - second) + _vote(lower + 1, second)


@cache
def _grey_votes() -> np.ndarray:
    lower, onward = np.divmod(np.arange(256) * (BINS - 1), 256)
    return _vote(lower, 255 - onward) + _vote(lower + 1, onward)


def _vote(bins: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Histograms of a byte a bin: the first four bins in the even bytes of a word, the rest in the odd."""
    half, lane = np.divmod(bins % BINS, LANES)
    return votes.astype(np.uint64) << (lane * LANE_BITS + half * 8).astype(np.uint64)


@compiled
def _integrate(
    grey: np.ndarray, extra: np.ndarray, edge_votes: np.ndarray, grey_votes: np.ndarray, sums: np.ndarray
) -> None:
    count, rows, columns, words = sums.shape
    cells = np.zeros((columns, words), np.uint64)  # of one row; the first stays empty
    gradients = np.full((SCALES + 1, grey.shape[2]), FLAT, np.uint16)
    for picture in range(count):
        fine = grey[picture]
        medium = _halved(fine)
        coarse = _blurred(medium)
        sums[picture, 0] = 0
        for row in range(rows - 1):
            _number_gradients(fine, 2 * row, 1, gradients[0])
            _number_gradients(fine, 2 * row + 1, 1, gradients[1])
            _number_gradients(medium, row, 1, gradients[2])
            _number_gradients(coarse, row, 2, gradients[3])
            _fill_cells(gradients, medium[row], edge_votes, grey_votes, cells[1:])
            _fill_extra(extra[picture, 2 * row : 2 * row + 2], cells[1:])
            _accumulate(cells, sums[picture, row], sums[picture, row + 1])


@compiled
def _halved(picture: np.ndarray) -> np.ndarray:
    half = np.empty((picture.shape[0] // 2, picture.shape[1] // 2), np.uint8)
    for y in range(half.shape[0]):
        upper, lower = picture[2 * y], picture[2 * y + 1]
        for x in range(half.shape[1]):
            half[y, x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2) >> 2
    return half


@compiled
def _blurred(picture: np.ndarray) -> np.ndarray:
    height, width = picture.shape
    blurred = np.empty_like(picture)
    line = np.empty(width + 2, np.uint16)
    for y in range(height):
        above, here, below = picture[max(y - 1, 0)], picture[y], picture[min(y + 1, height - 1)]
        for x in range(width):
            line[x + 1] = above[x] + 2 * here[x] + below[x]
        line[0], line[width + 1] = line[1], line[width]
        for x in range(width):
            blurred[y, x] = (line[x] + 2 * line[x + 1] + line[x + 2] + 8) >> 4
    return blurred


@kernel
def _number_gradients(picture: np.ndarray, y: int, step: int, gradients: np.ndarray) -> None:
    height, width = picture.shape
    above, below = picture[max(y - step, 0), step:], picture[min(y + step, height - 1), step:]
    before, after, numbers = picture[y], picture[y, 2 * step :], gradients[step:]
    for x in range(width - 2 * step):
        down: Any = min(max(np.int16(below[x]) - np.int16(above[x]), -STEEPEST), STEEPEST)
        right: Any = min(max(np.int16(after[x]) - np.int16(before[x]), -STEEPEST), STEEPEST)
        numbers[x] = FLAT + down * (2 * STEEPEST + 1) + right


@kernel
def _fill_cells(
    gradients: np.ndarray, grey: np.ndarray, edge_votes: np.ndarray, grey_votes: np.ndarray, cells: np.ndarray
) -> None:
    """A cell has four gradients at the finest scale, so its one at each other scale counts four times."""
    for x in range(len(cells)):
        fine = edge_votes[gradients[0, 2 * x]] + edge_votes[gradients[0, 2 * x + 1]]
        fine += edge_votes[gradients[1, 2 * x]] + edge_votes[gradients[1, 2 * x + 1]]
        _put_histogram(cells, x, SCALES, grey_votes[grey[x]])
        cells[x, ALL_EDGES // LANES] = (
            _put_histogram(cells, x, 0, fine)
            | _put_histogram(cells, x, 1, edge_votes[gradients[2, x]] << 2) << LANE_BITS
            | _put_histogram(cells, x, 2, edge_votes[gradients[3, x]] << 2) << 2 * LANE_BITS
            | np.uint64(grey[x]) << 3 * LANE_BITS
        )


@inlined
def _put_histogram(cells: np.ndarray, x: int, number: int, histogram: np.uint64) -> np.uint64:
    """Spread its bytes over two words, and give their total."""
    low, high = histogram & EVEN_BYTES, histogram >> 8 & EVEN_BYTES
    cells[x, 2 * number], cells[x, 2 * number + 1] = low, high
    return (low + high) * EVERY_LANE >> 3 * LANE_BITS


@kernel
def _fill_extra(extra: np.ndarray, cells: np.ndarray) -> None:
    for plane in range(extra.shape[2]):
        word, lane = divmod(FIRST_EXTRA + plane, LANES)
        for x in range(len(cells)):
            upper = extra[0, 2 * x, plane] + extra[0, 2 * x + 1, plane]
            mean = np.uint64(upper + extra[1, 2 * x, plane] + extra[1, 2 * x + 1, plane]) >> 2
            cells[x, word] = cells[x, word] | mean << lane * LANE_BITS if lane else mean


@kernel
def _accumulate(cells: np.ndarray, above: np.ndarray, here: np.ndarray) -> None:
    for word in range(cells.shape[1]):
        running = np.uint64(0)
        for x in range(len(cells)):
            running += cells[x, word]
            here[x, word] = above[x, word] + running
