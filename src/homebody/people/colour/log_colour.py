"""Small images of log brightness and opponent colours, in which a change of exposure is one offset."""

import cv2
import numpy as np

from homebody.detectors.crops import measure_bright_level

WORKING_SIDE = 224  # Pixels along the longer side.
OPPONENT_MATRIX = np.array([[0.3, 0.5, 0.2], [0.7, -0.7, 0.0], [0.25, 0.25, -0.5]], np.float32)
BLACK_OFFSET = 0.1  # Fraction of the bright level; bounds the logarithm in shadows.
SAME_COLOUR_DISTANCE = 0.15
BIN_COUNT = 8  # For each channel.
BIN_ORIGIN = np.array([-2.3, -0.28, -0.28], np.float32)
BIN_WIDTHS = np.array([0.31, 0.08, 0.08], np.float32)


def downscale_frame(rgb: np.ndarray) -> np.ndarray:
    """Return `rgb` with its longer side at `WORKING_SIDE`."""
    height, width = rgb.shape[:2]
    scale = WORKING_SIDE / max(height, width)
    size = (max(round(width * scale), 8), max(round(height * scale), 8))
    while rgb.shape[1] >= 2 * size[0]:  # Halving is much faster than area averaging by an uneven factor.
        rgb = cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_LINEAR)


class LogColourTransform:
    """Converts RGB to (log brightness, red-green, yellow-blue), for the lighting of `reference_rgb`."""

    def __init__(self, reference_rgb: np.ndarray) -> None:
        self.bright_level = measure_bright_level(reference_rgb)
        self._lookup_table = np.log(np.arange(256) / self.bright_level + BLACK_OFFSET).astype(np.float32)

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(cv2.transform(cv2.LUT(rgb, self._lookup_table), OPPONENT_MATRIX), (5, 5), 0.8)


def select_pixels(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return `image[mask]`, several times faster than boolean indexing."""
    return image.reshape(-1, 3).take(np.flatnonzero(mask), axis=0)


def compute_colour_distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the largest difference over the three channels, for each pixel."""
    differences = np.abs(first - second)
    return np.maximum(np.maximum(differences[..., 0], differences[..., 1]), differences[..., 2])


def compute_bin_indices(pixels: np.ndarray) -> np.ndarray:
    """Return the histogram bin of each of `pixels` (..., 3)."""
    bins = ((pixels - BIN_ORIGIN) / BIN_WIDTHS).clip(0, BIN_COUNT - 1).astype(np.int16)
    return (bins[..., 0] * BIN_COUNT + bins[..., 1]) * BIN_COUNT + bins[..., 2]


def compute_histogram(pixels: np.ndarray) -> np.ndarray:
    """Return the normalized histogram of `pixels` (n, 3), smoothed so that no bin is zero."""
    counts = np.bincount(compute_bin_indices(pixels), minlength=BIN_COUNT**3)
    return 0.98 * counts / max(len(pixels), 1) + 0.02 / BIN_COUNT**3
