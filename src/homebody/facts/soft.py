"""Soft comparisons, and arithmetic along a person's instants."""

from collections.abc import Callable
from typing import Any

import numpy as np

PIECE = 16_384  # rows that fit the processor's cache


def above(values: np.ndarray | float, threshold: float, softness: float) -> np.ndarray:
    """A soft comparison: 0.5 at the threshold, 0.73 one `softness` past it."""
    with np.errstate(over="ignore"):  # this form reaches exactly 0 and 1, at half the cost of tanh
        return 1 - 1 / (1 + np.exp((values - threshold) / softness))


def below(values: np.ndarray | float, threshold: float, softness: float) -> np.ndarray:
    return above(values, threshold, -softness)


def in_pieces(function: Callable[..., np.ndarray], *arrays: Any) -> np.ndarray:
    """A function of each row, in single precision, without temporary arrays of the full length."""
    firsts = range(0, max(len(arrays[0]), 1), PIECE)
    pieces = (function(*(array[first : first + PIECE] for array in arrays)) for first in firsts)
    return np.concatenate([np.asfortranarray(piece, np.float32) for piece in pieces])


def last_true(flags: np.ndarray) -> np.ndarray:
    """For each place, the index of the latest true flag so far, or -1."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), -1))


def change_per_s(values: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """How much each column has changed over the past second."""
    return values - np.column_stack([np.interp(times_s - 1, times_s, column) for column in values.T])


def smooth(values: np.ndarray, times_s: np.ndarray, window_s: float) -> np.ndarray:
    """The mean over a window centred on each instant, along the first axis."""
    reach_s = window_s / 2 + 1e-6  # an instant at the very edge is inside, whatever the rounding
    first = np.searchsorted(times_s, times_s - reach_s)
    last = np.bincount(first, minlength=len(first)).cumsum()  # each is in the windows of those in its own
    counts, totals = last - first, np.zeros(len(values) + 1)
    means = np.empty(values.shape, np.result_type(values, np.float32), order="F")
    for column, mean in zip(np.atleast_2d(values.T), np.atleast_2d(means.T), strict=True):
        np.cumsum(column, dtype=float, out=totals[1:])
        np.clip((totals.take(last) - totals.take(first)) / counts, column.min(), column.max(), out=mean)
    return means
