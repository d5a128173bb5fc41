"""Pictures as a shaken, knocked or panning camera would have filmed them."""

import cv2
import numpy as np


def motion(size, across=0.0, down=0.0, roll_deg=0.0, zoom=1.0):
    """As a homography, in pixels."""
    width, height = size
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), roll_deg, zoom)
    matrix[:, 2] += across * width, down * height
    return np.vstack([matrix, (0, 0, 1)])


def moved(picture, across=0.0, down=0.0, roll_deg=0.0, zoom=1.0):
    """Shifted by shares of its size. A zoom of over 1 leaves room to move without showing a border."""
    height, width = picture.shape[:2]
    matrix = motion((width, height), across, down, roll_deg, zoom)[:2]
    flags = cv2.INTER_NEAREST if picture.dtype == np.uint16 else cv2.INTER_LINEAR
    return cv2.warpAffine(picture, matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def tremor(time_s, size=0.02, seed=0):
    """The `across`, `down` and `roll_deg` of a hand: slow drift and quick shake, from 0 at the start."""
    rates_hz = np.array([0.05, 0.21, 0.9, 2.3])
    phases = np.random.default_rng(seed).uniform(0, 2 * np.pi, (3, len(rates_hz)))
    waves = np.sin(2 * np.pi * rates_hz * time_s + phases) - np.sin(phases)
    return waves @ (0.8, 0.4, 0.2, 0.1) * size * (1, 1, 50)
