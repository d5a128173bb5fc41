"""Random crops and the degradations of a home camera."""

import cv2
import numpy as np

from homebody.detectors.crops import compute_crop_region, extract_crop, resize_crop

CROP_SIDE = 224


def degrade_crop(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return `rgb` with random loss of resolution, colour and contrast, and with noise."""
    if rng.random() < 0.4:
        side = int(rng.integers(56, 160))
        rgb = resize_crop(resize_crop(rgb, (side, side)), (CROP_SIDE, CROP_SIDE))
    if rng.random() < 0.25:
        rgb = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.6:
        levels = np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.35)) * rng.uniform(0.55, 1.15)
        rgb = cv2.LUT(rgb, (255 * (levels + rng.uniform(0, 0.15))).clip(0, 255).astype(np.uint8))
    if rng.random() < 0.2:
        noise = rng.standard_normal((CROP_SIDE // 2, CROP_SIDE // 2), np.float32) * rng.uniform(3, 14)
        rgb = (rgb + cv2.resize(noise, (CROP_SIDE, CROP_SIDE))[..., None]).clip(0, 255).astype(np.uint8)
    return rgb


def truncate_image(
    rgb: np.ndarray, boxes: np.ndarray, box: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Cut `rgb` so that its left, right or bottom edge passes through `box`, and shift `boxes` to match."""
    bounds, side = np.array([0, 0, *rgb.shape[1::-1]]), rng.choice([0, 2, 3])
    bounds[side] = np.clip(box[side] + rng.uniform(0.1, 0.45) * (box[side - 2] - box[side]), 0, max(bounds))
    return rgb[: bounds[3], bounds[0] : bounds[2]], boxes - np.tile(bounds[:2], 2)


def sample_crop(
    rgb: np.ndarray, boxes: np.ndarray, focus_index: int | None, rng: np.random.Generator | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return a crop around `boxes[focus_index]`, or of all of `rgb`, and `boxes` normalized to the crop.

    Without `rng`, the crop is the one that the product takes.
    """
    if focus_index is not None and rng and rng.random() < 0.2:
        rgb, boxes = truncate_image(rgb, boxes, boxes[focus_index], rng)
    size = rgb.shape[1::-1]
    region = np.array([0, 0, *size])
    if focus_index is not None:
        box = boxes[focus_index].clip(0, np.tile(size, 2))
        if rng:
            box = box + np.tile(rng.normal(0, 0.07, 2) * (box[2:] - box[:2]).max(), 2)
        region = compute_crop_region(box, size, rng.uniform(1.15, 2.0) if rng else 1.4, 0.3)
    crop = resize_crop(extract_crop(rgb, region), (CROP_SIDE, CROP_SIDE))
    boxes = (boxes - np.tile(region[:2], 2)) / np.tile(region[2:] - region[:2], 2)
    if rng and rng.random() < 0.5:
        crop, boxes = crop[:, ::-1], boxes[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (1, 0, 1, 0)
    crop = np.ascontiguousarray(crop)
    return degrade_crop(crop, rng) if rng else crop, boxes
