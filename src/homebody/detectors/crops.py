"""Crops of a frame for the neural networks. Boxes and regions are x0, y0, x1, y1 in pixels."""

import cv2
import numpy as np

TARGET_BRIGHT_LEVEL = 190.0  # The 90th percentile of a well-exposed image.
MIN_GAIN, MIN_DENOISED_GAIN = 1.3, 2.5


def compute_crop_region(
    box: np.ndarray, image_size: tuple[int, int], context_ratio: float, min_side_fraction: float
) -> np.ndarray:
    """Return a square around `box`, shifted into the image and clipped where it is larger than the image.

    Its side is `context_ratio` times the longer side of `box`, and at least `min_side_fraction` of the
    shorter side of `image_size` (width, height).
    """
    size = np.array(image_size)
    side = max(context_ratio * (box[2:] - box[:2]).max(), min_side_fraction * size.min())
    sides = np.minimum(side, size)
    corner = ((box[:2] + box[2:] - sides) / 2).clip(0, size - sides)
    return np.rint(np.concatenate([corner, corner + sides])).astype(int)


def extract_crop(rgb: np.ndarray, region: np.ndarray) -> np.ndarray:
    """Return `region` of `rgb`, brightened if `rgb` is dim and denoised if that amplifies its noise."""
    x0, y0, x1, y1 = region
    crop, gain = rgb[y0:y1, x0:x1], TARGET_BRIGHT_LEVEL / measure_bright_level(rgb)
    if gain < MIN_GAIN:
        return crop
    crop = cv2.convertScaleAbs(crop, alpha=gain)
    if gain < MIN_DENOISED_GAIN:
        return crop
    luma, *chroma = cv2.split(cv2.cvtColor(crop, cv2.COLOR_RGB2YCrCb))
    denoised = [
        cv2.bilateralFilter(luma, 5, 8 * gain, 1.5),
        *(cv2.GaussianBlur(channel, (0, 0), 2.5) for channel in chroma),
    ]
    return cv2.cvtColor(cv2.merge(denoised), cv2.COLOR_YCrCb2RGB)


def measure_bright_level(rgb: np.ndarray) -> float:
    """Return the 90th percentile of the values of `rgb`, and at least 4."""
    return max(float(np.percentile(rgb[::4, ::4], 90)), 4.0)


def resize_crop(crop: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Return `crop` at `size` (width, height), without aliasing."""
    return cv2.resize(
        crop, size, interpolation=cv2.INTER_AREA if size[0] < crop.shape[1] else cv2.INTER_CUBIC
    )


def compute_patch_coverage(boxes: np.ndarray, grid_side: int) -> np.ndarray:
    """Return the fraction of each patch that each of `boxes` covers, shape (n, grid_side ** 2).

    `boxes` are in normalized crop coordinates, and patches are in row-major order.
    """
    starts = np.arange(grid_side)
    lower, upper = boxes[:, :2, None] * grid_side, boxes[:, 2:, None] * grid_side
    overlaps = (np.minimum(upper, starts + 1) - np.maximum(lower, starts)).clip(0)
    return (overlaps[:, 1, :, None] * overlaps[:, 0, None, :]).reshape(len(boxes), -1).astype(np.float32)


def is_within_region(boxes: np.ndarray, region: np.ndarray, tolerance: float) -> np.ndarray:
    """Return which normalized `boxes` are not cut by a side of `region` that lies inside the frame.

    A box is cut if it ends within `tolerance` of that side, as a fraction of the region.
    """
    is_inner_side = (region > 0.01) & (region < 0.99)
    is_at_side = np.abs(boxes - region) < tolerance * np.tile(region[2:] - region[:2], 2)
    return ~(is_at_side & is_inner_side).any(axis=1)
