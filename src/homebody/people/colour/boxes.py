"""Conversions of pixel boxes (x0, y0, x1, y1) to array windows and masks."""

import numpy as np


def expand_box(box: np.ndarray, fraction: float, margin_px: float = 0.0) -> np.ndarray:
    """Return `box` with each side moved outwards by `fraction` of its size plus `margin_px`."""
    margin = (box[2:] - box[:2]) * fraction + margin_px
    return np.concatenate([box[:2] - margin, box[2:] + margin])


def get_box_window(shape: tuple[int, ...], box: np.ndarray) -> tuple[slice, slice]:
    """Return the non-empty row and column slices of `box` in an array of `shape`."""
    x0, y0, x1, y1 = np.rint(box).astype(int).clip(0, (shape[1] - 1, shape[0] - 1, shape[1], shape[0]))
    return slice(y0, max(y1, y0 + 1)), slice(x0, max(x1, x0 + 1))


def build_box_mask(shape: tuple[int, ...], box: np.ndarray) -> np.ndarray:
    mask = np.zeros(shape[:2], bool)
    mask[get_box_window(shape, box)] = True
    return mask
