"""Recovery of the background behind a person who is in view when the background model starts."""

from collections.abc import Iterable

import cv2
import numpy as np

from homebody.people.colour.background import compute_gradient_magnitude, estimate_exposure_offset
from homebody.people.colour.boxes import build_box_mask, expand_box, get_box_window
from homebody.people.colour.log_colour import (
    BIN_COUNT,
    BIN_ORIGIN,
    BIN_WIDTHS,
    SAME_COLOUR_DISTANCE,
    compute_bin_indices,
    compute_colour_distance,
    compute_histogram,
)

MAX_CHANGED_FRACTION = 0.45  # Of a sample that shows the same view in the same light.
BLUR_WINDOW = (7, 7)
CORE_FRACTIONS = (0.8, 0.25)  # Of a box, along and across, that seeds GrabCut's foreground.
MIN_GRABCUT_PIXEL_COUNT = 20
MIN_TRANSIENT_FRACTION, MIN_OUTLINE_RATIO = 0.005, 1.6


def select_matching_samples(background: np.ndarray, samples: Iterable[np.ndarray]) -> list[np.ndarray]:
    """Return the `samples` that show the view and lighting of `background`, at its exposure."""
    everywhere = np.ones(background.shape[:2], bool)
    adjusted = [sample - estimate_exposure_offset(sample, background, everywhere) for sample in samples]
    return [
        sample
        for sample in adjusted
        if np.mean(compute_colour_distance(sample, background) > SAME_COLOUR_DISTANCE) < MAX_CHANGED_FRACTION
    ]


def segment_box(image: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Return the mask of the person in `box`, by GrabCut (Rother and others, 2004)."""
    labels = np.where(build_box_mask(image.shape, box), cv2.GC_PR_FGD, cv2.GC_BGD).astype(np.uint8)
    size = box[2:] - box[:2]
    core_size = np.where(size == size.max(), *CORE_FRACTIONS) * size
    core = np.tile(box[:2] + size / 2, 2) + np.concatenate([-core_size, core_size]) / 2
    labels[get_box_window(image.shape, core)] = cv2.GC_FGD
    window = get_box_window(image.shape, expand_box(box, 0.2, 4))
    pixels = ((image[window] - BIN_ORIGIN) * (256 / BIN_COUNT / BIN_WIDTHS)).clip(0, 255).astype(np.uint8)
    window_labels = np.ascontiguousarray(labels[window])
    foreground_count = np.count_nonzero(window_labels)
    if min(foreground_count, window_labels.size - foreground_count) > MIN_GRABCUT_PIXEL_COUNT:
        cv2.setRNGSeed(0)
        models = np.zeros((2, 1, 65))
        cv2.grabCut(pixels, window_labels, (0, 0, 0, 0), models[0], models[1], 2, cv2.GC_INIT_WITH_MASK)
        labels[window] = window_labels
    return (labels == cv2.GC_PR_FGD) | (labels == cv2.GC_FGD)


def remove_person(
    background: np.ndarray, box: np.ndarray, person_mask: np.ndarray, samples: list[np.ndarray]
) -> np.ndarray:
    """Replace `person_mask` in `background` with the room from `samples`, in place.

    Return the mask of the pixels that no sample shows, which are inpainted.
    """
    window = get_box_window(background.shape, expand_box(box, 0.4, 8))
    views, is_person = np.stack([image[window] for image in (background, *samples)]), person_mask[window]
    person_log_odds = np.log(compute_histogram(views[0][is_person]) / compute_histogram(views[0][~is_person]))
    is_unchanged = compute_colour_distance(views, views[0]) < SAME_COLOUR_DISTANCE
    costs = [
        person_log_odds[compute_bin_indices(view)].clip(-2, 3)
        - (compute_colour_distance(views, view) < SAME_COLOUR_DISTANCE).mean(axis=0)
        + (unchanged & is_person)
        for view, unchanged in zip(views, is_unchanged, strict=True)
    ]
    best_indices = np.argmin([cv2.blur(cost, BLUR_WINDOW) for cost in costs], axis=0)
    best_pixels = np.take_along_axis(views, best_indices[None, ..., None], axis=0)[0]
    is_replaced = build_box_mask(background.shape, expand_box(box, 0.06, 3))[window]
    background[window] = np.where(is_replaced[..., None], best_pixels, views[0])
    unknown_mask = np.zeros_like(person_mask)
    unknown_mask[window] = is_person & (cv2.blur(is_unchanged.mean(axis=0), BLUR_WINDOW) > 0.75)
    _inpaint_nearest(background, unknown_mask)
    return unknown_mask


def remove_transient_objects(background: np.ndarray, samples: list[np.ndarray]) -> None:
    """Replace, in place, each patch of `background` that a sample lacks: it differs and has no outline."""
    background_gradient = compute_gradient_magnitude(background[..., 0])
    for sample in samples:
        differs = cv2.blur(compute_colour_distance(sample, background), (3, 3)) > 2 * SAME_COLOUR_DISTANCE
        closed = cv2.morphologyEx(differs.view(np.uint8), cv2.MORPH_CLOSE, np.ones(BLUR_WINDOW))
        _, labels, stats, _ = cv2.connectedComponentsWithStats(closed)
        for label in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] > MIN_TRANSIENT_FRACTION * labels.size) + 1:
            patch = labels == label
            outline = cv2.morphologyEx(patch.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3))).view(bool)
            sample_gradient = compute_gradient_magnitude(sample[..., 0])
            if background_gradient[outline].mean() > MIN_OUTLINE_RATIO * sample_gradient[outline].mean():
                np.copyto(background, sample, where=(patch | outline)[..., None])
                background_gradient = compute_gradient_magnitude(background[..., 0])


def _inpaint_nearest(image: np.ndarray, hole_mask: np.ndarray) -> None:
    if not hole_mask.any():
        return
    unknown = cv2.dilate(hole_mask.view(np.uint8), np.ones((5, 5), np.uint8))
    _, nearest = cv2.distanceTransformWithLabels(unknown, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    known_pixels = image[unknown == 0]
    if len(known_pixels):
        image[hole_mask] = cv2.blur(known_pixels[nearest - 1], BLUR_WINDOW)[hole_mask]
