"""What a person looks like: a colour histogram for each of a few stripes down the body.

Colours are taken as logarithms and relative to the whole picture. A change of exposure or white balance then
cancels, and black, charcoal and navy fall in different bins.
"""

from functools import cached_property

import cv2
import numpy as np

from homebody.core.detection import Box

STRIPES = 4
LIGHTNESS = np.linspace(-2.8, 0.8, 9)  # bin centres: the logarithm of brightness over the picture's
TINT = np.linspace(-1.0, 1.0, 7)  # bin centres on each opponent axis, stretched near grey
COLOURS = np.stack(np.meshgrid(LIGHTNESS, TINT, TINT, indexing="ij"), axis=-1).reshape(-1, 3)

_COLUMNS, _ROWS = 12, 32  # the samples taken from a box
_PICTURE_SAMPLES = (24, 16)
_BLACK_LEVEL = 8.0  # keeps the noise of the darkest pixels from becoming colour
_FAINT_TINT, _STRONG_TINT = 0.15, 1.0  # the bins are finest within the first and end at the second
_SPILL = 0.11  # the share of a bin that is given to each neighbour before comparing
_POSTURE_COST = 0.15  # added to a distance that ignores which stripe a colour is in
_DARK = (-1.6, -0.8)  # lightness: wholly dark, and not dark at all
_GREY_PLAINNESS = 0.4
_MONOCHROME = 0.95  # more grey than any person in a colour picture shows, so infrared

_LOGARITHM = np.log(np.arange(256) + _BLACK_LEVEL)
_OPPONENTS = np.array([[1, 1, 1], [1, -1, 0], [0.5, 0.5, -1]]) / [[3], [_FAINT_TINT], [_FAINT_TINT]]
_BINS = np.array([[len(LIGHTNESS)], [len(TINT)], [len(TINT)]])
_BIN_WIDTHS = (COLOURS[-1] - COLOURS[0])[:, None] / (_BINS - 1)
# Each sample is rounded at its own threshold, so a colour between two bins is shared by both.
_DITHER = np.arange(_ROWS * _COLUMNS) * 1.2207441 ** -np.arange(1.0, 4.0)[:, None] % 1
_ORIGIN = _DITHER - COLOURS[0][:, None] / _BIN_WIDTHS
_STRIDES = np.array([len(TINT) ** 2, len(TINT), 1])
_STRIPE_OFFSETS = np.repeat(np.arange(STRIPES) * len(COLOURS), _ROWS * _COLUMNS // STRIPES)
_ACROSS, _DOWN = (np.arange(_COLUMNS) + 0.5) / _COLUMNS, (np.arange(_ROWS)[:, None] + 0.5) / _ROWS
_MIDDLE = np.exp(-0.5 * ((_ACROSS - 0.5) / 0.18) ** 2)  # without a mask, a box's sides are mostly background
_GREY = ~COLOURS[:, 1:].any(axis=1)
_PLAINNESS = np.maximum(np.interp(COLOURS[:, 0], _DARK, (1, 0)), _GREY_PLAINNESS * _GREY)


def describe(rgb: np.ndarray, box: Box, mask: np.ndarray | None = None) -> np.ndarray:
    """Histograms (STRIPES, len(COLOURS)) from top to bottom. Each sums to 1, or to 0 if none of it shows.

    `box` is in picture units; `mask` has the picture's size and is true on the person.
    """
    height, width = rgb.shape[:2]
    across, down = box[0] + _ACROSS * (box[2] - box[0]), box[1] + _DOWN * (box[3] - box[1])
    x, y = _pixels(across, width), _pixels(down, height)
    inside = (abs(across - 0.5) < 0.5) & (abs(down - 0.5) < 0.5)
    weights = inside * (_MIDDLE if mask is None else mask[y, x] != 0)
    colours = _OPPONENTS @ (_LOGARITHM.take(rgb[y, x].reshape(-1, 3).T) - _illumination(rgb))
    colours[1:] = np.arcsinh(colours[1:]) / np.arcsinh(_STRONG_TINT / _FAINT_TINT)
    bins = np.minimum(np.maximum(colours / _BIN_WIDTHS + _ORIGIN, 0), _BINS - 1).astype(np.intp)
    counts = np.bincount(_STRIDES @ bins + _STRIPE_OFFSETS, weights.ravel(), STRIPES * len(COLOURS))
    return _normalised(counts.reshape(STRIPES, -1).astype(np.float32))


def _pixels(units: np.ndarray, count: int) -> np.ndarray:
    return np.minimum(np.maximum(units * count, 0), count - 1).astype(np.intp)


def _illumination(rgb: np.ndarray) -> np.ndarray:
    """The picture's typical colour, as logarithms (3, 1). A median, so that the person hardly moves it."""
    samples = cv2.resize(rgb, _PICTURE_SAMPLES, interpolation=cv2.INTER_NEAREST).reshape(-1, 3).T
    return _LOGARITHM[np.sort(samples, kind="stable")[:, samples.shape[1] // 2, None].astype(np.intp)]


def _normalised(counts: np.ndarray) -> np.ndarray:
    return counts / (counts.sum(axis=-1, keepdims=True) + 1e-12)


def _spill(bins: int) -> np.ndarray:
    neighbours = _SPILL * (np.eye(bins, k=1) + np.eye(bins, k=-1))
    return (neighbours + np.diag(1 - neighbours.sum(axis=0))).astype(np.float32)


_SPILL_LIGHTNESS, _SPILL_TINTS = _spill(len(LIGHTNESS)), np.kron(_spill(len(TINT)), _spill(len(TINT)))


class Look:
    """A histogram from `describe`, or a weighted sum of several, made ready for comparing."""

    def __init__(self, histogram: np.ndarray) -> None:
        self._shown = frozenset(np.flatnonzero(histogram.any(axis=1)).tolist())
        self._histogram = histogram
        spread = _SPILL_LIGHTNESS @ histogram.reshape(STRIPES, len(LIGHTNESS), -1) @ _SPILL_TINTS
        stripes = _normalised(spread.reshape(STRIPES, -1))
        whole = _normalised(stripes.sum(axis=0))
        self._stripe_roots, self._whole_roots = np.sqrt(stripes), np.sqrt(whole)
        self._dominant = _normalised(whole * whole) @ COLOURS

    @cached_property
    def plainness(self) -> float:
        """From 0 to 1, how much of the person is dark or grey, which many people are."""
        shares = _normalised(self._histogram.sum(axis=0))
        return 1.0 if shares @ _GREY > _MONOCHROME else float(shares @ _PLAINNESS)

    def differences(self, other: Look) -> tuple[float, float] | None:
        """The Hellinger distance of the histograms and the distance of the dominant colours, if both show."""
        shared = len(self._shown & other._shown)
        if not shared:
            return None
        by_stripe = abs(1 - float(np.vdot(self._stripe_roots, other._stripe_roots)) / shared) ** 0.5
        as_wholes = abs(1 - float(self._whole_roots @ other._whole_roots)) ** 0.5
        shift = self._dominant - other._dominant
        return min(by_stripe, as_wholes + _POSTURE_COST), float(shift @ shift) ** 0.5
