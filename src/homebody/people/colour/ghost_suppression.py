"""Detection of ghosts: foreground that is really the room, such as the position where somebody was."""

from dataclasses import dataclass

import cv2
import numpy as np

from homebody.people.colour.background import BackgroundModel, compute_gradient_magnitude
from homebody.people.colour.blob_track import BlobTrack
from homebody.people.colour.boxes import expand_box, get_box_window
from homebody.people.colour.log_colour import compute_bin_indices, compute_histogram, select_pixels


@dataclass(frozen=True)
class GhostConfig:
    gradient_offset: float = 0.02  # Log brightness per pixel.
    edge_weight: float = 1.5
    edge_window: tuple[int, int] = (17, 17)
    max_colour_log_odds: float = 2.0
    colour_window: tuple[int, int] = (7, 7)


CONFIG = GhostConfig()


def find_background_pixels(track: BlobTrack, mask: np.ndarray, model: BackgroundModel) -> np.ndarray:
    """Return the parts of `mask` that have the surrounding colours, or an outline only in the background."""
    window = get_box_window(mask.shape, expand_box(track.box, 0.25, 8))
    inside, image = mask[window], np.ascontiguousarray(model.current_image[window])
    log_odds: np.ndarray = np.zeros(inside.shape, np.float32)
    if track.histogram is not None:
        bin_log_odds = np.log(compute_histogram(select_pixels(image, ~inside)[::3]) / track.histogram)
        bin_log_odds = bin_log_odds.clip(-CONFIG.max_colour_log_odds, CONFIG.max_colour_log_odds)
        log_odds[inside] = bin_log_odds[compute_bin_indices(select_pixels(image, inside))]
    log_odds = cv2.blur(log_odds, CONFIG.colour_window)
    log_odds = log_odds / (cv2.blur(inside.astype(np.float32), CONFIG.colour_window) + 0.05)
    outline = cv2.morphologyEx(inside.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    background_edges, current_edges = (
        cv2.blur(
            outline * (compute_gradient_magnitude(source[..., 0]) + CONFIG.gradient_offset),
            CONFIG.edge_window,
        )
        + CONFIG.gradient_offset / 10
        for source in (model.background_image[window], image)
    )
    result = np.zeros_like(mask)
    result[window] = inside & (log_odds + CONFIG.edge_weight * np.log(background_edges / current_edges) > 0)
    return result


def has_person_edges(box: np.ndarray, current: np.ndarray, previous: np.ndarray, empty: np.ndarray) -> bool:
    """Return whether the edges of `current` in `box` resemble those of `previous` more than of `empty`."""
    window = get_box_window(current.shape, expand_box(box, 0.1, 2))
    edges = np.array(
        [compute_gradient_magnitude(image[window][..., 0]).ravel() for image in (current, previous, empty)]
    )
    edges /= np.linalg.norm(edges, axis=1, keepdims=True) + 1e-9
    return bool(edges[0] @ edges[1] > edges[0] @ edges[2])
